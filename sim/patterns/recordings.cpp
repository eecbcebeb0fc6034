#include "sim/patterns/recordings.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "modules/core/limits.hpp"
#include "modules/core/out_of_memory.hpp"
#include "modules/core/text.hpp"
#include "sim/patterns/data_file.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/text_files.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

std::string file_name_of(const std::string& path) {
  return composed(utf8::replace_invalid(std::filesystem::path(path).filename().string()));
}

/// In a folder, a file of unknown kind is more likely a note than an array.
bool holds_frames(const std::string& path) {
  const std::string extension = extension_of(extension_of(path) == ".gz" ? stem_of(path) : path);
  if (lower_case(stem_of(path)) == "readme" || lower_case(stem_of(path)) == "license") return false;
  return kind_of_file(path) != FileKind::array || extension == ".npy" || extension == ".idx";
}

class RecordingReader {
 public:
  RecordingReader(const Node& options, Inputs& inputs)
      : options_(options),
        named_at_(options.at("file").where),
        path_(options.at("file").as_path()),
        inputs_(inputs) {}

  Recordings read() {
    const FileKind kind = kind_of_file(path_);
    if (const SuppliedArrays* supplied = inputs_.supplied_arrays(path_); supplied && supplied->is_list) {
      read_list(*supplied);
    } else if (is_folder(path_)) {
      read_folder();
    } else if (kind == FileKind::series) {
      allow_keys({kind}, false);
      result_ = read_series(read_characters(inputs_, path_, named_at_, limits::data_bytes), path_);
    } else {
      allow_keys({kind}, kind == FileKind::table);
      const Node* labels = options_.find("labels");
      if (options_.find("label") || (labels && !labels->is_null())) {
        read_rows();
      } else {
        read_whole(read_data_file(path_, options_, inputs_), path_, "");
      }
    }
    if (const Node* labels = options_.find("labels")) relabel(*labels);
    return std::move(result_);
  }

 private:
  void allow_keys(const std::set<FileKind>& kinds, bool takes_label) const {
    std::set<std::string> keys{"labels"};
    if (takes_label) keys.insert("label");
    for (const FileKind kind : kinds) std::ranges::copy(keys_for(kind), std::inserter(keys, keys.end()));
    options_.allow_keys({keys.begin(), keys.end()});
    if (options_.find("label") && options_.find("labels"))
      options_.at("labels").fail("remove `label` or `labels`");
  }

  void relabel(const Node& source) {
    std::vector<std::string> labels(result_.items.size());
    if (!source.is_null()) labels = read_labels(source, labels.size(), inputs_);
    for (std::size_t at = 0; at < labels.size(); ++at) result_.items[at].label = labels[at];
  }

  std::vector<std::string> files_in(const std::string& folder) {
    std::vector<std::string> paths = list_folder(folder, named_at_);
    for (const std::string& path : paths) {
      if (!holds_frames(path)) skipped_.push_back(utf8::replace_invalid(path));
    }
    std::erase_if(paths, std::not_fn(holds_frames));
    if (paths.empty())
      throw InputError(named_at_, fmt::format("the folder {} holds no file that can be read", folder));
    return paths;
  }

  /// Pairs of a path and its label.
  std::vector<std::pair<std::string, std::string>> list_recordings(bool by_name) {
    const std::vector<std::string> paths = files_in(path_);
    const auto folders = std::ranges::count_if(paths, is_folder);
    const auto is_picture = [](const std::string& path) { return extension_of(path) == ".png"; };
    const auto pictures = std::ranges::count_if(paths, is_picture);
    if (!by_name && pictures > folders && 2 * pictures >= std::ssize(paths)) {
      skipped_.clear();  // The reader of pictures names them.
      return {{path_, ""}};
    }
    std::vector<std::pair<std::string, std::string>> listed;
    for (const std::string& path : paths) {
      if (by_name || folders == 0) {
        listed.emplace_back(path, by_name ? stem_of(file_name_of(path)) : "");
      } else if (is_folder(path)) {
        for (const std::string& file : files_in(path)) listed.emplace_back(file, file_name_of(path));
      } else {
        skipped_.push_back(utf8::replace_invalid(path));
      }
    }
    return listed;
  }

  void read_folder() {
    const Node* label = options_.find("label");
    if (label) label->as_choice({"file_name"});
    const auto listed = list_recordings(label != nullptr);
    std::set<FileKind> kinds;
    for (const auto& recording : listed) kinds.insert(kind_of_file(recording.first));
    allow_keys(kinds, true);
    for (const auto& [path, name] : listed) read_whole(read_data_file(path, options_, inputs_), path, name);
    if (files_with_warnings_ > 1)
      result_.warnings.back() += fmt::format(" ({} files have such warnings)", files_with_warnings_);
    if (!skipped_.empty()) result_.warnings.push_back("these files are not read: " + abridged(skipped_));
  }

  void read_list(const SuppliedArrays& list) {
    allow_keys({FileKind::array}, false);
    for (const SuppliedArrays::Array& array : list.arrays) {
      const std::string name = fmt::format("{}[{}]", path_, result_.items.size());
      read_whole(read_supplied_array(array, name, options_), name, "");
    }
  }

