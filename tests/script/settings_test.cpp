#include "sim/experiment/settings.hpp"

#include <array>

#include "sim/experiment/experiment.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

class SettingsTest : public ::testing::Test {
 protected:
  /// `mann`, with `set` on the config's first line and one `--set`.
  Netlist design(const std::string& set, const std::string& option) const {
    const std::string path = sandbox_.write("c.yaml", "set: " + set + "\ntopology: mann\nscript: []");
    return load_experiment(path, {parse_setting(option)}, registry_).netlist;
  }

 private:
  Sandbox sandbox_;
  Registry registry_ = shipped_kinds();
};

TEST_F(SettingsTest, TheCommandLineChangesWhatItNamesAndNoMoreHoweverEitherIsWritten) {
  for (const char* set : {"{net.lanes: 8, net.engines: 2}", "{net: {lanes: 8, engines: 2}}",
                          "{net: {engines: 2}, net.lanes: 8}", "{net.lanes: 8, net: {engines: 2}}"}) {
    for (const char* option : {"net.lanes=4", "net={lanes: 4}"}) {
      const Parameters net_1 = design(set, option).modules.at(4).parameters;
      EXPECT_EQ(net_1.whole("lanes"), 4U) << set << option;
      EXPECT_EQ(net_1.whole("engines"), 2U) << set << option;
    }
  }
}

TEST_F(SettingsTest, DelaysOverruleAConfigsNetworksButNotTheReverse) {
  constexpr std::array both{"{networks: 3, delays: [1, 2, 4]}", "{delays: [1, 2, 4], networks: 3}"};
  for (const char* set : {both[0], both[1], "{networks: 3}"}) {
    const Netlist netlist = design(set, "delays=[1,9]");
    EXPECT_EQ(netlist.modules.size(), 6U) << set;
    EXPECT_TRUE(holds(netlist.warnings.at(0),
                      {"c.yaml:1:", "'networks: 3' is overruled by 'delays', which lists 2"}));
  }
  for (const char* set : {both[0], both[1], "{delays: [1, 2, 4]}"})
    EXPECT_TRUE(refuses([&] { design(set, "networks=5"); }, {"make them agree"})) << set;
}

}  // namespace
}  // namespace tapline::testing
