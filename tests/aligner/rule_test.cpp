// Holds the aligner to a literal reading of docs/aligner.md.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "tests/aligner/rig.hpp"

namespace tapline::testing {
namespace {

using Costs = std::vector<std::int64_t>;

class LiteralAligner {
 public:
  LiteralAligner(std::vector<Signal> sequences, const AlignerSettings& settings, std::int64_t ceiling)
      : sequences_(std::move(sequences)), settings_(settings), ceiling_(ceiling), costs_(sequences_.size()) {}

  /// Shows frame `now` of the cue, and returns the total of every place.
  Costs show(const Signal& cue, std::size_t now) {
    const auto warp = static_cast<std::int64_t>(settings_.warp);
    const auto edge = static_cast<std::int64_t>(settings_.edge);
    Costs totals;
    for (std::size_t number = 0; number < sequences_.size(); ++number) {
      const auto length = static_cast<std::int64_t>(sequences_[number].size());
      const Costs old = costs_[number];
      const auto old_at = [&](std::int64_t at) { return at < 0 ? ceiling_ : old[at]; };
      costs_[number].clear();
      totals.push_back(ceiling_);
      for (std::int64_t at = 0; at < length; ++at) {
        std::int64_t way = now == 0 ? std::min(at * edge, ceiling_)
                                    : std::min({old_at(at - 1), old_at(at) + warp, old_at(at - 2) + warp});
        if (settings_.forget > 0) way -= way >> settings_.forget;
        costs_[number].push_back(std::min(way + distance(cue, now, sequences_[number], at), ceiling_));
        totals.push_back(std::min(costs_[number].back() + (length - 1 - at) * edge, ceiling_));
      }
    }
    return totals;
  }

 private:
  static std::int64_t bits_for(std::size_t pixels) {
    std::int64_t bits = 0;
    while ((std::size_t{1} << bits) < pixels) ++bits;
    return bits;
  }

  Costs values(const Levels& frame) const {
    Costs values(frame.begin(), frame.end());
    const std::int64_t unit = std::int64_t{128} << bits_for(frame.size());
    const std::int64_t mean = std::reduce(values.begin(), values.end()) * (unit / std::ssize(frame)) / unit;
    for (std::int64_t& value : values) value -= settings_.centre > 0 ? mean : 0;
    return values;
  }

  std::int64_t distance(const Signal& cue, std::size_t now, const Signal& stored, std::size_t at) const {
    if (cue[now].empty()) return 0;
    const bool sloped = now >= 2 && !cue[now - 1].empty() && !cue[now - 2].empty();
    const Costs x = values(cue[now]);
    const Costs y = values(stored[at]);
    const Costs old_x = sloped ? values(cue[now - 2]) : x;
    const Costs old_y = sloped && at >= 2 ? values(stored[at - 2]) : y;
    std::int64_t sum = 0;
    for (std::size_t pixel = 0; pixel < x.size(); ++pixel) {
      for (const auto& [weight, difference] :
           {std::pair{settings_.level, x[pixel] - y[pixel]},
            {settings_.slope, x[pixel] - old_x[pixel] - y[pixel] + old_y[pixel]}}) {
        const std::int64_t size = static_cast<std::int64_t>(weight) * std::abs(difference);
        sum += settings_.power == 2 ? size * size : size;
      }
    }
    if (settings_.power == 0) return sum == 0 ? 0 : 64;
    const std::int64_t divisor = std::int64_t{1} << std::max<std::int64_t>(bits_for(x.size()) - 4, 0);
    return (sum * (settings_.power == 1 ? 16 : 1) + divisor - 1) / divisor;
  }

