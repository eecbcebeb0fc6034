#include "sim/patterns/recordings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "modules/core/limits.hpp"
#include "modules/core/out_of_memory.hpp"
#include "modules/core/text.hpp"
#include "modules/sound/hops.hpp"
#include "sim/patterns/array_channels.hpp"
#include "sim/patterns/clocks.hpp"
#include "sim/patterns/csv_reader.hpp"
#include "sim/patterns/file_format.hpp"
#include "sim/patterns/headings.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/recording_folder.hpp"

namespace tapline {
namespace {

bool are_tables(const std::set<const FileFormat*>& formats) {
  return std::ranges::all_of(
      formats, [](const FileFormat* format) { return format->holds == FileFormat::Holds::table; });
}

class RecordingReader {
 public:
  RecordingReader(const Node& options, Inputs& inputs, const Encoding& learned)
      : options_(options),
        named_at_(options.at("file").where),
        path_(options.at("file").as_path()),
        inputs_(inputs),
        precedent_{learned} {
    const Node* scale = options.find("scale");
    const bool scales_each =
        scale != nullptr && !scale->children.empty() && scale->children.front().is_list();
    precedent_.seeks_clocks = learned.pixels == 0 && options.find("columns") == nullptr &&
                              options.find("size") == nullptr && !scales_each;
  }

  Recordings read() {
    const FileFormat& format = format_of(path_);
    const Node* labels = options_.find("labels");
    if (labels != nullptr && precedent_.encoding.stream && format.holds == FileFormat::Holds::sound)
      labels->fail("this gives each of several recordings a label; for a label track, write `events`");
    if (const SuppliedArrays* supplied = inputs_.supplied_arrays(path_); supplied && supplied->is_list) {
      read_list(*supplied);
    } else if (is_folder(path_)) {
      read_folder();
    } else if (format.read_recordings) {
      allow_keys({&format});
      result_ = format.read_recordings({path_, options_, inputs_, precedent_});
    } else {
      allow_keys({&format});
      DataFile file = read_data_file(path_, options_, inputs_, precedent_);
      if (has_label_for_each_row(options_, file.rows != nullptr)) {
        read_rows(std::move(file), path_);
      } else {
        read_file(std::move(file), path_, "");
      }
    }
    if (labels) relabel(*labels);
    if (labels || (options_.find("label") && !label_from_name(options_))) question_labels();
    read_rate();
    mark_events();
    if (precedent_.seeks_clocks) leave_out_steady_columns();
    result_.encoding.pixels = result_.shape.pixels();
    return std::move(result_);
  }

 private:
  struct Repeats {
    std::string first;
    std::size_t place = 0;  ///< Among the warnings.
    std::size_t files = 0;
  };

  void allow_keys(const std::set<const FileFormat*>& formats) const {
    std::set<std::string> keys{"labels", "events", "background"};
    if (is_folder(path_)) keys.insert("label");
    for (const FileFormat* format : formats) {
      keys.insert(format->keys.begin(), format->keys.end());
      keys.insert(format->data_keys.begin(), format->data_keys.end());
      if (format->holds != FileFormat::Holds::sound) keys.insert("rate");
    }
    options_.allow_keys({keys.begin(), keys.end()});
    if (options_.find("label") && options_.find("labels"))
      options_.at("labels").fail("remove `label` or `labels`");
    const Node* events = options_.find("events");
    if (events == nullptr) return;
    if (options_.find("label") || options_.find("labels") || is_background(options_))
      events->fail("these say what happens in the stream, so remove `label`, `labels` and `background`");
    if (events->is_null()) events->fail("expected the path of a file of events, or {column: NAME}");
    if (is_folder(path_))
      events->fail("this needs one file, not a folder; name each stream by itself under `data`");
    if (events->is_map() && !are_tables(formats))
      events->fail("only a table has columns; give the path of a file of events");
  }

  void read_rate() {
    if (result_.times.values.size() != result_.frames()) result_.times = {};
    result_.times.spread_repeats();
    const Node* stated = options_.find("rate");
    result_.rate = stated ? stated->as_real(1e-9, 1e9) : result_.times.rate();
    if (result_.is_unread_sound) result_.rate = sound::hops_per_second;
  }

