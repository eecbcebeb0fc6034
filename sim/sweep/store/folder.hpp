#pragma once

#include <array>
#include <string>

#include "sim/sweep/store/files.hpp"

namespace tapline::sweeps {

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
  /// The same for what place and route has measured. It is there once a design has been routed.
  std::string routes() const { return store() + "routes/"; }
  /// The file that keeps the plan of the latest sweep.
  std::string plan() const { return plan_in(path_); }
  /// The same of a folder that is not held.
  static std::string plan_in(const std::string& path);

 private:
  static constexpr const char* store_name = "sweep-store/";

  void remove_partial_files() const;

  std::string path_;
  OpenFile lock_{nullptr, &std::fclose};
};

}  // namespace tapline::sweeps
