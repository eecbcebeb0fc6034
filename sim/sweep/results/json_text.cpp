#include "sim/sweep/results/json_text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace tapline::sweeps {

std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_number(double value) { return std::isnan(value) ? "null" : fmt::format("{}", value); }

std::string json_position(const std::optional<std::size_t>& position) {
  return position ? std::to_string(*position) : "null";
}

}  // namespace tapline::sweeps