  void mark_events() {
    const Node* events = options_.find("events");
    if (is_background(options_)) {
      result_.is_background = true;
      result_.events.emplace();
      for (Recording& item : result_.items) item.label.clear();
    } else if (events != nullptr && events->is_map()) {
      join_labelled_runs(result_, events->find("background"), path_);
    } else if (events != nullptr) {
      if (result_.items.size() > 1)
        events->fail(fmt::format("this needs one recording, and {} holds {}", path_, result_.items.size()));
      // Seconds in a table without a rate are counted as in what was learned.
      if (result_.rate == 0 && precedent_.encoding.stream) result_.rate = precedent_.encoding.stream->rate;
      result_.events = read_events(*events, result_, inputs_);
    }
  }

  /// A column of ids or measurements may have been taken for the labels.
  void question_labels() {
    constexpr std::size_t least_count = 40;  // An alphabet may be learned from one take of each letter.
    std::set<std::string_view> labels;
    const auto is_new = [&](const Recording& item) { return labels.insert(item.label).second; };
    if (result_.items.size() >= least_count && std::ranges::all_of(result_.items, is_new))
      result_.warnings.push_back(path_ +
                                 ": no two recordings have the same label, so each is a class of its own");
  }

  SteadyColumn watch(std::size_t channel) const {
    SteadyColumn column;
    for (const Recording& item : result_.items) {
      std::vector<double> values(item.size);
      for (std::size_t at = 0; at < item.size; ++at)
        values[at] = number_at(result_.numbers, (item.first + at) * result_.shape.pixels() + channel);
      if (!column.add_recording(values, item.label)) break;
    }
    return column;
  }

  /// Clocks that no heading gives away. If every channel is steady, the data is a ramp.
  void leave_out_steady_columns() {
    std::vector<std::string>& channels = result_.encoding.channels;
    if (are_numbers(channels)) return;
    std::vector<SteadyColumn> columns(channels.size());
    for (std::size_t at = 0; at < columns.size(); ++at) columns[at] = watch(at);
    if (std::ranges::all_of(columns, [](const SteadyColumn& column) { return column.step() != 0; })) return;
    std::vector<std::size_t> kept;
    std::vector<std::string> names;
    for (std::size_t at = 0; at < columns.size(); ++at) {
      if (columns[at].step() != 0)
        result_.warnings.push_back(path_ + ": " + about_steady(channels[at], columns[at]));
      if (columns[at].step() != 0 && columns[at].spans_classes()) continue;
      kept.push_back(at);
      names.push_back(channels[at]);
    }
    if (kept.size() == channels.size()) return;
    keep_columns(result_.numbers, channels.size(), kept);
    result_.shape.width = kept.size();
    channels = std::move(names);
  }

  std::string about_steady(const std::string& heading, const SteadyColumn& column) const {
    std::string text = column.describe(heading);
    if (!has_tables_) return text;
    text += "; set 'columns' to choose";
    if (column.step() < 0 && !options_.find("newest_first"))
      text += ", and 'newest_first: true' if it is a time";
    return text;
  }

  void relabel(const Node& source) {
    std::vector<std::string> labels(result_.items.size());
    if (!source.is_null()) labels = read_labels(source, labels.size(), inputs_);
    for (std::size_t at = 0; at < labels.size(); ++at) result_.items[at].label = labels[at];
  }

  void read_folder() {
    const RecordingFolder folder = list_recordings(options_);
    std::set<const FileFormat*> formats;
    const auto is_sound = [](const FileFormat* format) { return format->holds == FileFormat::Holds::sound; };
    std::size_t pictures = 0;
    for (const auto& item : folder.items) {
      const FileFormat* format = &format_of(item.path);
      if (!formats.empty() && is_sound(*formats.begin()) != is_sound(format)) {
        throw InputError(named_at_,
                         fmt::format("only one of {} and {} is a sound; move the other out of the folder",
                                     folder.items.front().path, item.path));
      }
      formats.insert(format);
      pictures += item.pictures;
    }
    if (const Node* label = options_.find("label"); label != nullptr && !are_tables(formats))
      label->as_choice({"file_name", "file_prefix"});
    allow_keys(formats);
    for (const auto& item : folder.items) {
      precedent_.other_pictures = pictures - item.pictures;
      read_file(read_data_file(item.path, options_, inputs_, precedent_), item.path, item.label);
    }
    std::ranges::copy(folder.warnings, std::back_inserter(result_.warnings));
  }

  void read_list(const SuppliedArrays& list) {
    allow_keys({&format_of(".npy")});
    for (const SuppliedArrays::Array& array : list.arrays) {
      const std::string name = fmt::format("{}[{}]", path_, result_.items.size());
      read_file(read_supplied_array(array, name, options_), name, "");
    }
  }

