#include "sim/text/columns.hpp"

#include <algorithm>
#include <string_view>

#include "sim/text/printable.hpp"

namespace tapline {
namespace {

constexpr std::size_t between_columns = 2;

std::vector<std::size_t> column_widths(const TextRows& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], width_of(row[at]));
  }
  return widths;
}

}  // namespace

std::string aligned(const TextRows& rows, std::size_t indent, std::size_t first_number) {
  const std::vector<std::size_t> widths = column_widths(rows);
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent, ' ');
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::size_t spare = widths[at] - width_of(row[at]);
      const std::size_t before = at >= first_number ? spare : 0;
      line.append(before, ' ').append(row[at]).append(spare - before + between_columns, ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::size_t aligned_width(const TextRows& rows, std::size_t indent) {
  std::size_t width = indent;
  for (const std::size_t column : column_widths(rows)) width += column + between_columns;
  return width - between_columns;
}

std::string in_columns(const TextRows& rows, std::size_t indent) {
  constexpr std::size_t terminal_width = 100;
  constexpr std::size_t narrowest_wrap = 36;
  TextRows heads = rows;
  for (auto& row : heads) row.back().clear();
  const std::size_t margin = aligned_width(heads, indent);
  const std::size_t room = std::max(narrowest_wrap + margin, terminal_width) - margin;

  TextRows lines;
  for (const auto& row : rows) {
    lines.push_back(row);
    std::string_view rest = row.back();
    while (rest.size() > room && rest.rfind(' ', room) != std::string_view::npos) {
      lines.back().back() = rest.substr(0, rest.rfind(' ', room));
      rest.remove_prefix(lines.back().back().size() + 1);
      lines.emplace_back(row.size());
    }
    lines.back().back() = rest;
  }
  return aligned(lines, indent);
}

}  // namespace tapline
