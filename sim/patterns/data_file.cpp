#include "sim/patterns/data_file.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "sim/patterns/array_channels.hpp"
#include "sim/patterns/csv_reader.hpp"
#include "sim/patterns/ffmpeg.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/headings.hpp"
#include "sim/patterns/media.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/png_reader.hpp"
#include "sim/patterns/shapes.hpp"
#include "sim/patterns/sound_stream.hpp"
#include "sim/patterns/text_files.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

constexpr std::uint64_t most_picture_bytes = 64U << 20U;

class DataFileReader {
 public:
  DataFileReader(const std::string& path, const Node& options, Inputs& inputs, const Precedent& precedent)
      : path_(path),
        options_(options),
        named_at_(options.at("file").where),
        where_(Location::in(path)),
        inputs_(inputs),
        precedent_(precedent) {
    if (const Node* size = options.find("size")) file_.frames.size = shape_in(*size);
  }

  DataFile read() {
    switch (kind_of_file(path_)) {
      case FileKind::array:
        read_array();
        break;
      case FileKind::table:
        read_table();
        break;
      case FileKind::pictures:
        read_pictures(is_folder(path_) ? list_pictures() : std::vector{path_});
        break;
      case FileKind::sound:
        precedent_.encoding.stream ? measure_sound() : read_sound();
        break;
      case FileKind::video:
        read_video();
        break;
      case FileKind::series:
        throw InputError(named_at_,
                         fmt::format("{} holds many recordings; name it by itself under `data`", path_));
    }
    return std::move(file_);
  }

 private:
  void read_array() {
    if (std::error_code unreadable; std::filesystem::is_regular_file(path_, unreadable)) {
      inputs_.note(path_, named_at_, limits::data_bytes);
      file_.numbers = ByteStream::of_file(path_);
    } else {
      // Scaling reads the numbers twice, and a pipe can be read only once.
      file_.bytes = std::make_shared<const std::string>(inputs_.read(path_, named_at_, limits::data_bytes));
      file_.numbers = ByteStream::of_bytes(*file_.bytes, where_);
    }
    file_.layout = read_array_header(file_.numbers, where_);
  }

  void read_sound() {
    file_.hold(mel_spectrogram(inputs_.read(path_, named_at_, limits::data_bytes), sound_settings(), where_));
    file_.frames.scales.implied = Scale{-mel_decibels, 0};
  }

  void measure_sound() {
    if (const Node* scale = options_.find("scale"))
      scale->fail("a stream of sound adapts to its loudness; remove this");
    inputs_.note(path_, named_at_, limits::data_bytes);
    const SoundFileFrames sound(path_, sound_settings());
    if (sound.frames() == 0) throw InputError(where_, "the sound is shorter than one frame of 20 ms");
    file_.layout.axes = {sound.frames(), sound.shape().pixels()};
    file_.frames.scales.implied = Scale{};
    file_.is_unread_sound = true;
  }

  /// Only `trim` may differ from what was learned, since it does not change what a pixel means.
  const MelOptions& sound_settings() {
    const Encoding& before = precedent_.encoding;
    MelOptions& own = file_.sound.emplace(mel_options(options_, before.stream ? stream_mel : MelOptions{}));
    const std::optional<MelOptions>& learned = before.sound;
    if (!learned && before.legacy > 0) {
      own.version = 1;
      if (!options_.find("top_frequency")) {
        file_.warnings.push_back(
            fmt::format("the memory is too old to hold its 'top_frequency', so {} is assumed; state the one "
                        "that it learned with, and save it again",
                        own.top_frequency));
      }
      if (!options_.find("bands") && before.pixels <= 256) own.bands = before.pixels;
    }
    if (!learned) return own;
    own.version = learned->version;
    const auto inherit = [&](const char* key, auto& value, auto inherited) {
      if (const Node* stated = options_.find(key); stated && value != inherited) {
        stated->fail(
            fmt::format("the learned sounds have {}; remove this, and it is inherited from them", inherited));
      }
      value = inherited;
    };
    inherit("bands", own.bands, learned->bands);
    inherit("top_frequency", own.top_frequency, learned->top_frequency);
    if (!options_.find("trim")) own.trim = learned->trim;
    return own;
  }

