#include "sim/sweep/search/precisions.hpp"

#include <gtest/gtest.h>

#include <set>

namespace tapline::sweeps {
namespace {

double real_of(std::size_t number) { return static_cast<double>(number); }

TEST(Precisions, OneIsFoundByBisection) {
  for (std::size_t needed = 0; needed <= 8; ++needed) {
    std::set<Precisions> asked;
    const auto found = lowest_precisions({7}, std::nullopt, [&](const Precisions& at) {
      asked.insert(at);
      return PrecisionTrial{at[0] >= needed, 1, real_of(at[0])};
    });
    EXPECT_EQ(found, needed == 8 ? std::nullopt : std::optional{Precisions{needed}});
    EXPECT_LE(asked.size(), 5U);
  }
}

TEST(Precisions, OneIsTradedForAnother) {
  // Of the pairs with a product of 16 or more, 4 and 4 have the least sum. Lowering each in turn gives 2
  // and 8.
  const auto found = lowest_precisions({8, 8}, std::nullopt, [](const Precisions& at) {
    return PrecisionTrial{at[0] * at[1] >= 16, 1, real_of(at[0] + at[1])};
  });
  EXPECT_EQ(found, (Precisions{4, 4}));
}

TEST(Precisions, ASumMayHaveToBeWiderThanItsTerms) {
  const auto found = lowest_precisions({5, 9}, std::nullopt, [](const Precisions& at) {
    return PrecisionTrial{at[0] >= 1 && at[1] >= at[0] + 3, 1, real_of(at[0] + at[1])};
  });
  EXPECT_EQ(found, (Precisions{1, 4}));
}

TEST(Precisions, TheHighestStaysIfLoweringItTakesLogicUnlessOnlyThatFits) {
  for (const bool highest_fits : {true, false}) {
    const auto found = lowest_precisions({6}, std::nullopt, [&](const Precisions& at) {
      const bool is_highest = at[0] == 6;
      return PrecisionTrial{true, is_highest && !highest_fits ? 2.0 : 1.0,
                            real_of(at[0] + (is_highest ? 0 : 100))};
    });
    EXPECT_EQ(found, Precisions{highest_fits ? 6U : 0U});
  }
}

TEST(Precisions, OneIsRaisedIfThatAloneSavesArea) {
  const auto found = lowest_precisions({7, 7}, std::nullopt, [](const Precisions& at) {
    return PrecisionTrial{true, 1, at == Precisions{1, 0} ? 5 : real_of(10 + at[0] + at[1])};
  });
  EXPECT_EQ(found, (Precisions{1, 0}));
}

TEST(Precisions, ARivalMustBeUndercut) {
  const auto needs_three = [](const Precisions& at) { return PrecisionTrial{at[0] >= 3, 1, real_of(at[0])}; };
  EXPECT_EQ(lowest_precisions({7}, Precisions{3}, needs_three), std::nullopt);
  EXPECT_EQ(lowest_precisions({7}, Precisions{6}, needs_three), Precisions{3});
}

}  // namespace
}  // namespace tapline::sweeps
