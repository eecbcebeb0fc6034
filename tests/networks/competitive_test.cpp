// Dystal and the FOCPN, against literal statements of their rules.
#include <gtest/gtest.h>

#include <optional>

#include "tests/networks/rig.hpp"
#include "tests/support/literal_score.hpp"

namespace tapline::testing {
namespace {

/// One neuron as section 2 of the 1995 paper words it: its own patches, and a full scan at every step.
class LiteralNeuron {
 public:
  explicit LiteralNeuron(const Parameters& parameters) : parameters_(&parameters) {}

  void learn(const Image& cs, double ucs) {
    double best_of_all = unranked;
    double best = unranked;
    Patch* matching = nullptr;
    for (Patch& patch : patches) {
      const double place = rank(patch, cs, "low_vigilance");
      best_of_all = std::max(best_of_all, place);
      const bool alike = std::abs(patch.ucs / patch.count - ucs) <= parameters_->real("us_tolerance") * 255;
      if (alike && place > best) std::tie(best, matching) = std::pair{place, &patch};
    }
    if (matching != nullptr && score_of(metric(), matching->mean(), cs) >= threshold("vigilance")) {
      for (std::size_t at = 0; at < cs.size(); ++at) matching->cs[at] += cs[at];
      matching->ucs += ucs;
      ++matching->count;
    } else if (matching == nullptr || best < best_of_all) {
      patches.push_back({{cs.begin(), cs.end()}, ucs, 1});
    }
  }

  /// The UCS of the most excited patches, and their similarity.
  std::pair<double, double> recall(const Image& cs) const {
    double best = unranked;
    for (const Patch& patch : patches) best = std::max(best, rank(patch, cs, "recall_threshold"));
    if (best == unranked) return {0, 0};
    Score oldest = Score::none;
    double sum = 0;
    double ties = 0;
    for (const Patch& patch : patches) {
      if (rank(patch, cs, "recall_threshold") != best) continue;
      if (ties == 0) oldest = score_of(metric(), patch.mean(), cs);
      sum += patch.ucs / patch.count;
      ++ties;
    }
    return {sum / ties, similarity_of(metric(), oldest)};
  }

  struct Patch {
    Doubles cs;
    double ucs;
    double count;

    Image mean() const {
      Image rounded;
      for (const double sum : cs) rounded.push_back(static_cast<std::uint8_t>(std::lround(sum / count)));
      return rounded;
    }
  };
  std::vector<Patch> patches;

 private:
  static constexpr double unranked = -1e18;

  Metric metric() const { return metric_of(*parameters_); }
  Score threshold(const char* name) const { return threshold_for(metric(), parameters_->real(name)); }

  /// Higher is better. A patch below the threshold of this name has no rank.
  double rank(const Patch& patch, const Image& cs, const char* least) const {
    const Image mean = patch.mean();
    const Score score = score_of(metric(), mean, cs);
    if (score < threshold(least)) return unranked;
    return metric() == Metric::manhattan ? -static_cast<double>(distance_of(mean, cs))
                                         : static_cast<double>(score);
  }

