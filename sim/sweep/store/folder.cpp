#include "sim/sweep/store/folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <random>
#include <set>
#include <system_error>

#include "modules/core/error.hpp"
#include "sim/io/system_call.hpp"
#include "sim/sweep/store/records.hpp"

namespace tapline::sweeps {
namespace {

void refuse_foreign_results(const std::string& folder) {
  for (const char* name : result_files) {
    if (!std::filesystem::exists(std::filesystem::symlink_status(folder + name))) continue;
    throw InputError(
        fmt::format("{}{} is there already, and no sweep is stored beside it; move it, or choose "
                    "another folder",
                    folder, name));
  }
}

}  // namespace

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

SweepFolder::SweepFolder(std::string path, Maker maker) : path_(std::move(path)) {
  std::error_code error;
  if (path_.empty() ||
      (std::filesystem::exists(path_, error) && !std::filesystem::is_directory(path_, error)))
    throw InputError(fmt::format("-o needs a folder, and '{}' is not one", path_));
  if (!path_.ends_with('/')) path_ += '/';
  const std::string lock = store() + "lock";
  if (std::filesystem::exists(plan(), error)) {
    if (maker_of(plan()).value_or(maker) != maker) {
      throw InputError(
          fmt::format("{} holds the results of a {}, which this would replace; choose another folder", path_,
                      maker == Maker::sweep ? "search" : "sweep"));
    }
  } else {
    refuse_foreign_results(path_);
  }
  std::filesystem::create_directories(store(), error);
  if (error) throw std::system_error(error, "cannot make " + store());
  lock_.reset(std::fopen(lock.c_str(), "ae"));
  check_call(lock_ != nullptr, "cannot write", lock);
  // This kind of lock ends with its process, however that ends. Where a file system has none, journals and
  // atomic writes still keep two sweeps from damaging anything.
  if (::lockf(::fileno(lock_.get()), F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN))
    throw InputError(
        fmt::format("another sweep is running in {}; wait for it, or choose another folder", path_));
  remove_partial_files();
}

std::string SweepFolder::plan_in(const std::string& path) {
  return std::filesystem::path{path} / store_name / "plan";
}

void SweepFolder::remove_partial_files() const {
  std::set<std::string> ours{plan()};
  for (const char* name : result_files) ours.insert(file(name));
  for (const std::string& folder : {path_, store()}) {
    for (const std::string& path : files_ending(folder, ".partial")) {
      // A killed `AtomicFile` leaves NAME.12345678.partial.
      std::filesystem::path target = path;
      const bool is_numbered = target.replace_extension().extension().native().size() == 9;
      if (is_numbered && ours.contains(target.replace_extension())) std::remove(path.c_str());
    }
  }
}

}  // namespace tapline::sweeps
