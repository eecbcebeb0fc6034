#include "sim/patterns/file_names.hpp"

#include <algorithm>
#include <cctype>
#include <tuple>

#include "topologies/config/text.hpp"

namespace tapline {
namespace {

/// Removes one character, or a run of digits, and gives the key that it sorts by.
std::tuple<int, std::size_t, std::string_view> take_sort_key(std::string_view& name) {
  std::string_view digits = name.substr(0, name.find_first_not_of("0123456789"));
  const int first = digits.empty() ? std::tolower(static_cast<unsigned char>(name.front())) : '0';
  name.remove_prefix(std::max<std::size_t>(digits.size(), 1));
  while (digits.starts_with('0')) digits.remove_prefix(1);
  return {first, digits.size(), digits};
}

}  // namespace

std::string extension_of(const std::string& path) {
  const std::size_t dot = path.find_last_of("./");
  return dot != std::string::npos && path[dot] == '.' ? lower_case(path.substr(dot)) : "";
}

bool naturally_before(std::string_view a, std::string_view b) {
  std::string_view rest_a = a;
  std::string_view rest_b = b;
  while (!rest_a.empty() && !rest_b.empty()) {
    const auto key_a = take_sort_key(rest_a);
    const auto key_b = take_sort_key(rest_b);
    if (key_a != key_b) return key_a < key_b;
  }
  return rest_a.empty() && rest_b.empty() ? a < b : rest_a.empty();
}

}  // namespace tapline
