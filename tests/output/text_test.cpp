#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <bit>
#include <cmath>
#include <random>

#include "sim/text/columns.hpp"
#include "sim/text/json.hpp"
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

TEST(JsonWriter, GivesEachItemALineOnlyWhereAsked) {
  constexpr auto lines = JsonWriter::Layout::line_per_item;
  const std::string text = json_text([](JsonWriter& writer) {
    const auto write_row = [&](int row) {
      writer.object([&] { writer.key("row").list(std::vector{row, -row}); });
    };
    writer.begin_object(lines);
    writer.add("on", true);
    writer.key("none").list(std::vector<int>{}, write_row, lines);
    writer.key("rows").list(std::vector{1, 2}, write_row, lines);
    writer.add("most", UINT64_MAX);
    writer.end_object();
  });
  EXPECT_EQ(text, R"({
  "on": true,
  "none": [],
  "rows": [
    {"row":[1,-1]},
    {"row":[2,-2]}
  ],
  "most": 18446744073709551615
}
)");
}

TEST(JsonWriter, WritesValidJsonForAnyTextOrNumber) {
  const std::string text = json_text([](JsonWriter& writer) {
    writer.begin_list();
    writer.list(std::vector<std::string_view>{{}, {"a\0\"\\\n", 5}, "é", "caf\xe9.csv", "\xe4\xb8"});
    writer.list(std::vector{2.0, 0.1, std::nan(""), -HUGE_VAL});
    writer.shortest(100000);
    writer.rounded(2.0 / 3, 6);
    writer.rounded(HUGE_VAL, 6);
    writer.end_list();
  });
  EXPECT_EQ(text, R"([["","a\u0000\"\\\n","é","caf�.csv","�"],[2.0,0.1,null,null],100000,0.666667,null])"
                  "\n");
}

TEST(JsonWriter, RealsReadBackExactlyAndComeInSmallPieces) {
  std::mt19937_64 random(1);
  std::vector<double> reals{0x1p53, 5e-324, -36.973846435546875};
  while (reals.size() < 20'000) {
    if (const auto real = std::bit_cast<double>(random()); std::isfinite(real)) reals.push_back(real);
    reals.push_back(static_cast<double>(random() >> random() % 64));
  }
  std::string text;
  JsonWriter writer([&](std::string_view piece) {
    EXPECT_LT(piece.size(), 70'000U);
    text += piece;
  });
  writer.list(reals);
  writer.finish();
  EXPECT_EQ(nlohmann::json::parse(text).get<std::vector<double>>(), reals);
}

}  // namespace
}  // namespace tapline::testing
