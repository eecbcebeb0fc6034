#include <gtest/gtest.h>

#include "sim/text/columns.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline::testing {
namespace {

TEST(Printable, EscapesWhatIsNotPlainText) {
  EXPECT_EQ(printable("é 中\t\x7f\u009b"), "é 中\\x09\\x7f\\x9b");
  EXPECT_EQ(printable(std::string{'a', '\xe2', '\x80', '\xae', 'b'}), "a\\u202eb");
  EXPECT_EQ(printable("a\xff"), "a\ufffd");
}

TEST(Printable, CountsColumnsAsATerminalDoes) {
  EXPECT_EQ(width_of("a中e\u0301"), 4U);
  EXPECT_EQ(cut_to("中文字", 4), "中…");
  EXPECT_EQ(aligned({{"中", "1"}, {"abc", "22"}}, 1, 1), " 中    1\n abc  22\n");
}

TEST(Printable, NumbersNeverRoundToAllOrNothing) {
  EXPECT_EQ(percent(99'999, 100'000), ">99.9%");
  EXPECT_EQ(percent(1, 100'000), "<0.1%");
  EXPECT_EQ(percent(1, 8), "12.5%");
  EXPECT_EQ(percent(0, 0), "-");
  EXPECT_EQ(with_tenths(999.96), "1,000.0");
  EXPECT_EQ(in_brief(999'600), "1 M");
  EXPECT_EQ(from_pico(216'121, "J"), "216 nJ");
}

}  // namespace
}  // namespace tapline::testing
