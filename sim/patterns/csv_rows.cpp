#include "sim/patterns/csv_rows.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "modules/core/heartbeat.hpp"

namespace tapline {
namespace {

/// Some loggers end each row of commas with a semicolon. `1,5;` is left alone, as it may be one number.
std::string_view without_terminator(std::string_view line) {
  const std::size_t last = line.find_last_not_of(' ');
  if (last == std::string_view::npos || line[last] != ';' || line.find(';') != last) return line;
  const bool may_be_one_number =
      line.find('.') == std::string_view::npos && std::ranges::count(line, ',') == 1;
  return may_be_one_number ? line : line.substr(0, last);
}

}  // namespace

CsvRows::CsvRows(std::string_view text, char separator, Location file)
    : rest_(text), separator_(separator), file_(std::move(file)), parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), CSV_REPALL_NL);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(separator));
  csv_set_blk_size(parser_.get(), 1U << 16U);
}

CsvRows::~CsvRows() { csv_free(parser_.get()); }

bool CsvRows::next() {
  cells_.clear();
  ends_.clear();
  follows_gap_ = false;
  while (ends_.empty() && !rest_.empty()) {
    if (rest_.starts_with("# ")) {
      if (lines_ % 256 == 0) heartbeat();
      take_line();
      continue;
    }
    const bool is_one_empty_cell = rest_ == "\"\"" || rest_.starts_with("\"\"\n");
    read_row();
    if (is_one_empty_cell && size() == 1) break;
    while (!ends_.empty() && (*this)[size() - 1].empty()) ends_.pop_back();
    follows_gap_ = follows_gap_ || ends_.empty();
  }
  return !ends_.empty();
}

void CsvRows::read_row() {
  first_line_ = lines_ + 1;
  if (first_line_ % 256 == 0) heartbeat();
  for (row_ended_ = false; !row_ended_;) {
    if (rest_.empty()) throw InputError(where(), "a quote is opened and never closed");
    std::string_view line = take_line();
    if (separator_ == ',') line = without_terminator(line);
    feed(line);
    feed("\n");
  }
  if (size() > most_csv_columns) {
    throw InputError(where(), fmt::format("this row is past the limit of {} pixels", limits::frame_pixels));
  }
}

std::string_view CsvRows::take_line() {
  const std::string_view line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
  ++lines_;
  return line;
}

void CsvRows::feed(std::string_view text) {
  const auto on_cell = [](void* cell, std::size_t length, void* self) {
    auto& rows = *static_cast<CsvRows*>(self);
    if (rows.size() > most_csv_columns || (length == 0 && rows.separator_ == ' ')) return;
    if (length > 0) rows.cells_.append(static_cast<const char*>(cell), length);
    rows.ends_.push_back(rows.cells_.size());
  };
  const auto on_row = [](int /*terminator*/, void* self) { static_cast<CsvRows*>(self)->row_ended_ = true; };
  if (csv_parse(parser_.get(), text.data(), text.size(), on_cell, on_row, this) != text.size())
    throw std::bad_alloc();
}

}  // namespace tapline
