#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <sstream>

#include "modules/core/random.hpp"
#include "sim/report/timeline.hpp"
#include "tests/output/configs.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

/// Once the page has loaded, replaces it by what the browser made of it.
constexpr const char* page_survey = R"(<script>addEventListener("load", () => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const texts = (selector, root) => all(selector, root).map(element => element.textContent);
  const pixels = image => {
    const context = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    context.drawImage(image, 0, 0);
    return [...context.getImageData(0, 0, image.naturalWidth, image.naturalHeight).data].filter((_, at) => at % 4 == 0);
  };
  const survey = {
    title: document.title,
    scripts: all("script").length - 1,
    outside: all("[src], [href]").map(element => element.getAttribute("src") ?? element.getAttribute("href"))
                                 .filter(address => !/^(#|data:)/.test(address)),
    overflows: document.documentElement.scrollWidth > innerWidth,
    netlist: texts("#netlist svg text"),
    entries: all("article").map(article => ({
      strips: all(".strip", article).map(strip => texts("figcaption", strip)),
      pictures: all("img", article).map(pixels),
      wrong: texts(".wrong figcaption", article),
      badges: texts(".badge", article),
      steps: all("tbody tr", article).map(row => texts("td", row))})),
    drawn: all("#timeline svg").map(lane => lane.getBBox().width > 0),
    total: texts("#cost tfoot td")};
  document.body.textContent = "SURVEY " + [...new TextEncoder().encode(JSON.stringify(survey))].join(" ") + " END";
})</script>)";

nlohmann::json in_a_browser(const Sandbox& sandbox, const std::string& name) {
  const std::string page = sandbox.write("surveyed.html", sandbox.read(name) + page_survey);
  const std::string dom = open_in_browser(sandbox, page).out;
  std::istringstream bytes(dom.substr(dom.find("SURVEY ") + 7));
  std::string text;
  for (int byte = 0; bytes >> byte;) text += static_cast<char>(byte);
  return nlohmann::json::parse(text);
}

TEST(RunReport, ABrowserShowsNetlistFramesVotesTimelineAndCost) {
  using nlohmann::json;
  const Sandbox sandbox;
  sandbox.write("data.csv", "9,0,0,1\n0,200,0,2\n0,0,255,3\n");
  const ProcessResult run = sandbox.run(R"(topology: mann
patterns: {file: data.csv}
script: [{learn: [0, 1, 2]}, {recall: [0], expect: [1, 0]}])",
                                        {"--report", "r.html", "--json"});
  ASSERT_EQ(run.status, 1);
  const json page = in_a_browser(sandbox, "r.html");
  EXPECT_EQ(page["outside"], json::array());
  EXPECT_EQ(page["overflows"], false);
  EXPECT_TRUE(holds(page["netlist"].dump(), "\"net_3\""));

  const json& recall = page["entries"][1];
  EXPECT_EQ(recall["strips"], json::parse(R"([["0"], ["1", "2"], ["1", "0"]])"));
  EXPECT_EQ(recall["pictures"], json::parse("[[9,0,0,1], [0,200,0,2], [0,0,255,3], [0,200,0,2], [9,0,0,1]]"));
  EXPECT_EQ(recall["wrong"], json::parse(R"(["2"])"));
  EXPECT_EQ(recall["badges"][0], "unmet: output 2 is 2, but 0 was expected");
  EXPECT_EQ(recall["steps"][2], json::parse(R"(["3", "", "1 → {2}", "0 → {2}", "·", "2, 2/2", "2"])"));
  // The script and eight modules over the whole run, and the modules again in its slowest step.
  EXPECT_EQ(page["drawn"], json(std::vector<bool>(17, true)));
  std::string stored = page["total"][4];
  std::erase(stored, ',');
  EXPECT_EQ(stored, json::parse(run.out)["total"]["stored_bits"].dump());
}

TEST(RunReport, NamesStayTextInABrowser) {
  const Sandbox sandbox;
  sandbox.write("<b>'x\".yaml", awkward_names_config);
  ASSERT_EQ(sandbox.tapline({"run", "<b>'x\".yaml", "--report", "r.html"}).status, 0);
  EXPECT_FALSE(holds(sandbox.read("r.html"), "<b>'x"));
  const nlohmann::json page = in_a_browser(sandbox, "r.html");
  EXPECT_EQ(page["title"], "<b>'x\" · tapline run");
  EXPECT_EQ(page["scripts"], 0);
  EXPECT_EQ(page["outside"], nlohmann::json::array());
  const std::vector<std::string> names{"<script>document.title='run'</script>",
                                       "'\"><img src=x>'",
                                       "=1+1",
                                       "$(x)",
                                       "\\x1b[31mred",
                                       "'?red?x'",
                                       "'a\\x0a^>1 b'"};
  EXPECT_EQ(page["entries"][1]["strips"][1], names);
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
                           "<th>10 more</th><th>vote</th>", "Left out: 12 more modules", "net x 25"}) {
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

    const Timeline::Lane& lane = timeline.lanes().front();
    Timeline::Lane counted(ceil_div(by_cycle.size(), timeline.bin_cycles().count));
    for (std::size_t cycle = 0; cycle < by_cycle.size(); ++cycle) {
      Timeline::Bin& bin = counted[cycle / timeline.bin_cycles().count];
      if (by_cycle[cycle] != Phase::idle) ++(by_cycle[cycle] == Phase::stalled ? bin.upper : bin.lower);
    }
    ASSERT_EQ(lane.size(), counted.size());
    EXPECT_LE(lane.size(), 1024U);
    for (std::size_t bin = 0; bin < lane.size(); ++bin) {
      EXPECT_EQ(std::pair(lane[bin].lower, lane[bin].upper),
                std::pair(counted[bin].lower, counted[bin].upper));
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