  void read_table() {
    CsvOptions options = csv_options(options_);
    if (label_from_name(options_)) options.label.reset();
    if (file_.frames.size) options.pixels = file_.frames.size->pixels();
    options.learned_pixels = precedent_.encoding.pixels;
    if (!are_numbers(precedent_.encoding.channels)) options.learned_channels = precedent_.encoding.channels;
    options.has_label_for_each_row = has_label_for_each_row(options_, true);
    options.caller_seeks_clocks = precedent_.seeks_clocks;
    options.follows_old_memory = precedent_.encoding.legacy > 0;
    options.follows_same_item = precedent_.is_same_item;
    CsvTable table =
        read_csv(read_characters(inputs_, path_, named_at_, limits::data_bytes), options, where_);
    std::vector<std::string> left_out;
    left_out.reserve(table.left_out.size());
    for (const std::size_t column : table.left_out) left_out.push_back(std::to_string(column + 1));
    if (!left_out.empty()) {
      file_.warnings.push_back(
          fmt::format("{}: these columns hold times, labels or row numbers, and are left out of the "
                      "frames: {}; set 'columns' to choose",
                      path_, abridged(left_out)));
    }
    for (const std::string& warning : table.warnings) file_.warnings.push_back(path_ + ": " + warning);
    if (!table.rows.are_recordings && !are_numbers(table.headings) &&
        options.pixels.value_or(table.columns.size()) == table.columns.size())
      file_.channels = channel_names(table.headings);
    file_.rows = std::make_shared<const TableRows>(std::move(table.rows));
    file_.frames.place_of = [path = path_, rows = file_.rows,
                             columns = std::move(table.columns)](std::uint64_t position) {
      return fmt::format("{}:{}: column {}", path, rows->lines[position / columns.size()],
                         columns[position % columns.size()] + 1);
    };
    file_.hold(std::move(table.array));
  }

  std::vector<std::string> list_pictures() {
    std::vector<std::string> paths;
    std::vector<std::string> others;
    for (const std::string& path : list_folder(path_, named_at_)) {
      if (extension_of(path) == ".png") {
        paths.push_back(path);
      } else {
        others.push_back(utf8::replace_invalid(std::filesystem::path(path).filename().string()));
      }
    }
    if (paths.empty()) throw InputError(named_at_, fmt::format("the folder {} holds no .png files", path_));
    // Sorted again, since the other names may have changed whether a dot counts as a decimal point.
    if (!others.empty()) sort_naturally(paths);
    std::ranges::sort(others);
    if (!others.empty())
      file_.warnings.push_back(fmt::format("{}: only .png files are read, not {}", path_, abridged(others)));
    return paths;
  }

  void read_pictures(const std::vector<std::string>& paths) {
    PictureStack pictures(paths.size(), precedent_.other_pictures);
    for (const std::string& path : paths)
      pictures.add(inputs_.read(path, named_at_, most_picture_bytes), Location::in(path));
    file_.frames.scales.implied = pictures.scale();
    file_.hold(pictures.take());
    const Shape shape{file_.layout.axes[2], file_.layout.axes[1]};
    if (file_.frames.size && file_.frames.size->pixels() != shape.pixels())
      throw InputError(where_, "'size' must have as many pixels as a picture");
    file_.frames.place_of = [=](std::uint64_t position) {
      return fmt::format("{}: the pixel at ({}, {})", paths[position / shape.pixels()],
                         position % shape.width, position / shape.width % shape.height);
    };
    file_.pictures = paths;
    file_.frames.are_pictures = true;
  }

  void read_video() {
    if (!file_.frames.size)
      throw InputError(named_at_,
                       "a video needs the `size` to which its frames shrink, such as `size: 64x48`");
    inputs_.note(path_, named_at_, limits::data_bytes);
    file_.hold(video_frames(path_, *file_.frames.size));
    file_.frames.scales.implied = Scale{};
  }

  const std::string& path_;
  const Node& options_;
  Location named_at_;
  Location where_;
  Inputs& inputs_;
  const Precedent& precedent_;
  DataFile file_;
};

DecodedArray decoded(const DataFile& file, const Location& where) {
  DecodedArray array;
  read_numbers(file.layout, file.numbers, where,
               [&](const std::vector<double>& values) { append_numbers(array, values); });
  array.layout.axes = file.layout.axes;
  return array;
}

Scale scale_in(const Node& pair) {
  const auto bound = [&](std::size_t i) { return pair.children[i].as_real(-largest_value, largest_value); };
  if (!pair.is_list() || pair.children.size() != 2 || bound(0) >= bound(1))
    pair.fail("expected [low, high], the values that become 0 and 255");
  return {bound(0), bound(1)};
}

}  // namespace

void DataFile::hold(DecodedArray array) {
  layout = std::move(array.layout);
  bytes = std::make_shared<const std::string>(std::move(array.bytes));
  numbers = ByteStream(*bytes);
}

bool is_folder(const std::string& path) {
  std::error_code unreadable;  // Reading it will say why.
  return std::filesystem::is_directory(path, unreadable);
}

