#include "sim/text/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/text/json_tree.hpp"

namespace tapline {

std::string json_text(std::string_view text) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (std::ranges::all_of(text, is_plain)) return std::string{'"'}.append(text) + '"';
  return dumped(nlohmann::json(text));
}

std::string json_text(std::uint32_t number) { return std::to_string(number); }

std::string json_text(std::uint64_t number) { return std::to_string(number); }

std::string json_number(double number) { return std::isnan(number) ? "null" : fmt::format("{}", number); }

std::string json_text(double number) { return nlohmann::json(number).dump(); }

}  // namespace tapline
