#pragma once

#include <array>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/sweep/store/records.hpp"

namespace tapline::sweeps {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// The files in a folder whose names have this ending, sorted by name.
std::vector<std::string> files_ending(const std::string& folder, std::string_view ending);
/// A file name that sorts by time, and is unique across processes and hosts.
std::string fresh_name();

/// What a sweep writes into its folder, beside the store.
constexpr std::array<const char*, 4> result_files{"results.csv", "means.csv", "results.json", "report.html"};

/// The folder that `-o` names. It is locked against other sweeps while this object lives.
class SweepFolder {
 public:
  /// Creates the folder if needed. Throws an InputError if another sweep is using it, or if it has a file
  /// that `maker` would replace but did not write.
  SweepFolder(std::string path, Maker maker);

  std::string file(const std::string& name) const { return path_ + name; }
  /// The folder of plans, journals and Slurm's files. Ends in a slash.
  std::string store() const { return path_ + store_name; }
  /// The same for what place and route has measured. It is there once a design has been routed.
  std::string routes() const { return store() + "routes/"; }
  /// The file that keeps the plan of the latest sweep.
  std::string plan() const { return plan_in(path_); }
  /// The same, without locking the folder.
  static std::string plan_in(const std::string& path);

 private:
  static constexpr const char* store_name = "sweep-store/";

  void remove_partial_files() const;

  std::string path_;
  OpenFile lock_{nullptr, &std::fclose};
};

}  // namespace tapline::sweeps
