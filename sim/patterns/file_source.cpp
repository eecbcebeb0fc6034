#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <filesystem>

#include "modules/core/limits.hpp"
#include "sim/patterns/csv_reader.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/png_reader.hpp"
#include "sim/patterns/shapes.hpp"
#include "sim/patterns/source.hpp"
#include "sim/text/lists.hpp"
#include "topologies/config/text.hpp"

namespace tapline {
namespace {

constexpr std::uint64_t most_picture_bytes = 64U << 20U;

FrameOptions frame_options(const Node& options) {
  FrameOptions result;
  if (const Node* size = options.find("size")) result.size = shape_in(*size);
  if (const Node* scale = options.find("scale")) {
    const auto bound = [&](std::size_t i) {
      return scale->children[i].as_real(-largest_value, largest_value);
    };
    if (!scale->is_list() || scale->children.size() != 2 || bound(0) >= bound(1)) {
      scale->fail("expected [low, high], the values that become 0 and 255");
    }
    result.scale = {bound(0), bound(1)};
  }
  return result;
}

class FileSource final : public PatternSource {
 public:
  FileSource(const Node& options, FrameStores& stores, Inputs& inputs, NameTable& names)
      : path_(options.at("file").as_path()),
        named_at_(options.at("file").where),
        file_(Location::in(path_)),
        options_(frame_options(options)),
        stores_(stores),
        names_(names) {
    const std::string extension = extension_of(path_);
    std::error_code unreadable;  // Reading it will say why.
    const bool is_folder = std::filesystem::is_directory(path_, unreadable);
    if (!is_folder && (extension == ".csv" || extension == ".tsv" || extension == ".txt")) {
      options.allow_keys({"file", "size", "scale", "separator", "decimal", "header", "columns"});
      read_table(csv_options(options), inputs);
      return;
    }
    options.allow_keys({"file", "size", "scale"});
    if (is_folder || extension == ".png") {
      read_pictures(is_folder ? list_pictures() : std::vector{path_}, inputs);
    } else {
      read_array(inputs);
    }
  }

  Shape shape() const override { return shape_; }
  Naming naming() const override { return Naming::listed; }

  FrameId make(std::string_view name, const Location& where) override {
    throw InputError(
        where, fmt::format("no pattern is named {}: those of {} are named '{}' to '{}'", in_quotes(name),
                           path_, names_.entries().front().first, names_.entries()[count_ - 1].first));
  }

  std::string name_at(std::uint64_t number, const Location& where) override {
    if (number < count_) return names_.entries()[number].first;
    throw InputError(where, fmt::format("there is no pattern number {}: those of {} are numbered 0..{}",
                                        number, path_, count_ - 1));
  }

  std::vector<std::string> warnings() const override { return warnings_; }
  std::optional<Patterns::Scaling> scaling() const override { return scaling_; }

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
    add_frames(layout, stream, {});
  }

  void read_table(const CsvOptions& options, Inputs& inputs) {
    const DecodedArray table =
        read_csv(inputs.read_decoded(path_, named_at_, limits::data_bytes), options, file_);
    warnings_ = table.warnings;
    add_frames(table.layout, ByteStream(table.bytes), {});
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
    std::ranges::sort(paths, naturally_before,
                      [](std::string_view path) { return path.substr(0, path.size() - 4); });
    std::ranges::sort(others);
    if (!others.empty())
      warnings_.push_back(fmt::format("{}: only .png files are read, not {}", path_, abridged(others)));
    return paths;
  }

  void read_pictures(const std::vector<std::string>& paths, Inputs& inputs) {
    PictureStack pictures(paths.size());
    std::vector<std::string> stems;
    for (const std::string& path : paths) {
      stems.push_back(utf8::replace_invalid(stem_of(path)));
      pictures.add(inputs.read(path, named_at_, most_picture_bytes), Location::in(path));
    }
    if (!options_.scale) options_.scale = pictures.scale();
    add_frames(pictures.array().layout, ByteStream(pictures.array().bytes), stems);
  }

  /// Without `stems`, frames are named by number.
  void add_frames(const ArrayLayout& layout, const ByteStream& numbers,
                  const std::vector<std::string>& stems) {
    const ArrayFrames array = intern_array(layout, numbers, options_, stores_, file_);
    shape_ = array.shape;
    scaling_ = array.scaling;
    for (const FrameId frame : array.frames) {
      const std::string name = stems.empty() ? std::to_string(count_) : stems[count_];
      if (names_.find(name) != no_frame)
        throw InputError(file_, fmt::format("two pictures are named '{}'", name));
      names_.add(name, frame);
      ++count_;
    }
  }

  std::string path_;
  Location named_at_;
  Location file_;
  FrameOptions options_;
  FrameStores& stores_;
  NameTable& names_;
  Shape shape_;
  std::size_t count_ = 0;
  std::optional<Patterns::Scaling> scaling_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::unique_ptr<PatternSource> file_source(const Node& options, FrameStores& stores, Inputs& inputs,
                                           NameTable& names) {
  return std::make_unique<FileSource>(options, stores, inputs, names);
}

}  // namespace tapline