  /// Records the shape, encoding and warnings of a file, and checks its shape against the earlier files'.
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
                      file.rows ? "; set 'columns' to choose the same" : ""));
    }
    result_.encoding.complete_from({shape.pixels(), file.channels, {}, file.sound});
    has_tables_ = has_tables_ || file.rows;
    const std::vector<std::string>& own = result_.encoding.channels;
    const std::vector<std::string>& before = precedent_.encoding.channels;
    if (!own.empty() && (own.size() != before.size() || !missing_heading(before, own).empty()))
      precedent_.is_same_item = true;
    if (precedent_.is_same_item) precedent_.encoding.channels = result_.encoding.channels;
    precedent_.encoding.complete_from(result_.encoding);
    for (const std::string& warning : file.warnings) add_warning(warning, path);
  }

  /// Of warnings that start alike, only the first file's is shown.
  void add_warning(const std::string& warning, const std::string& path) {
    const std::string start = warning.substr(warning.starts_with(path) ? path.size() : 0, 24);
    Repeats& repeats = repeats_.try_emplace(start, Repeats{warning, result_.warnings.size()}).first->second;
    if (++repeats.files == 1) {
      result_.warnings.push_back(warning);
    } else {
      result_.warnings[repeats.place] =
          fmt::format("{} ({} files have such warnings)", repeats.first, repeats.files);
    }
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

  /// Swaps the last two axes of an array, if it has that many and `channels_first` is set.
  void put_time_first(DataFile& file, std::size_t axes, const Location& where) const {
    const Node* swaps = options_.find("channels_first");
    if (swaps == nullptr || !swaps->as_switch()) return;
    if (file.layout.axes.size() != axes)
      swaps->fail(
          "this needs an array of (channels, time), or with `labels` of (recordings, channels, time)");
    std::vector<double> all;
    read_numbers(file.layout, file.numbers, where, [&](const std::vector<double>& values) {
      all.insert(all.end(), values.begin(), values.end());
    });
    DecodedArray array{{.axes = file.layout.axes}, {}};
    std::swap(array.layout.axes[axes - 2], array.layout.axes[axes - 1]);
    const std::size_t frames = array.layout.axes[axes - 2];
    const std::size_t size = frames * array.layout.axes[axes - 1];
    for (std::size_t first = 0; first < all.size(); first += size) {
      for (std::size_t frame = 0; frame < frames; ++frame) {
        for (std::size_t at = frame; at < size; at += frames) append_number(array, all[first + at]);
      }
    }
    file.hold(std::move(array));
  }

  /// For each recording in a table, the row after its last.
  std::vector<std::size_t> ends_in(DataFile& file, const std::string& path) const {
    const TableRows& rows = *file.rows;
    std::set<std::size_t> ends{rows.lines.size()};
    for (std::size_t row = 1; row < rows.labels.size(); ++row) {
      if (rows.labels[row] != rows.labels[row - 1]) ends.insert(row);
    }
    const std::size_t runs = ends.size();
    std::set<std::size_t> with_gaps = ends;
    with_gaps.insert(rows.after_gaps.begin(), rows.after_gaps.end());
    if (csv_options(options_).splits_at_gaps) return {with_gaps.begin(), with_gaps.end()};
    if (!options_.find("blank_lines") && with_gaps.size() > runs &&
        rows.lines.size() >= 3 * with_gaps.size()) {
      file.warnings.push_back(
          fmt::format("{}: its blank lines are skipped; if they lie between {} recordings, set "
                      "'blank_lines: split', and otherwise 'blank_lines: skip'",
                      path, with_gaps.size()));
    }
    return {ends.begin(), ends.end()};
  }

  /// Unless every file has times of one unit, they will be fewer than the frames.
  void add_times(const RowTimes& times) {
    if (result_.items.empty()) {
      result_.times = times;
    } else if (times.unit == result_.times.unit) {
      std::ranges::copy(times.values, std::back_inserter(result_.times.values));
    }
  }

  /// A file is one recording, unless it is a table with labels or gaps.
  void read_file(DataFile file, const std::string& path, const std::string& label) {
    if (file.rows && file.rows->are_recordings) {
      read_rows(std::move(file), path, label);
      return;
    }
    const Location where = Location::in(path);
    put_time_first(file, 2, where);
    follow_headings(file, precedent_.encoding, where);
    const std::vector<std::size_t> ends = file.rows ? ends_in(file, path) : std::vector<std::size_t>{};
    begin_file(file, frame_shape(file.layout.axes, file.frames.size, where), path);
    const std::size_t first = result_.frames();
    if (file.is_unread_sound) {
      result_.is_unread_sound = true;
      result_.items.push_back({first, file.layout.axes.front(), label, path});
      return;
    }
    if (file.rows) add_times(file.rows->times);
    std::uint64_t position = 0;
    read_numbers(file.layout, file.numbers, where, [&](const std::vector<double>& values) {
      append(values, file, position, path);
      position += values.size();
    });
    if (ends.empty()) result_.close(label, path);
    for (std::size_t row = 0; const std::size_t end : ends) {
      const std::string origin = ends.size() == 1 ? path : fmt::format("{}:{}", path, file.rows->lines[row]);
      const std::size_t values = end * file.layout.axes[1];
      if (values % result_.shape.pixels() != 0)
        throw InputError(origin + ": this recording does not fill its last frame");
      result_.close(file.rows->labels.empty() ? label : file.rows->labels[row], origin,
                    first + values / result_.shape.pixels());
      row = end;
    }
  }

  /// The first axis counts recordings, and the second their frames. NaN pads a short one.
  void read_rows(DataFile file, const std::string& path, const std::string& label = "") {
    const Location where = Location::in(path);
    put_time_first(file, 3, where);
    if (precedent_.encoding.legacy == 0) keep_steps(file, where);
    const std::span<const std::uint64_t> axes = file.layout.axes;
    if (axes.size() < 2) throw InputError(where, "with labels, expected an array of (recordings, time, ...)");
    file.channels.clear();
    begin_file(file, frame_shape(axes.subspan(1), file.frames.size, where), path);
    std::size_t row_size = 1;
    for (const std::uint64_t length : axes.subspan(1)) row_size *= length;
    constexpr std::size_t enough_values = 1U << 16U;
    std::vector<double> sample;
    std::size_t number = 0;
    read_numbers(file.layout, file.numbers, where, [&](const std::vector<double>& values) {
      if (axes.size() == 3 && sample.size() < enough_values)
        sample.insert(sample.end(), values.begin(), values.end());
      for (std::size_t at = 0; at < values.size(); at += row_size, ++number) {
        append(without_padding(std::span{values}.subspan(at, row_size)), file, number * row_size, path);
        result_.close(file.rows && !file.rows->labels.empty() ? file.rows->labels[number] : label,
                      file.rows ? fmt::format("{}:{}", path, file.rows->lines[number])
                                : fmt::format("{}: recording {}", path, number));
      }
    });
    if (!sample.empty() && !options_.find("channels_first") && !file.frames.size &&
        time_may_be_last(sample, axes[1], axes[2])) {
      result_.warnings.push_back(
          fmt::format("{}: each recording is read as {} frames of {} channels; if time is the last axis, set "
                      "'channels_first: true', and otherwise 'channels_first: false'",
                      path, axes[1], axes[2]));
    }
  }

  std::span<const double> without_padding(std::span<const double> row) const {
    const std::size_t pixels = result_.shape.pixels();
    while (row.size() > pixels &&
           std::ranges::all_of(row.last(pixels), [](double value) { return std::isnan(value); }))
      row = row.first(row.size() - pixels);
    return row;
  }

  const Node& options_;
  Location named_at_;
  std::string path_;
  Inputs& inputs_;
  Precedent precedent_;
  bool has_tables_ = false;
  std::map<std::string, Repeats> repeats_;
  Recordings result_;
};

}  // namespace

void Recordings::close(std::string label, std::string origin, std::size_t end) {
  end = std::min(end, numbers.bytes.size() / numbers.layout.type.bytes / shape.pixels());
  if (end > limits::sequence_frames || numbers.bytes.size() > limits::data_bytes) {
    throw InputError(fmt::format("{}: the data is past the limit of {} frames or {} bytes", origin,
                                 limits::sequence_frames, limits::data_bytes));
  }
  items.push_back({frames(), end - frames(), std::move(label), std::move(origin)});
}

bool is_background(const Node& options) {
  const Node* background = options.find("background");
  return background != nullptr && background->as_switch();
}

Recordings read_recordings(const Node& options, Inputs& inputs, const Encoding& learned) {
  if (!options.is_map()) options.fail("expected {file: PATH}");
  if (!options.find("file"))
    options.allow_keys({"file", "label", "labels", "size", "scale", "events", "background"});
  return while_doing("reading " + options.at("file").as_path(),
                     [&] { return RecordingReader(options, inputs, learned).read(); });
}

}  // namespace tapline
