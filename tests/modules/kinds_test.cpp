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

}  // namespace
}  // namespace tapline::testing
