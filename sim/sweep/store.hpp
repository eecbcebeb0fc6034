#pragma once

#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/sweep/records.hpp"

namespace tapline::sweeps {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// What a sweep writes into its folder, beside the store.
constexpr std::array<const char*, 4> result_files{"results.csv", "means.csv", "results.json", "report.html"};

/// The folder that `-o` names, held against other sweeps for as long as this lives.
class SweepFolder {
 public:
  /// Makes it if need be. Throws an InputError if a sweep is using it, or if it holds a file that we would
  /// replace and did not write.
  explicit SweepFolder(std::string path);

  std::string file(const std::string& name) const { return path_ + name; }
  /// The folder of plans, journals and Slurm's files. Ends in a slash.
  std::string store() const { return path_ + store_name; }
  /// Where a folder keeps the plan of its latest sweep.
  static std::string plan_in(const std::string& path);

 private:
  static constexpr const char* store_name = "sweep-store/";

  void remove_partial_files() const;

  std::string path_;
  OpenFile lock_{nullptr, &std::fclose};
};

/// The files of a folder whose names end so, in the order of their names.
std::vector<std::string> files_ending(const std::string& folder, std::string_view ending);
/// A stem that sorts by time, and that no other process on any host will choose.
std::string fresh_name();

/// Keeps outcomes as they come. Each writer appends to a file of its own, which is safe on NFS, and costs a
/// point microseconds where a file a point would cost more than a small simulation.
class Journal {
 public:
  explicit Journal(const std::string& store) : path_(store + fresh_name() + ".journal") {}

  /// Once this returns, no signal can lose the record. Throws std::system_error.
  void append(const Record& record);
  /// Waits for the disk, so that a power cut cannot either. Appending does this every few seconds.
  void sync();

 private:
  void check(bool succeeded) const;

  std::string path_;
  OpenFile file_{nullptr, &std::fclose};
  std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

/// Follows all the journals of a store.
class JournalReader {
 public:
  explicit JournalReader(std::string store) : store_(std::move(store)) {}

  /// Hands over each whole record that it has not yet, older journals first.
  void read_new(const std::function<void(Record&&)>& take);

 private:
  std::string store_;
  std::map<std::string, std::int64_t> offsets_;
};

/// For each point its success, or else its latest failure, or else `pending`.
std::vector<Outcome> stored_outcomes(const std::string& store, const std::vector<Point>& points);
/// Those that have not succeeded yet.
std::vector<Point> unfinished_points(const std::string& store, const std::vector<Point>& points);

}  // namespace tapline::sweeps
