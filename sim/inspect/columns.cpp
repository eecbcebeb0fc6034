#include "sim/inspect/columns.hpp"

#include <algorithm>
#include <string_view>

#include "sim/output/printable.hpp"

namespace tapline {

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