  const Parameters* parameters_;
};

/// What a neuron sees of a 4x4 frame: all of it, or the 3x3 window around it.
Image seen_by(std::size_t neuron, const Image& frame, bool local) {
  if (!local) return frame;
  const std::size_t pixel = neuron == 16 ? 10 : neuron;
  const std::size_t corner = (pixel / 4 >= 2 ? 4 : 0) + (pixel % 4 >= 2 ? 1 : 0);
  Image window;
  for (const std::size_t offset : {0, 1, 2, 4, 5, 6, 8, 9, 10}) window.push_back(frame[corner + offset]);
  return window;
}

Doubles literal_outputs(const std::vector<LiteralNeuron>& neurons, const Image& cs, bool local, bool scaled) {
  Doubles outputs;
  double mean_similarity = 0;
  for (std::size_t neuron = 0; neuron < neurons.size(); ++neuron) {
    const auto [ucs, similarity] = neurons[neuron].recall(seen_by(neuron, cs, local));
    outputs.push_back(neuron == 16 || !scaled ? ucs : ucs * similarity);
    mean_similarity += similarity / 17;
  }
  return mean_similarity < 0.5 - 1e-9 ? Doubles{} : outputs;
}

TEST(Dystal, AgreesWithSeparateLiteralNeurons) {
  std::uint64_t shared = 0;
  std::uint64_t separate = 0;
  for (std::uint64_t seed = 0; seed < 72; ++seed) {
    Rig rig({4, 4}, seed);
    const bool local = seed % 2 == 1;
    const bool scaled = seed % 5 < 3;
    const double high = Doubles{1, 0.85, 0.6}[seed / 2 % 3];
    const auto setup =
        rig.setup("dystal", {{{"field", std::uint64_t{local ? 3U : 0U}},
                              {"scaled", scaled},
                              {"vigilance", high},
                              {"low_vigilance", high - (seed / 6 % 2 == 0 ? 0 : 0.3)},
                              {"us_tolerance", Doubles{0, 0.31, 1}[rig.random.below(3)]},
                              {"similarity", std::string(std::array{"pearson", "pearson", "pearson", "cosine",
                                                                    "manhattan", "manhattan"}[seed / 12])}}});
    const auto network = make_dystal(setup);
    std::vector<LiteralNeuron> neurons(17, LiteralNeuron{setup.parameters});
    const Sequence originals{rig.any_frame(), rig.any_frame(), rig.any_frame(true)};

    for (int lesson = 0; lesson < 25; ++lesson) {
      const FrameId cs = rig.near(originals);
      const FrameId us = rig.random.below(8) == 0 ? no_frame : rig.near(originals);
      network->learn(cs, us, 0);
      std::uint64_t patches = 0;
      for (std::size_t neuron = 0; neuron < neurons.size(); ++neuron) {
        neurons[neuron].learn(seen_by(neuron, rig.pixels(cs), local), rig.target(us)[neuron]);
        patches += neurons[neuron].patches.size();
      }
      ASSERT_EQ(network->statistics().at("patches"), patches) << "seed " << seed;
      const FrameId cue = lesson % 4 == 0 ? rig.any_frame() : rig.near(originals);
      ASSERT_LT(distance(field_of(*network, cue), literal_outputs(neurons, rig.pixels(cue), local, scaled)),
                1e-9)
          << "seed " << seed;
    }
    shared += network->statistics().at("shared_patches");
    separate += network->statistics().at("patches");
  }
  EXPECT_LT(2 * shared, separate);
}

TEST(Dystal, ChargesEveryNeuronForItsOwnPatches) {
  // 9 neurons with the flag. L = 8 / 4 = 2, there are 2 engines, and the pipeline is 8. Ranking two engines
  // takes 4 more.
  Rig rig({8, 1});
  const auto network =
      make_dystal(rig.setup("dystal", {{{"lanes", std::uint64_t{4}}, {"engines", std::uint64_t{2}}}}));
  const FrameId a = rig.id({255, 0, 0, 0, 0, 0, 0, 0});
  const FrameId b = rig.id({0, 255, 0, 0, 0, 0, 0, 0});
  EXPECT_EQ(network->learn(a, b, 0).cycles.count, 5 * 3) << "9 patches are written";
  EXPECT_EQ(network->learn(a, a, 1).cycles.count, (5 * 2 + 8 + 4) + 1 * 3)
      << "9 are searched, and 2 neurons differ";
  Response response;
  EXPECT_EQ(network->recall(a, response).count, 6 * 2 + 8 + 4);
  EXPECT_EQ(rig.pixels(response.associations.at(0).frame), (Image{127, 127, 0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(network->statistics().at("shared_patches"), 2);
  EXPECT_EQ(network->cost().stored.count, 11 * (8 + 1));
}

/// Equations 2 and 3 of the 1999 paper, with a neuron taken for each new frame while there is one.
struct LiteralFocpn {
  struct Neuron {
    Doubles incoming;
    Doubles outgoing;
    double wins = 0;
  };

  std::pair<std::size_t, Score> winner(const Image& cs) const {
    std::pair<std::size_t, Score> best{0, Score::none};
    for (std::size_t at = 0; at < neurons.size(); ++at) {
      Image rounded;
      for (const double weight : neurons[at].incoming)
        rounded.push_back(static_cast<std::uint8_t>(std::ceil(weight - 0.5)));
      const Score score = score_of(Metric::pearson, rounded, cs);
      if (score > best.second) best = {at, score};
    }
    return best;
  }

  void learn(const Image& cs, const Doubles& us) {
    auto [at, score] = winner(cs);
    if (score != Score::identical && neurons.size() < size) {
      at = neurons.size();
      neurons.push_back({Doubles(cs.size()), Doubles(us.size())});
    }
    auto& [incoming, outgoing, wins] = neurons[at];
    for (std::size_t i = 0; i < cs.size(); ++i) incoming[i] += (cs[i] - incoming[i]) / (1 + decay * wins);
    for (std::size_t i = 0; i < us.size(); ++i) outgoing[i] += (us[i] - outgoing[i]) / (1 + us_decay * wins);
    ++wins;
  }

  std::size_t size;
  double decay;
  double us_decay;
  std::vector<Neuron> neurons{};
};

TEST(Focpn, AgreesWithItsEquations) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Rig rig({12, 1}, seed);
    LiteralFocpn literal{1 + rig.random.below(8), 2 * rig.random.unit(), 2 * rig.random.unit()};
    const auto network = make_focpn(rig.setup(
        "focpn", {{{"neurons", literal.size}, {"decay", literal.decay}, {"us_decay", literal.us_decay}}}));
    const Sequence originals{rig.any_frame(), rig.any_frame(), rig.any_frame(true)};
    for (int lesson = 0; lesson < 30; ++lesson) {
      const FrameId cs = rig.near(originals);
      const FrameId us = lesson % 7 == 0 ? no_frame : rig.near(originals);
      network->learn(cs, us, 0);
      literal.learn(rig.pixels(cs), rig.target(us));
      const FrameId cue = rig.near(originals);
      const auto [winner, score] = literal.winner(rig.pixels(cue));
      const bool known = score >= threshold_for(Metric::pearson, 0.5);
      ASSERT_LT(distance(field_of(*network, cue), known ? literal.neurons[winner].outgoing : Doubles{}), 1e-9)
          << "seed " << seed;
    }
    EXPECT_EQ(network->warnings().size(), 1) << "30 lessons have more than 8 distinct frames";
  }
}

TEST(Focpn, ARandomStartSearchesAllItsNeuronsAndFollowsTheSeed) {
  Rig rig({16, 1});
  const FrameId cs = rig.any_frame();
  const auto learn_once = [&](std::uint64_t seed) {
    const auto network = make_focpn(rig.setup(
        "focpn", {{{"neurons", std::uint64_t{50}}, {"start", std::string("random")}, {"seed", seed}}}));
    // L = 1 for the CS, and B = 2 for the US with its flag.
    EXPECT_EQ(network->learn(cs, cs, 0).cycles.count, (50 + 8) + 1 + 2 + 2);
    EXPECT_LT(distance(field_of(*network, cs), rig.target(cs)), 1e-9);
    return network->save();
  };
  EXPECT_TRUE(learn_once(1) == learn_once(1));
  EXPECT_FALSE(learn_once(1) == learn_once(2));
}

}  // namespace
}  // namespace tapline::testing
