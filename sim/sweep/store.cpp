#include "sim/sweep/store.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>
#include <system_error>
#include <unordered_map>

#include "modules/core/error.hpp"

namespace tapline::sweeps {
namespace {

[[noreturn]] void fail_on_file(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

void refuse_strangers(const std::string& folder) {
  for (const char* name : result_files) {
    if (!std::filesystem::exists(std::filesystem::symlink_status(folder + name))) continue;
    throw InputError(
        fmt::format("{}{} is there already, and no sweep is stored beside it; move it, or choose "
                    "another folder",
                    folder, name));
  }
}

}  // namespace

SweepFolder::SweepFolder(std::string path) : path_(std::move(path)) {
  std::error_code error;
  if (path_.empty() ||
      (std::filesystem::exists(path_, error) && !std::filesystem::is_directory(path_, error)))
    throw InputError(fmt::format("-o needs a folder, and '{}' is not one", path_));
  if (!path_.ends_with('/')) path_ += '/';
  const std::string lock = store() + "lock";
  if (std::filesystem::exists(plan_in(path_), error)) {
    refuse_later_format(plan_in(path_));
  } else {
    refuse_strangers(path_);
  }
  std::filesystem::create_directories(store(), error);
  if (error) throw std::system_error(error, "cannot make " + store());
  lock_.reset(std::fopen(lock.c_str(), "ae"));
  if (!lock_) fail_on_file("cannot write " + lock);
  // This kind of lock ends with its process, however that ends. Where a file system has none, journals and
  // atomic writes still keep two sweeps from damaging anything.
  if (::lockf(::fileno(lock_.get()), F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN))
    throw InputError(
        fmt::format("another sweep is running in {}; wait for it, or choose another folder", path_));
  remove_partial_files();
}

std::string SweepFolder::plan_in(const std::string& path) {
  return path + (path.ends_with('/') ? "" : "/") + store_name + "plan";
}

void SweepFolder::remove_partial_files() const {
  // What `AtomicFile` leaves when it is killed: the name, a dot, eight digits and this ending.
  constexpr std::string_view ending = ".partial";
  std::vector<std::string> ours{plan_in(path_)};
  for (const char* name : result_files) ours.push_back(file(name));
  for (const std::string& folder : {path_, store()}) {
    for (const std::string& path : files_ending(folder, ending)) {
      const std::string target = path.substr(0, path.size() - ending.size() - 9);
      if (std::ranges::find(ours, target) != ours.end() && path[target.size()] == '.')
        std::remove(path.c_str());
    }
  }
}

std::vector<std::string> files_ending(const std::string& folder, std::string_view ending) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(ending)) paths.push_back(folder + name);
  }
  std::ranges::sort(paths);
  return paths;
}

std::string fresh_name() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return fmt::format("{:013}-{:08x}", std::chrono::duration_cast<std::chrono::milliseconds>(now).count(),
                     std::random_device{}());
}

void Journal::append(const Record& record) {
  if (!file_) file_.reset(std::fopen(path_.c_str(), "wbxe"));
  const std::string line = record_line(record);
  check(file_ && std::fwrite(line.data(), 1, line.size(), file_.get()) == line.size() &&
        std::fflush(file_.get()) == 0);
  if (std::chrono::steady_clock::now() - synced_ > std::chrono::seconds{2}) sync();
}

void Journal::sync() {
  if (file_) check(::fdatasync(::fileno(file_.get())) == 0);
  synced_ = std::chrono::steady_clock::now();
}

void Journal::check(bool succeeded) const {
  if (!succeeded) fail_on_file("cannot write " + path_);
}

void JournalReader::read_new(const std::function<void(Record&&)>& take) {
  for (const std::string& path : files_ending(store_, ".journal")) {
    std::int64_t& offset = offsets_[path];
    std::ifstream file(path, std::ios::binary);
    if (!file.seekg(offset)) fail_on_file("cannot read " + path);
    // A last line without its line feed is still being written, or never will be.
    for (std::string line; std::getline(file, line) && !file.eof();) {
      offset += static_cast<std::int64_t>(line.size()) + 1;
      if (std::optional<Record> record = parse_record(line, path)) take(std::move(*record));
    }
    if (file.bad()) fail_on_file("cannot read " + path);
  }
}

std::vector<Outcome> stored_outcomes(const std::string& store, const std::vector<Point>& points) {
  std::vector<Outcome> outcomes(points.size());
  std::unordered_map<std::string_view, Outcome*> by_hash;
  for (std::size_t point = 0; point < points.size(); ++point) by_hash[points[point].hash] = &outcomes[point];
  JournalReader(store).read_new([&](Record&& record) {
    const auto found = by_hash.find(record.hash);
    if (found != by_hash.end() && !found->second->ok()) *found->second = std::move(record).outcome;
  });
  return outcomes;
}

std::vector<Point> unfinished_points(const std::string& store, const std::vector<Point>& points) {
  const std::vector<Outcome> outcomes = stored_outcomes(store, points);
  std::vector<Point> unfinished;
  for (std::size_t point = 0; point < points.size(); ++point) {
    if (!outcomes[point].ok()) unfinished.push_back(points[point]);
  }
  return unfinished;
}

}  // namespace tapline::sweeps
