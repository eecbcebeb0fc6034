#include <gtest/gtest.h>

#include <set>

#include "modules/core/kind.hpp"
#include "modules/networks/network.hpp"
#include "modules/parts/frame_port.hpp"

namespace tapline::testing {
namespace {

TEST(ShippedKinds, HardwareWidthsAndRecallThresholdsMayChangeAfterASave) {
  const std::set<std::string> free{"lanes", "engines", "bus", "pipeline", "recall_threshold"};
  const Registry registry = shipped_kinds();
  for (const auto& [name, kind] : registry.kinds()) {
    for (const ParameterSpec& spec : kind.parameters) {
      EXPECT_TRUE(spec.free_on_load || !free.contains(spec.name)) << name << "." << spec.name;
    }
  }
}

TEST(OwnKinds, MayGiveTotalsInPlaceOfPartsAndNameTheirExtras) {
  struct Totals final : Behaviour {
    Cost cost() const override {
      Cost cost{.stored = Bits{5}};
      FramePort(20, 16, Bits{8}).count_scoring(cost, 3);
      return cost;
    }
  };
  const Cost cost = Totals{}.cost();
  EXPECT_EQ((std::array{cost.stored.count, cost.read.count, cost.adds, cost.multiplies}),
            (std::array<std::uint64_t, 4>{5, 768, 180, 120}));
  const Kind kind{.provides = [](const Parameters&) { return std::string{"field"}; }, .needs = "places"};
  EXPECT_EQ(kind.provides({}), Extra::field);
  EXPECT_EQ(kind.needs, Extra::places);
  EXPECT_THROW(Extra{"place"}, std::logic_error);
}

}  // namespace
}  // namespace tapline::testing
