#include <fmt/format.h>

#include <memory>
#include <utility>

#include "modules/core/limits.hpp"
#include "sim/patterns/csv_reader.hpp"
#include "sim/patterns/file_format.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/headings.hpp"
#include "sim/patterns/text_files.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

void read_table(const FileRequest& request, DataFile& file) {
  CsvOptions options = csv_options(request.options);
  if (label_from_name(request.options)) options.label.reset();
  if (file.frames.size) options.pixels = file.frames.size->pixels();
  options.learned_pixels = request.precedent.encoding.pixels;
  if (!are_numbers(request.precedent.encoding.channels))
    options.learned_channels = request.precedent.encoding.channels;
  options.has_label_for_each_row = has_label_for_each_row(request.options, true);
  options.caller_seeks_clocks = request.precedent.seeks_clocks;
  options.follows_old_memory = request.precedent.encoding.legacy > 0;
  options.follows_same_item = request.precedent.is_same_item;
  CsvTable table =
      read_csv(read_characters(request.inputs, request.path, request.named_at(), limits::data_bytes), options,
               request.where());
  std::vector<std::string> left_out;
  left_out.reserve(table.left_out.size());
  for (const std::size_t column : table.left_out) left_out.push_back(std::to_string(column + 1));
  if (!left_out.empty()) {
    file.warnings.push_back(
        fmt::format("{}: these columns hold times, labels or row numbers, and are left out of the "
                    "frames: {}; set 'columns' to choose",
                    request.path, abridged(left_out)));
  }
  for (const std::string& warning : table.warnings) file.warnings.push_back(request.path + ": " + warning);
  if (!table.rows.are_recordings && !are_numbers(table.headings) &&
      options.pixels.value_or(table.columns.size()) == table.columns.size())
    file.channels = channel_names(table.headings);
  file.rows = std::make_shared<const TableRows>(std::move(table.rows));
  file.frames.place_of = [path = request.path, rows = file.rows,
                          columns = std::move(table.columns)](std::uint64_t position) {
    return fmt::format("{}:{}: column {}", path, rows->lines[position / columns.size()],
                       columns[position % columns.size()] + 1);
  };
  file.hold(std::move(table.array));
}

}  // namespace

FileFormat table_format() {
  return {
      .holds = FileFormat::Holds::table,
      .claims = [](const std::string& path) { return has_extension(path, {".csv", ".tsv", ".txt"}, true); },
      .keys = {"file", "size", "scale", "separator", "decimal", "header", "columns", "newest_first"},
      .data_keys = {"label", "rows", "blank_lines"},
      .read = read_table};
}

}  // namespace tapline
