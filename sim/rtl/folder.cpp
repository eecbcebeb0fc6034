#include "sim/rtl/folder.hpp"

#include <dirent.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <memory>
#include <ranges>
#include <utility>
#include <vector>

#include "modules/core/text.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/io/signals.hpp"
#include "sim/io/system_call.hpp"
#include "sim/text/printable.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline::rtl {
namespace {

namespace fs = std::filesystem;

constexpr const char* sums_file = "tapline.sums";

/// What the tools make of an export, whoever runs them. None of it is true of the next one.
constexpr std::array tool_products{"tapline.bin",       "route.asc",           "route.json",
                                   "route.log",         "synth.json",          "synth.v",
                                   "synth_area.txt",    "synth_cells.json",    "synth_rams.txt",
                                   "synth_latches.txt", "synth_registers.txt", "synth_timing.txt"};

bool is_present(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

/// Empty for a link or a folder, which tapline never writes.
std::string hash_of(const fs::path& path) {
  if (!fs::is_regular_file(fs::symlink_status(path))) return "";
  Inputs inputs;
  inputs.note(path, {}, UINT64_MAX);
  return inputs.hashes().at(path);
}

/// The hash that each file of the folder's export had when it was written.
std::map<std::string, std::string> sums_in(const fs::path& folder) {
  std::map<std::string, std::string> sums;
  std::ifstream lines(folder / sums_file);
  // The name of a RAM's file may have spaces.
  for (std::string hash, name; std::getline(lines >> hash >> std::ws, name);) {
    if (name.ends_with('\r')) name.pop_back();
    const bool is_inside = !name.starts_with('/') && name.find("../") == std::string::npos;
    if (is_inside && is_present(folder / name)) sums[name] = hash;
  }
  return sums;
}

bool is_of_design(const std::string& name) {
  return name == "design.f" || name == "encoding.json" || name == "weights.bin" || name == "tapline.h" ||
         name == "tapline.c" || name.starts_with("board.") || name.starts_with("preload/") ||
         name.ends_with(".vh") || (name.ends_with(".v") && !name.starts_with("bench/"));
}

[[noreturn]] void refuse_to_replace(const std::string& folder, const std::vector<std::string>& names,
                                    std::string_view cause, bool can_keep) {
  throw InputError(fmt::format(
      "nothing was written, since {} {} would be lost: {}. Name another folder{}, or delete what you do not "
      "need",
      cause, printable(folder), printable(joined(at_most(8, names))),
      can_keep ? ", keep them with --keep-design" : ""));
}

/// The new files must be on the folder's file system, and the folder may not exist yet.
std::string stage_prefix(const std::string& folder) {
  fs::path existing = fs::absolute(link_target(folder));
  for (std::error_code absent; !fs::exists(existing, absent);) existing = existing.parent_path();
  check_call(::access((existing / ".").c_str(), W_OK) == 0, "cannot write", folder);
  return existing / ".tapline-";
}

/// Makes all of the moves, or none.
void move_all(const std::vector<std::pair<fs::path, fs::path>>& moves, const std::string& folder) {
  for (std::size_t done = 0; done < moves.size(); ++done) {
    const auto& [from, to] = moves[done];
    std::error_code error;
    fs::create_directories(to.parent_path(), error);
    if (!error) fs::rename(from, to, error);
    if (!error) continue;
    std::error_code ignored;
    while (done-- > 0) fs::rename(moves[done].second, moves[done].first, ignored);
    throw std::system_error(error, "cannot write " + folder);
  }
}

}  // namespace

ExportFolder::ExportFolder(std::string folder, bool keep_design)
    : folder_(std::move(folder)), keep_design_(keep_design), stage_(stage_prefix(folder_)) {
  // Edits are found now too, before any long work.
  Hashes unused;
  outgoing(unused);
}

std::string ExportFolder::add(const std::string& name) {
  const fs::path path = fs::path{stage_.path()} / "new" / name;
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) throw std::system_error(error, "cannot write " + folder_);
  names_.insert(name);
  return path;
}

