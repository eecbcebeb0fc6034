#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "modules/core/random.hpp"
#include "sim/report/timeline.hpp"
#include "tests/output/configs.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

TEST(RunReport, WorksInABrowserAndOnPaper) {
  EXPECT_TRUE(passes_in_a_browser("tests.output.report_page_test"));
}

TEST(RunReport, WithoutGraphvizThePageSaysSo) {
  const Sandbox sandbox;
  const ProcessResult run =
      run_process(find_program("env", "coreutils"),
                  {"PATH=" + sandbox.path(), build_path("bin/tapline"), "run",
                   sandbox.write("c.yaml", referee_config), "--report", sandbox.path("r.html")});
  EXPECT_EQ(run.status, 0);
  const std::string page = sandbox.read("r.html");
  EXPECT_TRUE(holds(page.substr(page.find("The netlist is not drawn"), 200), "graphviz"));
}

TEST(RunReport, AHugeRunGivesASmallPageThatSaysWhatIsMissing) {
  std::string config =
      "topology: mann\nset: {networks: 25}\npatterns: {random: {size: 64, active: 8}}\nscript:\n"
      "  - learn: {range: 0..299}\n  - recall: [0]\n";
  for (int entry = 0; entry < 300; ++entry) config += "  - {recall: [3], steps: 2}\n";
  const Sandbox sandbox;
  sandbox.result(config, {"--report", "r.html"});
  const std::string page = sandbox.read("r.html");
  EXPECT_LT(page.size(), 1'000'000U);
  for (const char* part : {"Entries left out here: 271", "The first 40 of 301 steps", ">285 more<",
                           "<th>10 more</th><th>vote</th>", "Left out: 12 less busy modules", "net x 25"}) {
    EXPECT_TRUE(holds(page, part));
  }
}

TEST(Timeline, BinsHoldWhatACountCycleByCycleGives) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random{seed};
    Timeline timeline(1);
    std::vector<Phase> by_cycle;
    for (int change = 0; change < 300; ++change) {
      const auto phase = static_cast<Phase>(random.below(4));
      timeline.module_state(Cycles{by_cycle.size()}, 0, phase, std::nullopt);
      by_cycle.insert(by_cycle.end(), random.below(2 + seed * seed), phase);
    }
    timeline.finish(Cycles{by_cycle.size()});

    const Timeline::Row& row = timeline.rows().front();
    Timeline::Row counted(ceil_div(by_cycle.size(), timeline.bin_cycles().count));
    for (std::size_t cycle = 0; cycle < by_cycle.size(); ++cycle) {
      Timeline::Bin& bin = counted[cycle / timeline.bin_cycles().count];
      if (by_cycle[cycle] != Phase::idle) ++(by_cycle[cycle] == Phase::stalled ? bin.upper : bin.lower);
    }
    ASSERT_EQ(row.size(), counted.size());
    EXPECT_LE(row.size(), 1024U);
    for (std::size_t bin = 0; bin < row.size(); ++bin) {
      EXPECT_EQ(std::pair(row[bin].lower, row[bin].upper), std::pair(counted[bin].lower, counted[bin].upper));
    }
  }
}

TEST(Timeline, TheCloseUpIsOfTheSlowestRecallStep) {
  Timeline timeline(1);
  const std::vector<std::pair<std::uint64_t, Mode>> steps{
      {0, Mode::learn}, {100, Mode::recall}, {110, Mode::recall}, {140, Mode::recall}};
  for (const auto& [edge, mode] : steps) timeline.step(Cycles{edge}, 0, {mode}, {mode});
  timeline.finish(Cycles{150});
  EXPECT_EQ(timeline.slowest().start, Cycles{110});
  EXPECT_EQ(timeline.slowest().cycles, Cycles{30});
}

}  // namespace
}  // namespace tapline::testing
