#include "sim/output/scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace tapline {

std::string_view score_on(const Netlist& netlist, std::size_t net) {
  const std::optional<std::size_t> driver = netlist.nets[net].driver.module;
  return driver ? std::string_view{netlist.modules[*driver].kind->score} : std::string_view{};
}

std::string score_words(std::string_view score, const Token& answer, std::int32_t full_score) {
  if (score.empty() || answer.best == no_score) return "";
  const auto shown = [=](std::int32_t value) {
    return full_score > 0 ? fmt::format("{:.3f}", static_cast<double>(value) / full_score)
                          : std::to_string(value);
  };
  const std::string best = fmt::format("{} {}", full_score > 0 ? "score" : score, shown(answer.best));
  return answer.runner_up == no_score ? best : fmt::format("{}, runner-up {}", best, shown(answer.runner_up));
}

void add_scores(JsonWriter& json, std::string_view score, const Token& answer, std::int32_t full_score) {
  const auto add = [&](std::string_view key, std::int32_t value) {
    json.key(key);
    value == no_score ? json.null() : json.shortest(static_cast<double>(value) / std::max(full_score, 1));
  };
  json.add_or_null("score", score);
  add("best", answer.best);
  add("runner_up", answer.runner_up);
}

}  // namespace tapline