void ExportFolder::keep(const std::string& name, const Hashes& sums) {
  if (names_.erase(name) > 0 && hash_of(fs::path{folder_} / name) != sums.at(name)) kept_.push_back(name);
}

std::set<std::string> ExportFolder::outgoing_of_export(const Hashes& old, Hashes& sums) {
  const fs::path folder = folder_;
  std::set<std::string> leaving;
  std::vector<std::string> edited;
  for (const auto& [name, hash] : old) {
    if (!(keep_design_ && is_of_design(name)) && hash_of(folder / name) == hash) {
      leaving.insert(name);
    } else if (keep_design_) {
      keep(name, sums);
      sums[name] = hash;
    } else {
      edited.push_back(name);
    }
  }
  if (!edited.empty()) refuse_to_replace(folder_, edited, "the edits to these files in", true);
  return leaving;
}

std::set<std::string> ExportFolder::outgoing(Hashes& sums) {
  const fs::path folder = folder_;
  const Hashes old = sums_in(folder);
  std::set<std::string> leaving = outgoing_of_export(old, sums);
  std::vector<std::string> foreign;
  for (const std::string& name : std::set{names_}) {
    if (old.contains(name) || !is_present(folder / name)) continue;
    if (hash_of(folder / name) == sums.at(name)) {
      leaving.insert(name);
    } else if (keep_design_) {
      keep(name, sums);
      sums.erase(name);
    } else {
      foreign.push_back(name);
    }
  }
  const bool has_sums = is_present(folder / sums_file);
  const bool has_export = has_sums || is_present(folder / "tapline_stream.v");
  for (const char* name : tool_products) {
    if (!is_present(folder / name)) continue;
    leaving.insert(name);
    if (!has_export || fs::is_directory(folder / name)) foreign.emplace_back(name);
  }
  if (!foreign.empty()) {
    refuse_to_replace(folder_, foreign,
                      has_export && !has_sums
                          ? "there is no tapline.sums to show what you have edited, and these files in"
                          : "these files of yours in",
                      false);
  }
  if (has_export && is_present(folder / "cells.lib") && fs::is_symlink(folder / "cells.lib"))
    leaving.insert("cells.lib");
  return leaving;
}

std::vector<std::string> ExportFolder::commit() {
  const fs::path folder = link_target(folder_);
  const fs::path stage = stage_.path();
  Hashes sums;
  for (const std::string& name : names_) sums[name] = hash_of(stage / "new" / name);

  fs::create_directories(folder);
  // Two exports into one folder take turns, where the file system has locks.
  const std::unique_ptr<DIR, int (*)(DIR*)> lock{::opendir(folder.c_str()), ::closedir};
  if (lock) ::flock(::dirfd(lock.get()), LOCK_EX);
  const std::set<std::string> leaving = outgoing(sums);
  std::string text;
  for (const auto& [name, hash] : sums) text += fmt::format("{}  {}\n", hash, name);
  write_file(stage / sums_file, text);

  // All the old files leave before a new one comes, so that not even a power cut can mix them.
  std::vector<std::pair<fs::path, fs::path>> moves;
  moves.reserve(leaving.size() + 2 + names_.size());
  for (const std::string& name : leaving) moves.emplace_back(folder / name, stage / "old" / name);
  if (is_present(folder / sums_file)) moves.emplace_back(folder / sums_file, stage / "old" / sums_file);
  moves.emplace_back(stage / sums_file, folder / sums_file);
  for (const std::string& name : names_) moves.emplace_back(stage / "new" / name, folder / name);
  const HeldSignals held;
  move_all(moves, folder_);
  // This fails, as it should, unless the folder is empty.
  ::rmdir((folder / "preload").c_str());
  return kept_;
}

}  // namespace tapline::rtl
