#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "modules/core/text.hpp"
#include "sim/patterns/csv_reader.hpp"
#include "sim/patterns/csv_rows.hpp"
#include "sim/patterns/file_format.hpp"
#include "sim/patterns/recordings.hpp"
#include "sim/patterns/text_files.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

/// One item of a NumPy array of `S`, or of `U`, which is UTF-32. Both are padded with zeros.
std::string numpy_text(std::string bytes, NumberType type, const Location& file) {
  if (type.kind == 'S') return bytes.substr(0, bytes.find('\0'));
  std::u32string letters;
  for (auto letter = bytes.begin(); letter != bytes.end(); letter += 4) {
    if (type.order == std::endian::big) std::reverse(letter, letter + 4);
    letters += static_cast<char32_t>(little_endian({letter, letter + 4}));
  }
  const std::optional<std::string> text = utf8_of(letters.substr(0, letters.find(U'\0')));
  if (!text) throw InputError(file, "a label is not Unicode text");
  return *text;
}

std::vector<std::string> labels_in_array(const Node& path, Inputs& inputs) {
  const std::string name = path.as_path();
  const Location file = Location::in(name);
  const SuppliedArrays* supplied = inputs.supplied_arrays(name);
  const std::string bytes =
      supplied ? supplied->arrays.front().npy_header + std::string{supplied->arrays.front().numbers}
               : inputs.read(name, path.where, limits::data_bytes);
  ByteStream stream = ByteStream::of_bytes(bytes, file);
  const ArrayLayout layout = read_array_header(stream, file, true);
  if (layout.axes.empty() ||
      std::any_of(layout.axes.begin() + 1, layout.axes.end(), [](auto size) { return size != 1; }))
    throw InputError(
        file, "expected an array with one label for each recording; of a one-hot array, save argmax(1)");
  if (layout.axes.front() > limits::sequence_frames)
    throw InputError(file, fmt::format("the labels are past the limit of {}", limits::sequence_frames));
  std::vector<std::string> labels;
  if (layout.type.kind != 'U' && layout.type.kind != 'S') {
    read_numbers(layout, stream, file, [&](const std::vector<double>& values) {
      for (const double value : values) labels.push_back(std::isnan(value) ? "" : fmt::format("{}", value));
    });
  }
  while (labels.size() < layout.axes.front()) {
    const std::string_view item = stream.take(layout.type.bytes);
    if (item.size() < layout.type.bytes) throw InputError(file, "the file is cut short");
    labels.push_back(plain_label(numpy_text(std::string{item}, layout.type, file)));
  }
  return labels;
}

std::vector<std::string> labels_in_text(const std::string& text, std::size_t count, const Location& file) {
  std::vector<std::string> labels;
  for (CsvRows rows(text, ',', file); rows.next();) {
    if (rows.size() > 1 || rows[0].find_first_of(";\t") != std::string_view::npos)
      throw InputError(rows.where(), "expected one label on each line, and no other column");
    labels.push_back(plain_label(rows[0]));
  }
  // One line too many is a heading, unless it is a number or a label that comes again.
  if (labels.size() == count + 1 && !number_from<double>(labels[0]) &&
      std::ranges::count(labels, labels[0]) == 1)
    labels.erase(labels.begin());
  return labels;
}

}  // namespace

std::vector<std::string> read_labels(const Node& path, std::size_t count, Inputs& inputs) {
  const std::string name = path.as_path();
  const Location file = Location::in(name);
  std::vector<std::string> labels =
      format_of(name).holds == FileFormat::Holds::table
          ? labels_in_text(read_text(inputs, name, path.where, limits::data_bytes), count, file)
          : labels_in_array(path, inputs);
  if (labels.size() != count)
    path.fail(fmt::format("{} holds {} labels, but there are {} recordings", name, labels.size(), count));
  if (const auto empty = std::ranges::find(labels, ""); empty != labels.end())
    throw InputError(file, fmt::format("the label of recording {} is missing", empty - labels.begin()));
  return labels;
}

}  // namespace tapline
