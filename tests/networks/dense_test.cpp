// The kinds with dense weights, against literal statements of their rules in double precision.
#include <gtest/gtest.h>

#include <numeric>

#include "tests/networks/rig.hpp"

namespace tapline::testing {
namespace {

using Rows = std::vector<Doubles>;

double inner(const Doubles& a, const Doubles& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Doubles plus(Doubles a, double scale, const Doubles& b) {
  for (std::size_t at = 0; at < a.size(); ++at) a[at] += scale * b[at];
  return a;
}

Doubles mean_of(const Rows& rows) {
  Doubles mean(rows[0].size());
  for (const Doubles& row : rows) mean = plus(mean, 1 / static_cast<double>(rows.size()), row);
  return mean;
}

/// From pixels to -1..1, and back.
Doubles signs(Doubles levels) {
  for (double& level : levels) level = level / 127.5 - 1;
  return levels;
}
Doubles shades(Doubles values) {
  for (double& value : values) value = (value + 1) * 127.5;
  return values;
}

Doubles input_of(const Rig& rig, FrameId frame) {
  Doubles values = signs(rig.target(frame));
  values.pop_back();
  return values;
}

/// Random pairs, the last of which is an end, taught to a network.
struct Pairs {
  Pairs(Rig& rig, Network& network, std::size_t count, bool grey) {
    for (std::size_t pair = 0; pair < count; ++pair) {
      cs.push_back(rig.any_frame(grey));
      const FrameId us = pair + 1 == count ? no_frame : rig.any_frame(grey);
      network.learn(cs.back(), us, 0);
      x.push_back(input_of(rig, cs.back()));
      y.push_back(signs(rig.target(us)));
    }
  }

  Sequence cs;
  Rows x;
  Rows y;
};

/// The ridge regression of y on x, in its dual form, by Gauss-Jordan elimination.
Doubles least_squares(const Rows& x, const Rows& y, double ridge, const Doubles& query) {
  Rows system(x.size());
  for (std::size_t row = 0; row < x.size(); ++row) {
    for (const Doubles& other : x) system[row].push_back(inner(x[row], other));
    system[row][row] += ridge;
    system[row].push_back(inner(x[row], query));
  }
  for (std::size_t pivot = 0; pivot < x.size(); ++pivot) {
    for (std::size_t row = 0; row < x.size(); ++row) {
      if (row != pivot)
        system[row] = plus(system[row], -system[row][pivot] / system[pivot][pivot], system[pivot]);
    }
  }
  Doubles sums(y[0].size());
  for (std::size_t row = 0; row < x.size(); ++row)
    sums = plus(sums, system[row].back() / system[row][row], y[row]);
  return sums;
}

/// The mean output, plus the covariance's drive at the length of a typical centred output.
Doubles covariance(const Rows& x, const Rows& y, const Doubles& query) {
  const Doubles mean_x = mean_of(x);
  const Doubles mean_y = mean_of(y);
  Doubles drive(mean_y.size());
  double spread = 0;
  for (std::size_t pair = 0; pair < x.size(); ++pair) {
    const Doubles centred = plus(y[pair], -1, mean_y);
    drive = plus(drive, inner(plus(x[pair], -1, mean_x), plus(query, -1, mean_x)), centred);
    spread += inner(centred, centred) / static_cast<double>(x.size());
  }
  return plus(mean_y, std::sqrt(spread / inner(drive, drive)), drive);
}

TEST(Hebbian, AgreesWithCovarianceAndWithLeastSquares) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Rig rig({21, 1}, seed);
    const bool projects = seed % 2 == 1;
    const auto network = make_hebbian(rig.setup(
        "hebbian", {{{"rule", std::string(projects ? "projection" : "covariance")}, {"ridge", 3.0}}}));
    const Pairs pairs(rig, *network, 3 + rig.random.below(30), seed % 4 > 1);
    const FrameId cue = rig.near(pairs.cs);
    const Doubles expected = projects ? least_squares(pairs.x, pairs.y, 3, input_of(rig, cue))
                                      : covariance(pairs.x, pairs.y, input_of(rig, cue));
    ASSERT_LT(distance(field_of(*network, cue), shades(expected)), 0.05) << "seed " << seed;
  }
}

TEST(Hopfield, ProjectionCompletesEachStoredPairExactly) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Rig rig({30, 1}, seed);
    const auto network = make_hopfield(rig.setup("hopfield"));
    const Pairs pairs(rig, *network, 2 + rig.random.below(14), seed % 2 == 1);
    Rows patterns;
    for (std::size_t pair = 0; pair < pairs.cs.size(); ++pair) {
      ASSERT_LT(distance(field_of(*network, pairs.cs[pair]), shades(pairs.y[pair])), 0.5) << "seed " << seed;
      patterns.push_back(plus(Doubles(30), 16, pairs.x[pair]));
      patterns.back().insert(patterns.back().end(), pairs.y[pair].begin(), pairs.y[pair].end());
    }
    // Each column of the weights is the projection of an axis on the span of the patterns.
    const Reals weights = network->save().get<Reals>("weights");
    const std::size_t axis = rig.random.below(61);
    Doubles unit(61);
    unit[axis] = 1;
    const Doubles column(&weights[axis * 61], &weights[axis * 61] + 61);
    ASSERT_LT(distance(column, least_squares(patterns, patterns, 0, unit)), 1e-4) << "seed " << seed;
  }
}

