#include "sim/output/scores.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <optional>

namespace tapline {

std::string_view score_on(const Netlist& netlist, std::size_t net) {
  const std::optional<std::size_t> driver = netlist.nets[net].driver.module;
  return driver ? std::string_view{netlist.modules[*driver].kind->score} : std::string_view{};
}

std::string score_words(std::string_view score, const Token& answer) {
  if (score.empty() || answer.best == no_score) return "";
  const std::string best = fmt::format("{} {}", score, answer.best);
  return answer.runner_up == no_score ? best : fmt::format("{}, runner-up {}", best, answer.runner_up);
}

void add_scores(JsonWriter& json, std::string_view score, const Token& answer) {
  const auto given = [](std::int32_t value) {
    return value == no_score ? std::nullopt : std::optional{value};
  };
  json.add_or_null("score", score);
  json.add("best", given(answer.best));
  json.add("runner_up", given(answer.runner_up));
}

}  // namespace tapline
