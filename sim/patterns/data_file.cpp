#include "sim/patterns/data_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "modules/core/text.hpp"
#include "sim/patterns/array_channels.hpp"
#include "sim/patterns/file_format.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/headings.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/shapes.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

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

DataFile read_data_file(const std::string& path, const Node& options, Inputs& inputs,
                        const Precedent& precedent) {
  if (const SuppliedArrays* supplied = inputs.supplied_arrays(path)) {
    if (supplied->is_list) options.fail("a list of recordings can stand only under `data`");
    return read_supplied_array(supplied->arrays.front(), path, options);
  }
  const FileRequest request{path, options, inputs, precedent};
  DataFile file;
  if (const Node* size = options.find("size")) file.frames.size = shape_in(*size);
  const FileFormat& format = format_of(path);
  if (format.read == nullptr)
    throw InputError(request.named_at(),
                     fmt::format("{} holds many recordings; name it by itself under `data`", path));
  format.read(request, file);
  return file;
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
