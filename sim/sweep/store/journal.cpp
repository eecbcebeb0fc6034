#include "sim/sweep/store/journal.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <unordered_map>

#include "sim/io/system_call.hpp"

namespace tapline::sweeps {

void Journal::append(const Record& record) {
  if (!file_) file_.reset(std::fopen(path_.c_str(), "wbxe"));
  const std::string line = record_line(record);
  check_call(file_ && std::fwrite(line.data(), 1, line.size(), file_.get()) == line.size() &&
                 std::fflush(file_.get()) == 0,
             "cannot write", path_);
  if (std::chrono::steady_clock::now() - synced_ > std::chrono::seconds{2}) sync();
}

void Journal::sync() {
  if (file_) check_call(::fdatasync(::fileno(file_.get())) == 0, "cannot write", path_);
  synced_ = std::chrono::steady_clock::now();
}

void JournalReader::read_new(const std::function<void(Record&&)>& take) {
  for (const std::string& path : files_ending(store_, ".journal")) {
    std::int64_t& offset = offsets_[path];
    std::ifstream file(path, std::ios::binary);
    check_call(file.seekg(offset).good(), "cannot read", path);
    // A last line without its line feed is still being written, or never will be.
    for (std::string line; std::getline(file, line) && !file.eof();) {
      offset += static_cast<std::int64_t>(line.size()) + 1;
      if (std::optional<Record> record = parse_record(line, path)) take(std::move(*record));
    }
    check_call(!file.bad(), "cannot read", path);
  }
}

std::vector<PointOutcome> stored_outcomes(const std::string& store, const std::vector<Point>& points) {
  std::vector<PointOutcome> outcomes(points.size());
  std::unordered_map<std::string_view, PointOutcome*> by_hash;
  for (std::size_t point = 0; point < points.size(); ++point) by_hash[points[point].hash] = &outcomes[point];
  JournalReader(store).read_new([&](Record&& record) {
    const auto found = by_hash.find(record.hash);
    if (found != by_hash.end() && !found->second->ok()) *found->second = std::move(record).outcome;
  });
  return outcomes;
}

std::vector<Point> unfinished_points(const std::string& store, const std::vector<Point>& points) {
  const std::vector<PointOutcome> outcomes = stored_outcomes(store, points);
  std::vector<Point> unfinished;
  for (std::size_t point = 0; point < points.size(); ++point) {
    if (!outcomes[point].ok()) unfinished.push_back(points[point]);
  }
  return unfinished;
}

Routes stored_routes(const std::string& store, const std::vector<Point>& points) {
  if (!std::filesystem::exists(store)) return {};
  Routes routes;
  JournalReader(store).read_new([&](Record&& record) {
    const auto point = std::ranges::find(points, record.hash, &Point::hash);
    if (point != points.end()) routes[point - points.begin()] = std::move(record).outcome;
  });
  return routes;
}

void store_route(const std::string& store, const Record& route) {
  std::filesystem::create_directories(store);
  Journal journal(store);
  journal.append(route);
  journal.sync();
}

}  // namespace tapline::sweeps
