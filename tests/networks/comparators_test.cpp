#include <gtest/gtest.h>

#include "tests/networks/rig.hpp"

namespace tapline::testing {
namespace {

class Comparing : public ::testing::Test {
 protected:
  void make(const Parameters& changes = {}) {
    comparator =
        make_average_comparator(rig.setup("average_comparator", changes, {Steps{1}, Steps{2}, Steps{4}}));
  }

  Answer says(const Image& image, float match = 1) {
    return {.mode = Mode::recall, .content = Content::frame, .frame = rig.id(image), .match = match};
  }

  void learn(const Image& image) {
    comparator->take(0, {.mode = Mode::learn, .content = Content::frame, .frame = rig.id(image)});
  }

  Verdict vote(const std::vector<Answer>& answers) {
    std::size_t input = 0;
    cycles = {};
    for (const Answer& answer : answers) {
      cycles += comparator->take(input, answer);
      input += answer.last ? 1 : 0;
    }
    const Verdict verdict = comparator->decide(Mode::recall);
    cycles += verdict.cycles;
    return verdict;
  }

  Image output(const std::vector<Answer>& answers) {
    const Verdict verdict = vote(answers);
    return verdict.content == Content::frame ? rig.pixels(verdict.frame) : Image{};
  }

  static constexpr Answer no_signal{.mode = Mode::recall, .content = Content::blank};
  static constexpr Answer unknown{.mode = Mode::recall, .content = Content::unknown};
  static constexpr Answer end{.mode = Mode::recall, .content = Content::end};
  const Image left{255, 0};
  const Image right{0, 255};
  const Image blend{127, 127};

  Rig rig{{2, 1}};
  std::unique_ptr<Comparator> comparator;
  Cycles cycles;
};

TEST_F(Comparing, AveragesOnlyTheNetworksThatCarryASignal) {
  make({{{"shades", std::uint64_t{256}}}});
  EXPECT_EQ(output({says({100, 10}), no_signal, says({140, 21})}), (Image{120, 15})) << "halves go down";
  EXPECT_EQ(vote({no_signal, no_signal, no_signal}).content, Content::unknown);
}

TEST_F(Comparing, HasAllThreeRulesForItsCoefficients) {
  const auto average = [&](const std::string& rule) {
    make({{{"shades", std::uint64_t{256}}, {"coefficients", rule}}});
    return output({says({0, 0}, 0.5F), says({70, 0}, 0.5F), says({126, 0}, 1)}).at(0);
  };
  EXPECT_EQ(average("equal"), 65);  // 196 / 3
  EXPECT_EQ(average("delay"), 38);  // (35 + 31.5) / 1.75
  EXPECT_EQ(average("match"), 80);  // (35 + 126) / 2, a half
}

TEST_F(Comparing, RoundsToTheNearestShade) {
  make({{{"shades", std::uint64_t{4}}}});
  EXPECT_EQ(output({says({42, 43})}), (Image{0, 85}));
  EXPECT_EQ(output({says({212, 213})}), (Image{170, 255}));
  make();
  EXPECT_EQ(output({says({127, 128})}), right);
}

TEST_F(Comparing, DoesNotKnowPastOneThird) {
  make();
  EXPECT_EQ(output({says(left), unknown, says(left)}), left);
  EXPECT_EQ(output({says(right), says(left), says(left)}), left);
  EXPECT_EQ(vote({says(left), unknown, no_signal}).content, Content::unknown);
  EXPECT_EQ(vote({says(left), unknown, says(right)}).content, Content::unknown);
  EXPECT_EQ(vote({says(left), end, end}).content, Content::end);
  EXPECT_EQ(vote({says({0, 0}), end, no_signal}).content, Content::unknown) << "an empty frame is no end";
}

TEST_F(Comparing, ABlendConflictsWithNeitherPartAndDecidesNothing) {
  make();
  EXPECT_EQ(output({says(blend), says(blend), says(left)}), left);
  EXPECT_EQ(vote({says(blend), says(right), says(left)}).content, Content::ambiguous);
  Answer first_of_set = says(left);
  first_of_set.last = false;
  EXPECT_EQ(output({first_of_set, says(right), says(right), no_signal}), right)
      << "a set counts as its blend";
}

TEST_F(Comparing, ConflictIsJudgedBeforeScalingAndTheAverageAfterIt) {
  make({{{"shades", std::uint64_t{256}}}});
  const Doubles dim{100, 0, 0};
  Answer scaled = says(left);
  scaled.field = dim;
  EXPECT_EQ(output({scaled, says(left), no_signal}), (Image{177, 0}));
}

TEST_F(Comparing, GreyDataGetsAllShadesAndAToleranceOfItsOwnRange) {
  make();
  learn({100, 140});
  EXPECT_EQ(output({says({100, 140}), says({110, 140}), no_signal}), (Image{105, 140}));
  EXPECT_EQ(vote({says({100, 140}), says({111, 140}), no_signal}).content, Content::unknown);
}

TEST_F(Comparing, TakesTheCyclesOfItsFormula) {
  make({{{"lanes", std::uint64_t{1}}}});
  vote({says(left), unknown, says(left)});
  EXPECT_EQ(cycles.count, (1 + 2) + 1 + (1 + 2 + 2) + (1 + 3 * 2));
}

TEST_F(Comparing, TheThresholdComparatorFiresOnTheMeanField) {
  comparator = make_threshold_comparator(rig.setup("threshold_comparator", {{{"threshold", 0.4}}}));
  const auto sums = [](const Doubles& field) {
    return Answer{.mode = Mode::recall, .content = Content::frame, .field = field};
  };
  EXPECT_EQ(output({sums({300, 100, 0}), no_signal, sums({-90, 100, 0})}), left)
      << "105 and 100, against 102";
  EXPECT_EQ(cycles.count, 2 + 1 + 2 + 2);
  EXPECT_EQ(vote({sums({0, 0, 103})}).content, Content::end);
  EXPECT_EQ(vote({no_signal}).content, Content::unknown);
}

}  // namespace
}  // namespace tapline::testing