  /// Records the shape, scale and warnings of a file, and checks its shape against the earlier files'.
  void begin_file(const DataFile& file, Shape shape, const std::string& path) {
    if (result_.items.empty()) {
      result_.shape = shape;
      result_.implied = file.frames.scales.implied;
      result_.are_pictures = shape.height > 1 || !file.pictures.empty();
    } else if (shape != result_.shape) {
      throw InputError(
          Location::in(path),
          fmt::format("its frames are {}x{}, but those of {} are {}x{}{}", shape.width, shape.height,
                      result_.items.front().origin, result_.shape.width, result_.shape.height,
                      kind_of_file(path) == FileKind::table ? "; set 'columns' to choose the same" : ""));
    }
    if (!file.warnings.empty() && files_with_warnings_++ == 0) result_.warnings = file.warnings;
  }

  /// `position` is that of the first value in the file.
  void append(std::span<const double> values, const DataFile& file, std::uint64_t position,
              const std::string& path) {
    for (const double value : values) {
      if (!Scale{-largest_value, largest_value}.holds(value)) {
        const std::string place =
            file.frames.place_of ? file.frames.place_of(position) : place_in(file.layout, position, path);
        throw InputError(fmt::format("{} is {}, which cannot be a pixel", place, value));
      }
      ++position;
    }
    append_numbers(result_.numbers, values);
    if (result_.numbers.bytes.size() > limits::data_bytes)
      throw InputError(Location::in(path),
                       fmt::format("the data is past the limit of {} bytes", limits::data_bytes));
  }

  static std::string place_in(const ArrayLayout& layout, std::uint64_t position, const std::string& path) {
    std::vector<std::string> indices(layout.axes.size());
    for (std::size_t axis = indices.size(); axis-- > 0; position /= layout.axes[axis])
      indices[axis] = std::to_string(position % layout.axes[axis]);
    return fmt::format("{}: the value at [{}]", path, joined(indices));
  }

  void read_whole(const DataFile& file, const std::string& path, const std::string& label) {
    begin_file(file, frame_shape(file.layout.axes, file.frames.size, Location::in(path)), path);
    std::uint64_t position = 0;
    read_numbers(file.layout, file.numbers, Location::in(path), [&](const std::vector<double>& values) {
      append(values, file, position, path);
      position += values.size();
    });
    result_.close(label, path);
  }

  /// The first axis counts recordings, and the second their frames. NaN pads a short one.
  void read_rows() {
    const DataFile file = read_data_file(path_, options_, inputs_);
    const Location where = Location::in(path_);
    const std::span<const std::uint64_t> axes = file.layout.axes;
    if (axes.size() < 2) throw InputError(where, "with labels, expected an array of (recordings, time, ...)");
    begin_file(file, frame_shape(axes.subspan(1), file.frames.size, where), path_);
    if (axes.size() == 3 && axes[2] > 10 * axes[1]) {
      result_.warnings.push_back(
          fmt::format("{}: each recording is read as {} frames of {} channels; if time is the last axis, "
                      "save swapaxes(1, 2)",
                      path_, axes[1], axes[2]));
    }
    std::size_t row_size = 1;
    for (const std::uint64_t length : axes.subspan(1)) row_size *= length;
    read_numbers(file.layout, file.numbers, where, [&](const std::vector<double>& values) {
      for (std::size_t at = 0; at < values.size(); at += row_size)
        add_row(std::span{values}.subspan(at, row_size), file);
    });
  }

  void add_row(std::span<const double> row, const DataFile& file) {
    const std::size_t number = result_.items.size();
    const std::size_t pixels = result_.shape.pixels();
    const std::uint64_t position = number * row.size();
    while (row.size() > pixels &&
           std::ranges::all_of(row.last(pixels), [](double value) { return std::isnan(value); }))
      row = row.first(row.size() - pixels);
    append(row, file, position, path_);
    if (file.labels.empty()) {
      result_.close("", fmt::format("{}: recording {}", path_, number));
    } else {
      result_.close(file.labels[number], fmt::format("{}:{}", path_, file.lines[number]));
    }
  }

  const Node& options_;
  Location named_at_;
  std::string path_;
  Inputs& inputs_;
  std::vector<std::string> skipped_;
  std::size_t files_with_warnings_ = 0;
  Recordings result_;
};

}  // namespace

void Recordings::close(std::string label, std::string origin) {
  const std::size_t end = numbers.bytes.size() / numbers.layout.type.bytes / shape.pixels();
  if (end > limits::sequence_frames || numbers.bytes.size() > limits::data_bytes) {
    throw InputError(fmt::format("{}: the data is past the limit of {} frames or {} bytes", origin,
                                 limits::sequence_frames, limits::data_bytes));
  }
  items.push_back({frames(), end - frames(), std::move(label), std::move(origin)});
}

Recordings read_recordings(const Node& options, Inputs& inputs) {
  if (!options.is_map()) options.fail("expected {file: PATH}");
  if (!options.find("file")) options.allow_keys({"file", "label", "labels", "size", "scale"});
  return while_doing("reading " + options.at("file").as_path(),
                     [&] { return RecordingReader(options, inputs).read(); });
}

}  // namespace tapline
