#include "sim/patterns/recording_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>

#include "modules/core/text.hpp"
#include "sim/patterns/file_format.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/text/numbers.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

std::string file_name_of(const std::string& path) {
  return composed(as_utf8(std::filesystem::path(path).filename().string()));
}

bool is_png(const std::string& path) { return extension_of(path) == ".png"; }

bool is_about_folder(const std::string& path) {
  return lower_case(stem_of(path)) == "readme" || lower_case(stem_of(path)) == "license";
}

/// `walk` of `walk.1.csv`, `walk_02.csv` or `walk (3).csv`, and `7` of `7_1.csv`.
std::string prefix_of(const std::string& name) {
  std::string stem = name.substr(0, name.find('.'));
  const std::size_t last = stem.find_last_not_of("0123456789()_- ");
  if (last == std::string::npos) return stem.substr(0, stem.find_first_of("(_- ", 1));
  return stem.substr(0, last + 1);
}

class FolderLister {
 public:
  explicit FolderLister(const Node& options)
      : options_(options), named_at_(options.at("file").where), path_(options.at("file").as_path()) {}

  RecordingFolder list() {
    const std::vector<std::string> paths = files_in(path_);
    const auto folders = std::ranges::count_if(paths, is_folder);
    const auto pictures = std::ranges::count_if(paths, is_png);
    if (label_from_name(options_)) {
      add_by_name(paths, lower_case(options_.at("label").text) == "file_prefix");
    } else if (pictures > folders && 2 * pictures >= std::ssize(paths)) {
      return {{{path_, ""}}, {}};  // The reader of pictures names the other files.
    } else {
      for (const std::string& path : paths) {
        if (folders == 0) {
          add(path, "");
        } else if (is_folder(path)) {
          for (const std::string& take : files_in(path)) add(take, file_name_of(path));
        } else {
          skip(path);
        }
      }
    }
    if (!skipped_.empty()) result_.warnings.push_back("these files are not read: " + abridged(skipped_));
    return std::move(result_);
  }

 private:
  void skip(const std::string& path) { skipped_.push_back(as_utf8(path)); }

  /// A table that is named after a sound or a video holds notes on it, such as a track of labels.
  std::vector<std::string> files_in(const std::string& folder) {
    const std::vector<std::string> all = list_folder(folder, named_at_);
    using Holds = FileFormat::Holds;
    std::vector<const FileFormat*> formats;
    std::set<std::string> media;
    for (const std::string& path : all) {
      const FileFormat* format = formats.emplace_back(find_format(path));
      if (format && (format->holds == Holds::sound || format->holds == Holds::video))
        media.insert(stem_of(path));
    }
    std::vector<std::string> paths;
    for (std::size_t at = 0; at < all.size(); ++at) {
      // Here, a file of no known format is more likely a note than an array.
      if (formats[at] != nullptr && !is_about_folder(all[at]) &&
          (formats[at]->holds != Holds::table || !media.contains(stem_of(all[at])))) {
        paths.push_back(all[at]);
      } else {
        skip(all[at]);
      }
    }
    if (paths.empty())
      throw InputError(named_at_, fmt::format("the folder {} holds no file that can be read", folder));
    return paths;
  }

  void add_by_name(const std::vector<std::string>& paths, bool by_prefix) {
    std::set<std::string> prefixes;
    for (const std::string& path : paths) {
      const std::string name = file_name_of(path);
      prefixes.insert(prefix_of(name));
      add(path, by_prefix ? prefix_of(name) : stem_of(name));
    }
    if (by_prefix || prefixes.size() < 2 || 2 * prefixes.size() > paths.size()) return;
    result_.warnings.push_back(
        fmt::format("{}: each file is a class of its own; 'label: file_prefix' would give the classes {}",
                    path_, abridged({prefixes.begin(), prefixes.end()})));
  }

  /// A take that is a folder holds its pictures, or else one file.
  void add(const std::string& take, const std::string& label) {
    if (!is_folder(take)) {
      result_.items.push_back({take, label, is_png(take) ? 1U : 0U});
      return;
    }
    if (const auto pictures = std::ranges::count_if(list_folder(take, named_at_), is_png); pictures > 0) {
      result_.items.push_back({take, label, static_cast<std::size_t>(pictures)});
      return;
    }
    const std::vector<std::string> paths = files_in(take);
    if (std::ranges::count_if(paths, std::not_fn(is_folder)) != 1) {
      std::vector<std::string> names(paths.size());
      std::ranges::transform(paths, names.begin(), file_name_of);
      throw InputError(
          named_at_,
          fmt::format("{} is read as one recording of the class {}, but it holds {}. Leave one file in each "
                      "such folder; or, if it is a class itself, set `file` to the folder that holds it",
                      take, in_quotes(label), abridged(names)));
    }
    for (const std::string& path : paths) is_folder(path) ? skip(path) : add(path, label);
  }

  const Node& options_;
  Location named_at_;
  std::string path_;
  std::vector<std::string> skipped_;
  RecordingFolder result_;
};

}  // namespace

RecordingFolder list_recordings(const Node& options) { return FolderLister(options).list(); }

}  // namespace tapline