  std::vector<Signal> sequences_;
  AlignerSettings settings_;
  std::int64_t ceiling_;
  std::vector<Costs> costs_;
};

/// The place and the frame that these totals answer with. `replies` is empty at an end marker.
std::pair<Place, Levels> literal_answer(const Costs& totals, const Signal& replies, const Levels& last,
                                        const AlignerSettings& settings, std::int64_t ceiling) {
  const std::int64_t best = std::ranges::min(totals);
  if (best == ceiling) return {no_place, {}};
  std::map<Levels, int> votes;
  std::vector<Place> nearest;
  int most = 0;
  Place winner = 0;
  for (auto place = static_cast<Place>(totals.size()); place-- > 0;) {
    if (totals[place] == ceiling) continue;
    if (!replies[place].empty()) nearest.push_back(place);
    if (4 * (totals[place] - best) > best * static_cast<std::int64_t>(settings.slack)) continue;
    if (++votes[replies[place]] > most) std::tie(most, winner) = std::pair{most + 1, place};
  }
  const bool changes = settings.forecast == 2;
  const bool averages = (settings.neighbours > 1 && best > 0) ||
                        (replies[winner].empty() ? settings.forecast > 0 && best > 0 : changes);
  std::ranges::sort(nearest, {}, [&](Place place) { return std::pair{totals[place], ~place}; });
  if (!nearest.empty() && totals[nearest[0]] == 0) nearest.assign(settings.neighbours, Place{nearest[0]});
  if (!averages || nearest.size() < settings.neighbours) return {winner, replies[winner]};
  Levels mean(replies[nearest[0]].size());
  for (std::size_t pixel = 0; pixel < mean.size(); ++pixel) {
    double sum = 0;
    for (const Place place : std::span{nearest}.first(settings.neighbours)) {
      sum += replies[place][pixel];
      if (changes && !last.empty()) sum += last[pixel] - replies[place - 1][pixel];
    }
    const double rounded = std::floor(sum / static_cast<double>(settings.neighbours) + 0.5);
    mean[pixel] = static_cast<std::uint8_t>(std::clamp(rounded, 0.0, 255.0));
  }
  return {winner, mean};
}

void expect_literal_answers(std::uint64_t seed) {
  Random random{seed};
  const auto pick = [&](const std::vector<std::uint64_t>& values) {
    return values[random.below(values.size())];
  };
  const std::size_t pixels = pick({1, 2, 3, 17, 24, 131, 300});
  AlignerSettings settings{pick({0, 1, 2}),     1,
                           pick({0, 0, 1, 4}),  pick({0, 1}),
                           pick({0, 40, 9000}), pick({0, 0, 25}),
                           pick({0, 1, 3}),     pick({0, 2}),
                           pick({1, 1, 2, 8}),  pick({0, 1, 2})};
  if (settings.slope > 0) settings.level = pick({0, 1});
  const std::uint64_t cost_bits = pick({28, 28, 14});
  Changes changes{{"cost_bits", cost_bits}};
  for (const SettingSpec& setting : aligner_settings) changes.emplace(setting.name, settings.*setting.member);
  AlignerRig rig{pixels, false, changes};

  // Few distinct frames make ties, and black beside white makes the largest sums.
  Signal palette = random_walk(random, pick({2, 6, 400}), pixels, 30);
  palette.insert(palette.end(), {Levels(pixels, 0), Levels(pixels, 255)});
  const auto draw = [&](std::size_t frames) {
    Signal signal(frames);
    for (Levels& frame : signal) frame = palette[random.below(palette.size())];
    return signal;
  };
  std::vector<Signal> sequences;
  Signal replies;
  for (std::uint64_t left = pick({1, 4}); left > 0; --left) {
    rig.learn(sequences.emplace_back(draw(pick({1, 2, 15, pixels < 20 ? 300U : 30U}))));
    replies.insert(replies.end(), sequences.back().begin(), sequences.back().end());
    replies.emplace_back();
  }
  rig.settle();

  Signal cue = draw(9);
  cue[random.below(cue.size())].clear();
  const std::int64_t ceiling = (std::int64_t{1} << cost_bits) - 1;
  LiteralAligner literal{sequences, settings, ceiling};
  std::vector<std::pair<Place, Levels>> wanted;
  wanted.reserve(cue.size());
  Levels last;
  for (std::size_t now = 0; now < cue.size(); ++now) {
    if (const Levels& frame = cue[now].empty() && now > 0 ? wanted.back().second : cue[now]; !frame.empty())
      last = frame;
    wanted.push_back(literal_answer(literal.show(cue, now), replies, last, settings, ceiling));
  }
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::vector<std::pair<Place, Levels>> given;
    for (const Token& answer : rig.predict(cue)) given.emplace_back(answer.place, rig.frame_of(answer));
    EXPECT_EQ(given, wanted) << "seed " << seed << " on " << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(AlignerRule, EveryInstructionSetFollowsTheLiteralRule) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) expect_literal_answers(seed);
}

const Changes plain{{"power", 2_n}, {"level", 1_n}, {"slope", 0_n},  {"centre", 0_n},
                    {"warp", 50_n}, {"edge", 0_n},  {"forget", 0_n}, {"neighbours", 1_n}};

TEST(AlignerRule, ACaseWorkedOutOnPaper) {
  AlignerRig rig{1, false, plain};
  rig.learn({{10}, {20}, {30}, {40}});
  rig.settle();
  // Costs after 11: 1, 81, 361, 841. After 29: 412, 82, 52, 252, where 52 is 1 + 1 + the warp of a skip.
  const std::vector<Token> answers = rig.predict({{11}, {29}});
  EXPECT_EQ(rig.frame_of(answers[0]), Levels{20});
  EXPECT_EQ(rig.frame_of(answers[1]), Levels{40});
  EXPECT_EQ(answers[1].place, 3U);
  // Successive frames are 100 apart, and the cue has two.
  EXPECT_FLOAT_EQ(answers[1].novelty, 52.F / 2 / 100);
}

TEST(AlignerRule, AForecastByChangesWorkedOutOnPaper) {
  Changes changes = plain;
  changes.emplace("forecast", 2_n);
  AlignerRig rig{1, false, changes};
  rig.learn({{10}, {20}, {35}, {55}});
  rig.settle();
  // 18 is nearest to 20, which rose by 15. 230 is nearest to the end, so the rise before that serves.
  EXPECT_EQ(rig.frame_of(rig.predict({{18}}).back()), Levels{33});
  EXPECT_EQ(rig.frame_of(rig.predict({{230}}).back()), Levels{250});
  EXPECT_EQ(rig.frame_of(rig.predict({{250}}).back()), Levels{255});
  // An end that fits exactly is the answer, except to a peek.
  EXPECT_EQ(rig.predict({{55}}).back().content, Content::end);
  rig.step({Mode::clear}, {Mode::clear});
  rig.step(rig.token_of(Mode::recall, {55}), {Mode::recall});
  EXPECT_EQ(rig.frame_of(rig.step({Mode::recall, Content::end}, {Mode::recall})), Levels{75});
}

TEST(AlignerRule, GivesTheBestCostAndThatOfAnotherReply) {
  AlignerRig rig{1, false, plain};
  rig.learn({{10}, {20}, {30}, {40}});
  rig.settle();
  const Token answer = rig.predict({{11}, {29}}).back();
  EXPECT_EQ(answer.best, 52);
  EXPECT_EQ(answer.runner_up, 82);
}

TEST(AlignerRule, CyclesFollowTheFormulas) {
  Changes changes = plain;
  changes.emplace("lanes", 2_n);
  constexpr std::uint64_t words = 3;
  constexpr std::uint64_t pass = words + 1;
  const Signal frames{Levels(5, 1), Levels(5, 2), Levels(5, 3)};
  for (const std::uint64_t networks : {1, 2}) {
    AlignerRig rig{5, false, changes, networks};
    rig.learn({frames[0], frames[1]});
    const Token third = rig.token_of(Mode::learn, frames[2]);
    rig.step(third, third);
    const std::uint64_t store_third = (2 * words + 6) + pass;
    EXPECT_EQ(rig.last_cycles().count, 4 + pass + store_third);
    rig.settle();
    EXPECT_EQ(rig.last_cycles().count, 4U);
    // Of two networks, the first has the even places. It holds the second frame, and now stores the third.
    EXPECT_EQ(rig.network_cycles(0).count, 2 + pass + (networks == 1 ? store_third : words + 6 + 2 * pass));

    const std::uint64_t rows = 4 / networks;
    const std::uint64_t ranking = networks == 1 ? 2 * (rows + 7) : 3 * (rows + 8);
    rig.predict({frames[0]});
    EXPECT_EQ(rig.network_cycles(0).count, 2 + 2 * pass + (rows + 1) * words + 4);
    EXPECT_EQ(rig.last_cycles().count, 4 + ranking + pass);
    rig.recall({frames[0]}, 1);
    EXPECT_EQ(rig.last_cycles().count, 4 + ranking + (rows + (networks == 1 ? 3 : 4)) + pass);
  }
}

TEST(AlignerRule, LearnsBetweenTheFramesOfACue) {
  AlignerRig rig{1, false, plain};
  const auto learn = [&](std::uint8_t level) {
    const Token frame = rig.token_of(Mode::learn, {level});
    rig.step(frame, frame);
  };
  const auto forecast_after = [&](std::uint8_t level) {
    rig.step(rig.token_of(Mode::recall, {level}), {Mode::recall});
    learn(level);
    return rig.step({Mode::recall, Content::end}, {Mode::recall});
  };
  for (const std::uint8_t level : Levels{10, 20, 30}) learn(level);
  // Place 1 has the key 10. Each reading then adds a place, which starts at the ceiling.
  EXPECT_EQ(forecast_after(10).best, 0);
  EXPECT_EQ(rig.frame_of(forecast_after(20)), Levels{30});
  // Place 3 joins what was learned before the cue to its first reading.
  EXPECT_EQ(rig.frame_of(forecast_after(30)), Levels{10});
  const Token again = forecast_after(10);
  EXPECT_EQ(std::pair(again.place, again.best), std::pair(4U, 0));
}

TEST(AlignerRule, AnswersThatNobodyReadsChangeNoCycleAndNoLaterAnswer) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random{seed};
    const std::size_t networks = 1 + random.below(4);
    AlignerRig eager{2, true, {}, networks};
    AlignerRig lazy{2, true, {}, networks};
    for (std::uint8_t take = 0; take < 9; ++take) {
      const Signal signal = random_walk(random, 5 + random.below(40), 2, 20);
      for (AlignerRig* rig : {&eager, &lazy}) rig->learn(signal, take % 3);
    }
    for (AlignerRig* rig : {&eager, &lazy}) rig->settle();
    for (const Levels& frame : random_walk(random, 30, 2, 20)) {
      const bool ignored = random.below(8) > 0;
      lazy.ignore_answers(ignored);
      for (AlignerRig* rig : {&eager, &lazy}) rig->step(rig->token_of(Mode::recall, frame), {Mode::recall});
      EXPECT_EQ(lazy.last_cycles(), eager.last_cycles());
      EXPECT_TRUE(ignored || lazy.last() == eager.last()) << "seed " << seed;
    }
    EXPECT_EQ(lazy.aligner().statistics(), eager.aligner().statistics());
  }
}

TEST(AlignerRule, VigilanceAndFewerBitsCutWhatIsStored) {
  Random random{1};
  const Signal signal = random_walk(random, 200, 16, 3);
  const auto frame_bits = [&](const Changes& changes) {
    AlignerRig rig{16, false, changes};
    rig.learn(signal);
    rig.settle();
    EXPECT_NEAR(rig.predict(played(signal, 100, 20)).back().place, 120, 8);
    const std::vector<Ram> rams = rig.network(0).hardware({}).rams;
    return std::ranges::find(rams, "frames", &Ram::name)->built().count;
  };
  EXPECT_EQ(frame_bits({}), 200U * 16 * 8);
  EXPECT_LE(frame_bits({{"weight_bits", 4_n}}), 200U * 16 * 4);
  EXPECT_LT(frame_bits({{"vigilance", 0.97}}), 200U * 16 * 8 / 2);
}

}  // namespace
}  // namespace tapline::testing
