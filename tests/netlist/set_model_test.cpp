// The netlist against the rules of recall, stated as set arithmetic on letters.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "modules/core/random.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

constexpr char gap = '_';
constexpr char end_marker = '$';
constexpr char unknown = '?';
constexpr char ambiguous = '!';

struct SetModel {
  std::vector<std::size_t> delays;
  std::map<std::pair<std::size_t, char>, std::set<char>> sets{};

  void learn(const std::string& cs, const std::string& us, const std::string& ending) {
    const std::size_t length = cs.size();
    for (const std::size_t delay : delays) {
      for (std::size_t from = 0; from < length; ++from) {
        const std::size_t to = from + delay;
        if (ending == "cyclic: true" || to < length) sets[{delay, cs[from]}].insert(us[to % length]);
        if (ending == "end: marker" && to == length) sets[{delay, cs[from]}].insert(end_marker);
      }
    }
  }

  char answer(const std::string& past) {
    std::map<char, int> votes;
    int carrying = 0;
    for (const std::size_t delay : delays) {
      if (delay > past.size() || past[past.size() - delay] == gap) continue;
      ++carrying;
      for (const char letter : sets[{delay, past[past.size() - delay]}]) ++votes[letter];
    }
    const auto votes_of = [](const auto& candidate) { return candidate.second; };
    const auto best = std::ranges::max_element(votes, {}, votes_of);
    if (best == votes.end() || 3 * best->second < 2 * carrying) return unknown;
    return std::ranges::count(votes, best->second, votes_of) > 1 ? ambiguous : best->first;
  }

  std::pair<std::string, std::string> recall(std::string past, std::size_t steps) {
    const std::map<char, std::string> stops{
        {end_marker, "end"}, {unknown, "unknown"}, {ambiguous, "ambiguous"}};
    std::string output;
    while (output.size() < steps) {
      const char next = answer(past);
      if (stops.contains(next)) return {output, stops.at(next)};
      output += next;
      past += next;
    }
    return {output, "steps"};
  }

  std::string predict(const std::string& frames) {
    std::string answers;
    for (std::size_t shown = 1; shown <= frames.size(); ++shown) {
      const char next = answer(frames.substr(0, shown));
      answers += next == end_marker || next == ambiguous ? unknown : next;
    }
    return answers;
  }
};

/// A random script, with what the model says of each entry.
struct RandomScript {
  // Codes, not glyphs: a network that never learned F would take it for E, which sets know nothing of.
  std::string text = "patterns: {random: {size: 256, active: 128}}\nscript:\n";
  std::vector<std::pair<std::string, std::string>> recalls;
  std::vector<std::string> predictions;

  RandomScript(SetModel model, Random& random) {
    const std::size_t alphabet = 2 + random.below(14);
    const auto letters = [&](std::size_t length) {
      std::string drawn;
      while (drawn.size() < length) drawn += static_cast<char>('A' + random.below(alphabet));
      return drawn;
    };
    std::string learned = letters(3);
    for (int entry = 0; entry < 30; ++entry) {
      if (entry % 10 < 2) {
        learned = letters(1 + random.below(12));
        const std::string us = random.below(5) == 0 ? letters(learned.size()) : learned;
        const std::string ending = std::array{"cyclic: true", "end: open", "end: marker"}.at(random.below(3));
        text += fmt::format("  - {{learn: {}, us: {}, {}}}\n", learned, us, ending);
        model.learn(learned, us, ending);
        continue;
      }
      std::string cue = random.below(4) == 0
                            ? letters(1 + random.below(4))
                            : learned.substr(random.below(learned.size()), 1 + random.below(6));
      std::string list;
      for (char& letter : cue) {
        if (random.below(8) == 0) letter = gap;
        list += letter == gap ? "null, " : std::string{letter} + ", ";
      }
      if (random.below(3) == 0) {
        text += fmt::format("  - {{predict: [{}], noise: 0.02}}\n", list);
        predictions.push_back(model.predict(cue));
      } else {
        const std::size_t steps = random.below(12);
        text += fmt::format("  - {{recall: [{}], noise: 0.02, steps: {}}}\n", list, steps);
        recalls.push_back(model.recall(cue, steps));
      }
    }
  }

  void check(const nlohmann::json& result) const {
    for (std::size_t index = 0; index < recalls.size(); ++index) {
      EXPECT_EQ(spelled(result["recalls"].at(index)), recalls[index].first) << "recall " << index;
      EXPECT_EQ(result["recalls"].at(index)["stop"], recalls[index].second) << "recall " << index;
    }
    for (std::size_t index = 0; index < predictions.size(); ++index) {
      EXPECT_EQ(spelled(result["predictions"].at(index)), predictions[index]) << "prediction " << index;
    }
  }
};

TEST(SetModel, MannAnswersAsSetArithmeticDoes) {
  const Sandbox sandbox;
  std::set<std::string> stops;
  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    Random random{seed};
    SetModel model;
    std::string delays;
    for (std::size_t delay = 1 + random.below(2), left = 1 + random.below(5); left > 0; --left) {
      model.delays.push_back(delay);
      delays += fmt::format("{}, ", delay);
      delay += 1 + random.below(3);
    }
    const RandomScript script(model, random);
    const std::string config = fmt::format("topology: mann\nset: {{delays: [{}]}}\n{}", delays, script.text);
    SCOPED_TRACE(config);
    const auto result = sandbox.result(config);
    script.check(result);
    for (const auto& recall : script.recalls) stops.insert(recall.second);
    if (seed % 4 == 0) {
      EXPECT_EQ(sandbox.result(config, {"--every-edge"}), result);
    }
  }
  EXPECT_EQ(stops.size(), 4U) << "the scripts must reach every kind of stop";
}

TEST(SetModel, ChainedLinesAddUpAndClear) {
  const std::string topology = R"(
topology:
  modules:
    gate: {kind: input_gate}
    first: {kind: delay_line, steps: 1}
    second: {kind: delay_line, steps: 2, bus: 1}
    third: {kind: delay_line, steps: 1}
    near: {kind: mcpn}
    middle: {kind: mcpn, lanes: 3}
    far: {kind: mcpn}
    vote: {kind: set_comparator}
  connections: [cs -> gate.external, gate.out -> first.in, first.out -> second.in, second.out -> third.in,
                first.out -> near.cs, second.out -> middle.cs, third.out -> far.cs,
                us -> near.us, us -> middle.us, us -> far.us,
                far.out -> vote.in, near.out -> vote.in, middle.out -> vote.in,
                vote.out -> gate.feedback, gate.out -> out, vote.out -> answer]
)";
  const Sandbox sandbox;
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    Random random{seed};
    const RandomScript script({{1, 3, 4}}, random);
    SCOPED_TRACE(script.text);
    script.check(sandbox.result(topology + script.text));
  }
}

}  // namespace
}  // namespace tapline::testing
