#include "sim/experiment/energy.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "sim/cost/power.hpp"
#include "tests/support/sandbox.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

TEST(Energy, ATableChargesAKindWithoutPartsByTheBitsThatItStores) {
  const auto picojoules = [](const EnergyTable& table, std::uint64_t bytes) {
    const Cost cost{
        .stored = Bits{8 * bytes}, .read = Bits{128}, .written = Bits{64}, .adds = 10, .multiplies = 5};
    return energy_by(table, {.cost = cost}).total();
  };
  const EnergyTable defaults;
  EXPECT_DOUBLE_EQ(picojoules(defaults, 8192), 3 * 10 + 1 + 1);
  EXPECT_DOUBLE_EQ(picojoules(defaults, 8193), 3 * 20 + 1 + 1);
  EXPECT_DOUBLE_EQ(picojoules(defaults, 1U << 30U), 3 * 100 + 1 + 1);

  Inputs inputs;
  const EnergyTable own = read_energy(parse_yaml("{add: 2, sram: {100: 1, 1e3: 7}}", "table"), inputs);
  EXPECT_DOUBLE_EQ(picojoules(own, 500), 3 * 7 + 20 + 1);
}

TEST(Energy, ATableChargesEachRamAtItsOwnSize) {
  const Hardware parts{.rams = {{"large", 1U << 16U, Bits{64}, Bits{64}},
                                {"small", 1024, Bits{64}, Bits{128}, Bits{64}, /*copies=*/100}}};
  EXPECT_DOUBLE_EQ(energy_by(EnergyTable{}, {.hardware = parts}).total(), 1 * 100 + 3 * 10);
}

TEST(Energy, ATablePricesOnlyOperationsAndAccesses) {
  const nlohmann::json total = Sandbox{}.result(R"(topology: mann
energy: {add: 2, multiply: 3, sram: {1: 64}}
pixel_bits: 8
script: [{learn: ABCD}, {recall: AB}]
)")["total"];
  const auto count = [&](const char* key) { return total[key].get<double>(); };
  ASSERT_GT(count("multiplies"), 0);
  EXPECT_NEAR(count("energy_estimate_pj"),
              2 * count("adds") + 3 * count("multiplies") + count("bits_read") + count("bits_written"), 1e-3);
}

}  // namespace
}  // namespace tapline::testing
