#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/browser.hpp"
#include "tests/support/paths.hpp"
#include "tests/sweep/sweep_support.hpp"

namespace tapline::testing {
namespace {

using ::testing::HasSubstr;

/// Opens the report in Chromium, where report_reader.js uses it as a person would and says what it saw.
nlohmann::json seen_in_report(const SweepBox& box) {
  const std::string watch =
      "<script>const errors = []; onerror = (message) => errors.push(message);</script>";
  std::string page = box.read("out/report.html");
  page.insert(page.rfind("</body>"),
              "<script>" + read_file(source_path("tests/sweep/report_reader.js")) + "</script>");
  page.insert(page.find("<main>"), watch);
  const ProcessResult ran = open_in_browser(box, box.write("page.html", page));
  const std::string mark = R"(<script id="seen" type="application/json">)";
  const std::size_t start = ran.out.rfind(mark);
  if (start == std::string::npos) throw std::runtime_error("the page did not run: " + ran.err);
  return nlohmann::json::parse(
      ran.out.substr(start + mark.size(), ran.out.rfind("</script>") - start - mark.size()));
}

TEST(SweepReport, ChartsSortsAndFiltersAndKeepsTextAsText) {
  const SweepBox box;
  const std::string hostile = "</script><img src=x onerror=hacked=1>\"'.yaml";
  box.write(hostile, "add: 1");
  box.write("plain.yaml", "add: 2");
  const std::string vary =
      "accuracy: 1\nvary:\n  energy: [plain.yaml, " + nlohmann::json(hostile).dump() + "]\n  seed: 1..4\n";
  // The last design is never run, so its 8 points are pending.
  box.rows_of(vary + "  networks: [1, 10, 4]");
  box.describe(vary + "  networks: [1, 10, 4, 2]");
  ASSERT_EQ(box.sweep({"--collect"}).status, 1);

  const nlohmann::json seen = seen_in_report(box);
  EXPECT_EQ(seen["errors"], nlohmann::json::array());
  EXPECT_EQ(seen["images"], 0);
  EXPECT_EQ(seen["answer"], "energy=plain.yaml networks=4");
  EXPECT_EQ(seen["answerByEnergy"], "energy=" + hostile + " networks=4");
  EXPECT_THAT(seen["failures"].get<std::string>(), HasSubstr("8 pending"));
  EXPECT_EQ(seen["paintedCharts"], 4);
  EXPECT_EQ(seen["keys"].get<Texts>(), (Texts{"energy", "seed", "networks"}));
  EXPECT_EQ(seen["front"].get<std::vector<double>>(), (std::vector<double>{0.5, 0.5, 1, 1}));
  EXPECT_EQ(seen["ascending"].get<Texts>(), (Texts{"1", "1", "2", "2", "4", "4", "10", "10"}));
  EXPECT_EQ(seen["descending"].get<Texts>(), (Texts{"10", "10", "4", "4", "2", "2", "1", "1"}));
  EXPECT_EQ(seen["byBits"].get<Texts>(), (Texts{"1", "1", "4", "4", "10", "10", "2", "2"}));
  EXPECT_EQ(seen["pages"].get<Texts>(), (Texts{"1 to 25 of 32", "26 to 32 of 32", "1 to 8 of 8"}));
  EXPECT_EQ(seen["ringCommand"], box.results().at(18).at("command"));
  EXPECT_EQ(seen["lastCell"], hostile);
  EXPECT_EQ(seen["lastCommand"], box.results().at(28).at("command"));
}

}  // namespace
}  // namespace tapline::testing
