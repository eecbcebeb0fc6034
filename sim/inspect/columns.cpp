#include "sim/inspect/columns.hpp"

#include <algorithm>
#include <string_view>

namespace tapline {
namespace {

constexpr std::size_t terminal_width = 100;
constexpr std::size_t narrowest_wrap = 36;

std::string wrapped(std::string_view text, std::size_t margin) {
  const std::size_t room = std::max(narrowest_wrap + margin, terminal_width) - margin;
  std::string result;
  while (text.size() > room && text.rfind(' ', room) != std::string_view::npos) {
    const std::size_t cut = text.rfind(' ', room);
    result.append(text.substr(0, cut)).append("\n").append(margin, ' ');
    text.remove_prefix(cut + 1);
  }
  return result.append(text);
}

}  // namespace

std::string in_columns(const TextRows& rows, std::size_t indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent, ' ');
    for (std::size_t at = 0; at + 1 < row.size(); ++at)
      line.append(row[at]).append(widths[at] + 2 - row[at].size(), ' ');
    line += wrapped(row.back(), line.size());
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace tapline
