#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "modules/core/limits.hpp"
#include "modules/core/out_of_memory.hpp"
#include "sim/patterns/csv_reader.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/png_reader.hpp"
#include "sim/patterns/shapes.hpp"
#include "sim/patterns/source.hpp"
#include "sim/patterns/text_files.hpp"
#include "sim/text/lists.hpp"
#include "topologies/config/text.hpp"

namespace tapline {
namespace {

constexpr std::uint64_t most_picture_bytes = 64U << 20U;

FrameOptions frame_options(const Node& options, std::optional<Scale> kept) {
  FrameOptions result{.scales = {.kept = kept}};
  if (const Node* size = options.find("size")) result.size = shape_in(*size);
  if (const Node* scale = options.find("scale")) {
    const auto bound = [&](std::size_t i) {
      return scale->children[i].as_real(-largest_value, largest_value);
    };
    if (!scale->is_list() || scale->children.size() != 2 || bound(0) >= bound(1)) {
      scale->fail("expected [low, high], the values that become 0 and 255");
    }
    result.scales.stated = {bound(0), bound(1)};
  }
  return result;
}

bool names_a_table(const std::string& path) {
  const std::string extension = extension_of(extension_of(path) == ".gz" ? stem_of(path) : path);
  return extension == ".csv" || extension == ".tsv" || extension == ".txt";
}

class FileSource final : public PatternSource {
 public:
  FileSource(const Node& options, std::optional<Scale> kept, FrameStores& stores, Inputs& inputs,
             NameTable& names)
      : path_(options.at("file").as_path()),
        named_at_(options.at("file").where),
        file_(Location::in(path_)),
        options_(frame_options(options, kept)),
        stores_(stores),
        names_(names) {
    std::error_code unreadable;  // Reading it will say why.
    const bool is_folder = std::filesystem::is_directory(path_, unreadable);
    if (!is_folder && names_a_table(path_)) {
      options.allow_keys({"file", "size", "scale", "separator", "decimal", "header", "columns"});
      read_table(csv_options(options), inputs);
      return;
    }
    options.allow_keys({"file", "size", "scale"});
    if (is_folder || extension_of(path_) == ".png") {
      read_pictures(is_folder ? list_pictures() : std::vector{path_}, inputs);
    } else {
      read_array(inputs);
    }
  }

  Shape shape() const override { return shape_; }
  Naming naming() const override { return Naming::listed; }

  FrameId make(std::string_view name, const Location& where) override {
    throw InputError(where, fmt::format("no pattern is named {}: those of {} are named '{}' to '{}'",
                                        in_quotes(name), path_, names_[0].first, names_[count_ - 1].first));
  }

  std::string name_at(std::uint64_t number, const Location& where) override {
    if (number < count_) return names_[number].first;
    throw InputError(where, fmt::format("there is no pattern number {}: those of {} are numbered 0..{}",
                                        number, path_, count_ - 1));
  }

  std::vector<std::string> warnings() const override { return warnings_; }
  std::optional<Scale> scale() const override { return scale_; }
  std::uint64_t clipped() const override { return clipped_; }

 private:
  void read_array(Inputs& inputs) {
    if (std::error_code unreadable; std::filesystem::is_regular_file(path_, unreadable)) {
      inputs.note(path_, named_at_, limits::data_bytes);
      add_array(ByteStream::of_file(path_));
    } else {
      // Scaling takes a pass of its own, and a pipe gives only one.
      add_array(ByteStream::of_bytes(inputs.read(path_, named_at_, limits::data_bytes), file_));
    }
  }

  void add_array(ByteStream stream) {
    const ArrayLayout layout = read_array_header(stream, file_);
    names_.add_numbered(make_frames(layout, stream));
  }

  void read_table(CsvOptions options, Inputs& inputs) {
    if (options_.size) options.pixels = options_.size->pixels();
    const Table table =
        read_csv(read_characters(inputs, path_, named_at_, limits::data_bytes), options, file_);
    std::vector<std::string> left_out;
    left_out.reserve(table.left_out.size());
    for (const std::size_t column : table.left_out) left_out.push_back(std::to_string(column + 1));
    if (!left_out.empty()) {
      warnings_.push_back(
          fmt::format("{}: these columns hold times, labels or row numbers, and are left out of the "
                      "frames: {}; set 'columns' to choose",
                      path_, abridged(left_out)));
    }
    options_.place_of = [&](std::uint64_t position) {
      return fmt::format("{}:{}: column {}", path_, table.lines[position / table.columns.size()],
                         table.columns[position % table.columns.size()] + 1);
    };
    names_.add_numbered(make_frames(table.array.layout, ByteStream(table.array.bytes)));
  }

  std::vector<std::string> list_pictures() {
    std::vector<std::string> paths;
    std::vector<std::string> others;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(path_, error)) {
      const std::string name = entry.path().filename();
      if (name.starts_with('.')) continue;
      if (extension_of(name) == ".png") {
        paths.push_back(entry.path());
      } else {
        others.push_back(utf8::replace_invalid(name));
      }
    }
    if (error) throw InputError(named_at_, fmt::format("cannot read {}: {}", path_, error.message()));
    if (paths.empty()) throw InputError(named_at_, fmt::format("the folder {} holds no .png files", path_));
    sort_naturally(paths);
    std::ranges::sort(others);
    if (!others.empty())
      warnings_.push_back(fmt::format("{}: only .png files are read, not {}", path_, abridged(others)));
    return paths;
  }

  void read_pictures(const std::vector<std::string>& paths, Inputs& inputs) {
    PictureStack pictures(paths.size());
    for (const std::string& path : paths)
      pictures.add(inputs.read(path, named_at_, most_picture_bytes), Location::in(path));
    const ArrayLayout& layout = pictures.array().layout;
    options_.scales.implied = pictures.scale();
    options_.place_of = [&, width = layout.axes[2], height = layout.axes[1]](std::uint64_t position) {
      return fmt::format("{}: the pixel at ({}, {})", paths[position / width / height], position % width,
                         position / width % height);
    };
    const Sequence frames = make_frames(layout, ByteStream(pictures.array().bytes));
    if (frames.size() != paths.size())
      throw InputError(file_, "'size' must have as many pixels as a picture");
    for (std::size_t i = 0; i < frames.size(); ++i) {
      const std::string name = composed(utf8::replace_invalid(stem_of(paths[i])));
      if (names_.find(name) != no_frame)
        throw InputError(file_, fmt::format("two pictures are named '{}'", name));
      names_.add(name, frames[i]);
    }
  }

  Sequence make_frames(const ArrayLayout& layout, const ByteStream& numbers) {
    // `place_of` refers to the caller's variables, so it is not kept.
    ArrayFrames array = intern_array(layout, numbers, std::exchange(options_, {}), stores_, file_);
    shape_ = array.shape;
    count_ = array.frames.size();
    scale_ = array.scale;
    clipped_ = array.clipped;
    std::ranges::move(array.warnings, std::back_inserter(warnings_));
    return std::move(array.frames);
  }

  std::string path_;
  Location named_at_;
  Location file_;
  FrameOptions options_;
  FrameStores& stores_;
  NameTable& names_;
  Shape shape_;
  std::size_t count_ = 0;
  Scale scale_;
  std::uint64_t clipped_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace

std::unique_ptr<PatternSource> file_source(const Node& options, std::optional<Scale> kept,
                                           FrameStores& stores, Inputs& inputs, NameTable& names) {
  return while_doing("reading " + options.at("file").as_path(),
                     [&] { return std::make_unique<FileSource>(options, kept, stores, inputs, names); });
}

}  // namespace tapline
