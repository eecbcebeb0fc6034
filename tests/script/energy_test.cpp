#include "sim/experiment/energy.hpp"

#include <gtest/gtest.h>

#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

TEST(Energy, ChargesMemoryByTheSizeOfTheRam) {
  const auto with_bytes = [](std::uint64_t bytes) {
    return Cost{
        .stored = Bits{8 * bytes}, .read = Bits{128}, .written = Bits{64}, .adds = 10, .multiplies = 5};
  };
  const EnergyTable defaults;
  EXPECT_DOUBLE_EQ(defaults.picojoules(with_bytes(8192)), 3 * 10 + 1 + 1);
  EXPECT_DOUBLE_EQ(defaults.picojoules(with_bytes(8193)), 3 * 20 + 1 + 1);
  EXPECT_DOUBLE_EQ(defaults.picojoules(with_bytes(1U << 30U)), 3 * 100 + 1 + 1);

  Inputs inputs;
  const EnergyTable own = read_energy(parse_yaml("{add: 2, sram: {100: 1, 1e3: 7}}", "table"), inputs);
  EXPECT_DOUBLE_EQ(own.picojoules(with_bytes(500)), 3 * 7 + 20 + 1);
}

}  // namespace
}  // namespace tapline::testing