TEST(Hopfield, HebbsRuleAgreesWithNeuronsUpdatedInTurn) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Rig rig({15, 1}, seed);
    const auto network = make_hopfield(rig.setup("hopfield", {{{"rule", std::string("hebb")}}}));
    const Pairs pairs(rig, *network, 2 + rig.random.below(8), false);
    const FrameId cue = rig.near(pairs.cs);
    Doubles state(16);
    for (Doubles before; state != before;) {
      before = state;
      for (std::size_t neuron = 0; neuron < state.size(); ++neuron) {
        state[neuron] = 0;
        double sum = 0;
        for (std::size_t pair = 0; pair < pairs.cs.size(); ++pair)
          sum += pairs.y[pair][neuron] *
                 (inner(pairs.x[pair], input_of(rig, cue)) + inner(pairs.y[pair], state));
        state[neuron] = sum > 0 ? 1 : -1;
      }
    }
    ASSERT_EQ(field_of(*network, cue), shades(state)) << "seed " << seed;
  }
}

/// Gradient descent on half the squared error, a neuron at a time. It draws as the network does.
class LiteralPerceptron {
 public:
  LiteralPerceptron(const Pairs& pairs, std::size_t hidden, double jitter, Random random)
      : pairs_(&pairs),
        jitter_(jitter),
        random_(random),
        mean_(mean_of(pairs.x)),
        first_(hidden, Doubles(mean_.size() + 1)),
        second_(pairs.y[0].size(), Doubles(hidden + 1)) {
    spread_ = 1 + 4 * jitter * static_cast<double>(mean_.size());
    for (const Doubles& x : pairs.x)
      spread_ += inner(plus(x, -1, mean_), plus(x, -1, mean_)) / static_cast<double>(pairs.x.size());
    for (std::size_t input = 0; input <= mean_.size(); ++input) {
      for (Doubles& neuron : first_) neuron[input] = 2 * random_.unit() - 1;
    }
  }

  void train(int epochs, double rate) {
    std::vector<std::size_t> order(pairs_->x.size());
    std::iota(order.begin(), order.end(), 0);
    for (int epoch = 0; epoch < epochs; ++epoch) {
      for (std::size_t at = 0; at < order.size(); ++at) {
        std::swap(order[at], order[at + random_.below(order.size() - at)]);
        descend(pairs_->x[order[at]], pairs_->y[order[at]], rate * (epochs - epoch) / epochs);
      }
    }
  }

  Doubles forward(const Doubles& x) {
    input_ = plus(Doubles(x.size()), 1 / std::sqrt(spread_), plus(x, -1, mean_));
    input_.push_back(1);
    hidden_.clear();
    for (const Doubles& neuron : first_)
      hidden_.push_back(inner(neuron, input_) / (1 + std::abs(inner(neuron, input_))));
    hidden_.push_back(1);
    Doubles outputs;
    for (const Doubles& neuron : second_) outputs.push_back(std::clamp(inner(neuron, hidden_), -1.0, 1.0));
    return outputs;
  }

 private:
  void descend(Doubles x, const Doubles& y, double rate) {
    for (double& pixel : x) pixel *= random_.unit() < jitter_ ? -1 : 1;
    const Doubles error = plus(y, -1, forward(x));
    const double first_rate = rate * static_cast<double>(first_.size()) / static_cast<double>(second_.size());
    for (std::size_t unit = 0; unit < first_.size(); ++unit) {
      double blame = 0;
      for (std::size_t output = 0; output < error.size(); ++output)
        blame += error[output] * second_[output][unit];
      const double slope = 1 / std::pow(1 + std::abs(inner(first_[unit], input_)), 2);
      first_[unit] = plus(first_[unit], first_rate * blame * slope, input_);
    }
    for (std::size_t output = 0; output < error.size(); ++output)
      second_[output] = plus(second_[output], rate / inner(hidden_, hidden_) * error[output], hidden_);
  }