FileKind kind_of_file(const std::string& path) {
  const auto is_any = [](const std::string& extension, std::initializer_list<std::string_view> known) {
    return std::ranges::find(known, extension) != known.end();
  };
  const std::string last = extension_of(path);
  const std::string unpacked = last == ".gz" ? extension_of(stem_of(path)) : last;
  if (last == ".png" || is_folder(path)) return FileKind::pictures;
  if (is_any(unpacked, {".csv", ".tsv", ".txt"})) return FileKind::table;
  if (unpacked == ".ts") return FileKind::series;
  if (is_any(last, {".wav", ".flac", ".ogg", ".opus", ".oga", ".mp3", ".m4a", ".aac", ".mka", ".weba", ".aif",
                    ".aiff", ".au"}))
    return FileKind::sound;
  if (is_any(last, {".gif", ".avi", ".mp4", ".m4v", ".mkv", ".mov", ".webm", ".mpg", ".mpeg", ".ogv", ".wmv",
                    ".y4m"}))
    return holds_only_sound(path) ? FileKind::sound : FileKind::video;
  return FileKind::array;
}

std::vector<std::string> keys_for(FileKind kind) {
  if (kind == FileKind::table)
    return {"file", "size", "scale", "separator", "decimal", "header", "columns", "newest_first"};
  if (kind == FileKind::sound) return {"file", "scale", "bands", "top_frequency", "trim"};
  if (kind == FileKind::series) return {"file", "scale"};
  return {"file", "size", "scale"};
}

DataFile read_data_file(const std::string& path, const Node& options, Inputs& inputs,
                        const Precedent& precedent) {
  const SuppliedArrays* supplied = inputs.supplied_arrays(path);
  if (supplied == nullptr) return DataFileReader(path, options, inputs, precedent).read();
  if (supplied->is_list) options.fail("a list of recordings can stand only under `data`");
  return read_supplied_array(supplied->arrays.front(), path, options);
}

DataFile read_supplied_array(const SuppliedArrays::Array& array, const std::string& name,
                             const Node& options) {
  ByteStream header(array.npy_header);
  DataFile file{.layout = read_array_header(header, Location::in(name)),
                .numbers = ByteStream(array.numbers)};
  if (const Node* size = options.find("size")) file.frames.size = shape_in(*size);
  return file;
}

void follow_headings(DataFile& file, const Encoding& learned, const Location& where) {
  if (file.layout.headings.empty() || file.frames.size) return;
  DecodedArray array = decoded(file, where);
  array.layout.headings = file.layout.headings;
  if (std::string warning = choose_channels(array, learned, where); !warning.empty())
    file.warnings.push_back(std::move(warning));
  file.channels = array.layout.headings;
  file.hold(std::move(array));
}

void keep_steps(DataFile& file, const Location& where) {
  const std::vector<std::string>& headings = file.layout.headings;
  const std::vector<std::size_t> others = beside_numbered_run(headings);
  if (others.empty() || (file.frames.size && file.frames.size->pixels() == headings.size())) return;
  std::vector<std::size_t> kept;
  std::vector<std::string> left_out;
  for (std::size_t column = 0; column < headings.size(); ++column)
    std::ranges::binary_search(others, column) ? left_out.push_back(headings[column])
                                               : kept.push_back(column);
  file.warnings.push_back(
      fmt::format("{}: these columns are not numbered as the steps are, and are left out: {}", where.text(),
                  abridged(left_out)));
  DecodedArray array = decoded(file, where);
  keep_columns(array, headings.size(), kept);
  array.layout.axes.back() = kept.size();
  file.hold(std::move(array));
}

std::vector<std::string> list_folder(const std::string& folder, const Location& named_at) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    std::error_code unreadable;  // Reading it will say why.
    // A zip archive from a Mac unpacks with that folder. Reading a pipe or a device might never end.
    if (!name.starts_with('.') && name != "__MACOSX" && !entry.is_other(unreadable))
      paths.push_back(entry.path());
  }
  if (error) throw InputError(named_at, fmt::format("cannot read {}: {}", folder, error.message()));
  sort_naturally(paths);
  return paths;
}

Scales stated_scales(const Node& scale, std::size_t pixels) {
  if (!scale.is_list() || scale.children.empty() || !scale.children.front().is_list())
    return {scale_in(scale)};
  if (scale.children.size() != pixels)
    scale.fail(fmt::format("expected [low, high], or one such pair for each of the {} channels", pixels));
  Scales scales(pixels);
  std::ranges::transform(scale.children, scales.begin(), scale_in);
  return scales;
}

bool has_label_for_each_row(const Node& options, bool is_table) {
  const Node* labels = options.find("labels");
  const bool is_cut_up =
      is_table && (options.find("rows") != nullptr || options.find("blank_lines") != nullptr);
  return labels != nullptr && !labels->is_null() && !is_cut_up && !is_folder(options.at("file").as_path());
}

bool label_from_name(const Node& options) {
  const Node* label = options.find("label");
  return label != nullptr &&
         (lower_case(label->text) == "file_name" || lower_case(label->text) == "file_prefix") &&
         is_folder(options.at("file").as_path());
}

}  // namespace tapline
