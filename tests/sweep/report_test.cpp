#include "tests/support/browser.hpp"

namespace tapline::testing {
namespace {

TEST(SweepReport, AnswersToKeysAndClicksAndPrints) {
  EXPECT_TRUE(passes_in_a_browser("tests.sweep.report_page_test.Controls"));
}

TEST(SweepReport, SaysWhatTheTerminalSays) {
  EXPECT_TRUE(passes_in_a_browser("tests.sweep.report_page_test.Verdicts"));
}

}  // namespace
}  // namespace tapline::testing
