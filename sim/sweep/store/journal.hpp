#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sim/sweep/store/folder.hpp"
#include "sim/sweep/store/records.hpp"

namespace tapline::sweeps {

/// Stores outcomes as they arrive. Each writer appends to its own file, which is safe on NFS. An append takes
/// microseconds, whereas a file per point would take longer than a small simulation.
class Journal {
 public:
  explicit Journal(const std::string& store) : path_(store + fresh_name() + ".journal") {}

  /// Once this returns, no signal can lose the record. Throws std::system_error.
  void append(const Record& record);
  /// Waits for the disk, so that a power cut cannot either. Appending does this every few seconds.
  void sync();

 private:
  std::string path_;
  OpenFile file_{nullptr, &std::fclose};
  std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

/// Follows all the journals of a store.
class JournalReader {
 public:
  explicit JournalReader(std::string store) : store_(std::move(store)) {}

  /// Passes each complete record that it has not passed before, older journals first.
  void read_new(const std::function<void(Record&&)>& take);

 private:
  std::string store_;
  std::map<std::string, std::int64_t> offsets_;
};

/// For each point its success, or else its latest failure, or else `pending`.
std::vector<PointOutcome> stored_outcomes(const std::string& store, const std::vector<Point>& points);
/// Those that have not succeeded yet.
std::vector<Point> unfinished_points(const std::string& store, const std::vector<Point>& points);

/// The same for a store of routes, which is made when the first is kept.
Routes stored_routes(const std::string& store, const std::vector<Point>& points);
void store_route(const std::string& store, const Record& route);

}  // namespace tapline::sweeps