  const Pairs* pairs_;
  double jitter_;
  Random random_;
  Doubles mean_;
  double spread_;
  Rows first_;
  Rows second_;
  Doubles input_;
  Doubles hidden_;
};

TEST(Backprop, AgreesWithLiteralGradientDescent) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Rig rig({18, 1}, seed);
    const std::uint64_t hidden = 1 + rig.random.below(20);
    const auto setup = rig.setup(
        "backprop", {{{"hidden", hidden}, {"epochs", std::uint64_t{6}}, {"rate", 0.4}, {"seed", seed}}});
    const auto network = make_backprop(setup);
    const Pairs pairs(rig, *network, 5, seed % 2 == 1);
    EXPECT_EQ(field_of(*network, pairs.cs[0]), Doubles{}) << "it has not trained yet";
    network->settle();
    LiteralPerceptron literal(pairs, hidden, 0.05, Random{Random{setup.seed, seed}.next()});
    literal.train(6, 0.4);
    const FrameId cue = rig.near(pairs.cs);
    ASSERT_LT(distance(field_of(*network, cue), shades(literal.forward(input_of(rig, cue)))), 0.05) << seed;
  }
}

TEST(AttractorComparator, AgreesWithTheDelayedHopfieldDynamics) {
  const auto fire = [](Doubles sums) {
    for (double& sum : sums) sum = sum > 0 ? 1 : -1;
    return sums;
  };
  int moved = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Rig rig({25, 1}, seed);
    const std::uint64_t tau = 1 + rig.random.below(4);
    const auto comparator = make_attractor_comparator(
        rig.setup("attractor_comparator", {{{"lambda", 1.3}, {"tau", tau}}}, {Steps{1}}));
    Rows patterns;
    for (int pattern = 0; pattern < 5; ++pattern) {
      const FrameId frame = rig.any_frame();
      comparator->take(0, {.mode = Mode::learn, .content = Content::frame, .frame = frame});
      patterns.push_back(signs(rig.target(frame)));
    }
    const Doubles field = rig.target(rig.any_frame(true));
    Doubles state = fire(signs(field));
    for (std::uint64_t update = 0; update < tau; ++update)
      state = fire(plus(covariance(patterns, patterns, state), 1.3, signs(field)));
    moved += state == fire(signs(field)) ? 0 : 1;

    comparator->take(0, {.mode = Mode::recall, .content = Content::frame, .field = field});
    const Verdict verdict = comparator->decide(Mode::recall);
    ASSERT_EQ(rig.target(verdict.frame), shades(state)) << "seed " << seed;
    EXPECT_EQ(verdict.cycles.count, 1 + 2 + tau * (26 * 2 + 8));
  }
  EXPECT_GT(moved, 20);
}

TEST(DenseNetworks, TakeTheCyclesOfTheirFormulas) {
  // Frames of 15 pixels. A pass over R rows and C columns is ceil(R / 2) x ceil(C / 4) + 8.
  Rig rig({15, 1});
  const FrameId cs = rig.any_frame();
  Parameters hardware{{{"lanes", std::uint64_t{4}}, {"engines", std::uint64_t{2}}}};
  Response response;

  const auto hebbian = make_hebbian(rig.setup("hebbian", hardware));
  EXPECT_EQ(hebbian->learn(cs, cs, 0).cycles.count, 8 * 4 + 8);
  EXPECT_EQ(hebbian->recall(cs, response).count, 8 * 4 + 8);
  EXPECT_EQ(hebbian->cost().multiplies, 2 * 16 * 15);

  const auto hopfield = make_hopfield(rig.setup("hopfield", hardware));
  EXPECT_EQ(hopfield->learn(cs, cs, 0).cycles.count, 3 * (16 * 8 + 8));
  EXPECT_EQ(hopfield->learn(cs, cs, 1).cycles.count, 2 * (16 * 8 + 8)) << "a known pair changes nothing";
  const Cycles recalling = hopfield->recall(cs, response);
  EXPECT_EQ(recalling.count, (1 + hopfield->statistics().at("sweeps")) * (8 * 4 + 8));

  hardware.values.insert({{"hidden", std::uint64_t{3}}, {"epochs", std::uint64_t{10}}});
  const auto backprop = make_backprop(rig.setup("backprop", hardware));
  constexpr int first = 2 * 4 + 8;
  constexpr int second = 8 * 1 + 8;
  EXPECT_EQ(backprop->learn(cs, cs, 0).cycles.count, 2);
  EXPECT_EQ(backprop->settle().count, 10 * (2 * first + 3 * second + 2));
  EXPECT_EQ(backprop->settle().count, 0);
  EXPECT_EQ(backprop->recall(cs, response).count, first + second);
}

}  // namespace
}  // namespace tapline::testing
