#include "sim/patterns/file_names.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "modules/core/text.hpp"

namespace tapline {
namespace {

/// A part of a name: one character, or a number, which sorts where the digits do.
using NamePart = std::pair<int, long double>;

bool is_digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

std::size_t end_of_digits(std::string_view text, std::size_t at) {
  while (is_digit_at(text, at)) ++at;
  return at;
}

/// Whether a point between digits marks decimals. It does not in `v1.9, v1.10`, since only a counter would
/// keep that last zero; nor in `2024.9.30`.
bool points_mark_decimals(const std::vector<std::string>& stems) {
  bool counts = false;
  for (const std::string& stem : stems) {
    for (std::size_t point = 1; point < stem.size(); ++point) {
      if (stem[point] != '.' || !is_digit_at(stem, point - 1)) continue;
      const std::size_t end = end_of_digits(stem, point + 1);
      if (end > point + 1 && stem[end] == '.' && is_digit_at(stem, end + 1)) return false;
      if (end <= point + 2) continue;
      if (stem[point + 1] == '0') return true;
      counts = counts || stem[end - 1] == '0';
    }
  }
  return !counts;
}

std::vector<NamePart> parts_of(const std::string& stem, bool decimals) {
  std::vector<NamePart> parts;
  for (std::size_t at = 0, end = 1; at < stem.size(); at = end++) {
    // The dash of `t_-1` is a sign, but that of `frame-1` is not.
    const bool is_sign = stem[at] == '-' && (at == 0 || stem[at - 1] == '_' || stem[at - 1] == '=');
    if (!is_digit_at(stem, is_sign ? at + 1 : at)) {
      parts.emplace_back(std::tolower(static_cast<unsigned char>(stem[at])), 0);
      continue;
    }
    end = end_of_digits(stem, end);
    if (decimals && stem[end] == '.' && is_digit_at(stem, end + 1)) end = end_of_digits(stem, end + 1);
    // Python writes 0.00005 as 5e-05.
    if (stem.compare(end, 3, "e-0") == 0) end = end_of_digits(stem, end + 2);
    parts.emplace_back('0', std::strtold(stem.substr(at, end - at).c_str(), nullptr));
  }
  return parts;
}

}  // namespace

std::string extension_of(const std::string& path) {
  const std::size_t dot = path.find_last_of("./");
  return dot != std::string::npos && path[dot] == '.' ? lower_case(path.substr(dot)) : "";
}

bool has_extension(const std::string& path, std::initializer_list<std::string_view> extensions,
                   bool may_be_packed) {
  const bool is_packed = may_be_packed && extension_of(path) == ".gz";
  return std::ranges::count(extensions, extension_of(is_packed ? stem_of(path) : path)) > 0;
}

void sort_naturally(std::vector<std::string>& paths) {
  std::vector<std::string> stems(paths.size());
  std::ranges::transform(paths, stems.begin(), stem_of);
  const bool decimals = points_mark_decimals(stems);
  std::vector<std::pair<std::vector<NamePart>, std::string>> keyed;
  keyed.reserve(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) keyed.emplace_back(parts_of(stems[i], decimals), paths[i]);
  std::ranges::sort(keyed);
  for (std::size_t i = 0; i < paths.size(); ++i) paths[i] = std::move(keyed[i].second);
}

}  // namespace tapline
