#include <fmt/format.h>

#include "modules/core/random.hpp"
#include "tests/patterns/loaded.hpp"

namespace tapline::testing {
namespace {

std::string as_utf16(const std::string& ascii) {
  std::string bytes = "\xff\xfe";
  for (const char letter : ascii) bytes += {letter, '\0'};
  return bytes;
}

Rows table_rows(const std::string& text, const std::string& options = "") {
  const Sandbox box;
  box.write("data.CSV", text);
  return Loaded(box, "{file: data.CSV, " + options + "}").rows();
}

TEST(CsvFiles, FormsThatPeopleSaveGiveTheCleanResult) {
  for (const std::string& text : std::vector<std::string>{
           "12,0,255\n7,8,9\n",
           "12,0,255\r\n7,8,9",
           "12,0,255\r7,8,9\r",
           "\ufeff12;0;255\r\n7;8;9\r\n",
           as_utf16("12\t0\t255\r\n7\t8\t9"),
           "12\t0\t255\n7\t8\t9\n",
           "12|0|255\n7|8|9\n",
           " 12  0 255\n  7  8   9\n",
           "12, 0, 255 \n7 ,8 ,9\n",
           "\"12\",\"0\",\"255\"\n\"7\",\"8\",\"9\"\n",
           "12,0,255,\n7,8,9,,\n",
           ",,\n,12,0,255\n,7,8,9\n",
           "\n\n12,0,255\n\n,,\n  \n7,8,9\n\n",
           "1.2e+01,0.000,2.55E2\n+7,8.,009\n",
           "1,2e+01;0,0;255\n7,00;8;9\n",
           "\"12,0\",\"0,0\",255\n7,8,9\n",
           "12,0\t0\t255\n7\t8\t9\n",
           "a,b,c\n12,0,255\n7,8,9\n",
           "\"a, \"\"x\"\"\",\"b\nb\",c\n12,0,255\n7,8,9\n",
           "t \260C;b;c\n12;0;255\n7;8;9\n",
           "sep=;\n12;0;255\n7;8;9\n",
           "Sensors; hall 3, east,,\nRate,100\n\na,b,c\nV,V,A\n12,0,255\n7,8,9\n",
           "2024 survey\n12,0,255\n7,8,9\nEnd of report\n",
           "Rate,100,Hz\na,b,c\n12,0,255\n7,8,9\n",
           "# made by \"savetxt\n12,0,255\n# 1,2,3\n7,8,9\n",
           "a,b,c\n12,0,255\na,b,c\n7,8,9\n",
           ",0,1,2\n0,12,0,255\n1,7,8,9\n",
           "\"\",\"a\",\"b\",\"c\"\n\"1\",12,0,255\n\"2\",7,8,9\n",
           "when,a,b,c,note\n2024-01-31 10:00,12,0,255,fine\n31.01.2024,7,8,9,\n",
           "cat,12,0,255\ndog,7,8,9\n",
           "Time series, hall 3, east\na,b,c\n12,0,255\n7,8,9\n",
           "a,b,c,remark\n12,0,255\n7,8,9,door open\n",
           "Time (s),a,b,c,label\ns,V,V,A,-\n1700000000,12,0,255,3\n1700000001,7,8,9,4\n",
           "\"Month\",\"a\",\"b\",\"c\"\n\"1990-01\",12,0,255\n\"1990-02\",7,8,9\n\nRiders a month\n",
           "1970 Q1,12,0,255\n1970 Q2,7,8,9\n",
           "Jan-90;12;0;255\nFeb-90;7;8;9\n",
           "Unnamed: 0,a,b,c\n5,12,0,255\n2,7,8,9\n",
           "a,b,c\n,V,V\n12,0,255\n7,8,9\n",
           "12,0,255,fine\n7,8,9,10:30\n"}) {
    try {
      EXPECT_EQ(table_rows(text), (Rows{{12, 0, 255}, {7, 8, 9}})) << text;
    } catch (const InputError& error) {
      ADD_FAILURE() << text << error.what();
    }
  }
}

TEST(CsvFiles, SensorValuesAreReadInEitherConvention) {
  // -1000 to 1550 spans 2550, so a pixel is (value + 1000) / 10.
  for (const std::string text : {"-1000,0.5\n1550,20\n", "-1000;0,5\n1550;20\n", "-1.000;0,5\n1.550,0;20\n",
                                 "\"-1,000\",0.5\n\"1,550\",20\n", "−1 000;0,5\n1\u00a0550;20\n",
                                 "-1'000;0.5\n1'550;20\n", "-1,000;0,000\n1,550;0,020\n"}) {
    EXPECT_EQ(table_rows(text), (Rows{{0, 100}, {255, 102}})) << text;
  }
  EXPECT_EQ(table_rows("0, 8.5, 9\n25.5, 1, 2\n"), (Rows{{0, 85, 90}, {255, 10, 20}}));
  EXPECT_EQ(table_rows("1.000, 2.550, 0\n0, 2.000, 1\n"), (Rows{{100, 255, 0}, {0, 200, 100}}));
  EXPECT_EQ(table_rows("0\t10.000\n20.000\t2.550.000\n"), (Rows{{0, 1}, {2, 255}}));
  EXPECT_EQ(table_rows("TRUE,false\nFALSE,True\n"), (Rows{{255, 0}, {0, 255}}));
  EXPECT_EQ(table_rows("level\n3\n4\n"), (Rows{{3}, {4}}));
  EXPECT_EQ(table_rows("0,1,2\n3,4,5\n"), (Rows{{0, 1, 2}, {3, 4, 5}}));
}

TEST(CsvFiles, FaultsAndAmbiguitiesAreRefusedWithLineAndCause) {
  const Sandbox box;
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "no rows of numbers"},
           {"a,b\n", "no rows of numbers"},
           {"1,2,3\n4,5,6\n\n7,8\n", ":4: column 3 is empty"},
           {"1,2\n4,5,6\n7,8,9\n", ":1: column 3 is empty"},
           {"1,2,3\n4,5,6\n7,8,9,1\n", ":3: column 4 holds '1'"},
           {"1,2,3\r\n4,,6\r\n7,8,9\r\n", ":2: column 2 is empty"},
           {"1,2,3\n4,NaN,6\n", ":2: column 2 holds 'NaN'"},
           {"NaN,NaN\n1,2\n", ":1: column 1 holds 'NaN'"},
           {"1,2\n#N/A,#DIV/0!\n", ":2: column 1 holds '#N/A'"},
           {"level\n１\n2\n", ":2: column 1 holds '１'"},
           {"v\n10\n20\n\"\"\n40\n", ":4: column 1 is empty"},
           {"v\r\n\"\"\r\n20\r\n", ":2: column 1 is empty"},
           {"v\n10\n\"\"", ":3: column 1 is empty"},
           {"day,v\n2024-01-01,\n2024-01-02,5\n", ":2: column 2 is empty"},
           {"2024-01-01,\n2024-01-02,5\n", ":1: column 2 is empty"},
           {"2024-01-01,ERR\n2024-01-02,5\n", ":1: column 2 holds 'ERR'"},
           {"day,v\n2024-01-01,5\n2024-01-02,\n", ":3: column 2 is empty"},
           {"month,v\nJan,\nFeb,5\n", ":2: column 2 is empty"},
           {"month,v\nJan,5\nFeb,\n", ":3: column 2 is empty"},
           {"a,b\n-,-\n1,2\n", ":2: column 1 holds '-'"},
           {"1;5 kg\n2;6 kg\n", ":1: column 2 holds '5 kg'"},
           {"1,2\n3,1e999\n", ":2: column 2 holds '1e999'"},
           {"x,2,3\n4,5,6\n7,8,9\n", ":1: column 1 holds 'x'"},
           {"1,2,3\nsecond run\n4,5,6\n", ":2: column 1 holds 'second run'"},
           {"1,2\n3,4\nTotal,6\n", ":3: column 1 holds 'Total'"},
           {"10:00,2\n10:01,4\nTotal,6\n", ":3: column 1 holds 'Total'"},
           {"1,12%\n2,13%\n", ":1: column 2 holds '12%'"},
           {"1,$5\n2,$6\n", ":1: column 2 holds '$5'"},
           {"1,2\n\"3,4\n5,6\n", ":2: a quote is opened and never closed"},
           {"1,5;2\n2.5;3\n", ":2: column 1 holds '2.5'; expected the decimal mark of the others"},
           {"1.234;7\n8;9\n", ":1: the '.' in '1.234' may mark decimals or group thousands"},
           {"7,\"1,234\"\n8,9\n", ":1: the ',' in '1,234'"},
           {"level\n1,5\n2,5\n", ":2: under a heading of one cell"},
           {"0,1,2\n9,8,7\n", ":1: this row may be a frame, or the numbers of the columns"},
           {std::string(600'000, ',') + "1\n", "limit of 262144 pixels"}}) {
    box.write("data.csv", text);
    EXPECT_TRUE(refuses_patterns(box, "{file: data.csv}", cause)) << text.substr(0, 80);
  }
}

/// Twelve rows, each with `first(row)` before a reading from 20.5 to 46.
template <typename First>
std::string readings_after(First first) {
  std::string text;
  for (int row = 0; row < 12; ++row) text += fmt::format("{},{}\n", first(row), row % 2 == 0 ? 20.5 : 46);
  return text;
}

TEST(CsvFiles, AColumnThatOnlyCountsIsLeftOutOrNamed) {
  const Sandbox box;
  Rows expected;
  for (int row = 0; row < 12; ++row) expected.push_back({row % 2 * 255});
  for (const std::string& rows :
       {readings_after([](int row) { return row; }), readings_after([](int row) { return 1990 + row; }),
        readings_after([](int row) { return 1'700'000'000 + 60 * row; }),
        readings_after([](int row) { return fmt::format("{:.3f}", row / 30.0); })}) {
    for (const std::string heading : {"Year", "t", "step", "id", "Unnamed: 0", "Jahr"})
      EXPECT_EQ(table_rows(fmt::format("{},v\n{}", heading, rows)), expected) << heading << rows;
    box.write("data.csv", rows);
    EXPECT_TRUE(
        refuses([&] { Loaded(box, "{file: data.csv}"); }, {"column 1 only counts", "'columns: 2..'"}));
    EXPECT_EQ(table_rows(rows, "columns: 2.."), expected);
    EXPECT_EQ(table_rows(rows, "columns: 1.., scale: [0, 1]").at(0).size(), 2U);
  }
  EXPECT_EQ(
      table_rows(",Year,v\n" + readings_after([](int row) { return fmt::format("{},{}", row, 1990 + row); })),
      expected);
  EXPECT_EQ(table_rows("v,Year\n7,1990\n3,1991\n9,1992\n4,1993\n"), (Rows{{7}, {3}, {9}, {4}}));
  const std::string uneven = readings_after([](int row) { return row * row; });
  EXPECT_EQ(table_rows("ms,v\n" + uneven), expected);
  box.write("data.csv", uneven);
  EXPECT_TRUE(refuses_patterns(box, "{file: data.csv}", "column 1 never falls"));

  // These are data: a temperature, the only column, and a ramp in every column.
  EXPECT_EQ(table_rows("t,v\n21,5\n20,6\n23,5\n"), (Rows{{21, 5}, {20, 6}, {23, 5}}));
  EXPECT_EQ(table_rows("t\n1\n2\n3\n"), (Rows{{1}, {2}, {3}}));
  EXPECT_EQ(table_rows("1,2,3\n4,5,6\n7,8,9\n"), (Rows{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}));
}

TEST(CsvFiles, AClassWithoutAHeaderIsNamed) {
  const Sandbox box;
  const auto refused = [&](const std::string& text, const std::string& options, const std::string& column,
                           const std::string& remedy) {
    box.write("data.tsv", text);
    return refuses([&] { Loaded(box, "{file: data.tsv, " + options + "}"); },
                   {column + " may be a class", remedy});
  };
  const std::string series = "2\t.2\t.4\t.6\t.8\n1\t.8\t.6\t.4\t.2\n";
  EXPECT_TRUE(refused(series, "", "column 1", "'columns: 2..'"));
  EXPECT_EQ(table_rows(series, "columns: 2.."), (Rows{{51, 102, 153, 204}, {204, 153, 102, 51}}));
  EXPECT_TRUE(refused(".2 .4 .6 .8 2\n.8 .6 .4 .2 1\n", "", "column 5", "'columns: 1..4'"));
  std::string picture;
  for (int pixel = 0; pixel < 784; ++pixel) picture += fmt::format(",{}", pixel % 256);
  const std::string digits = "5" + picture + "\n0" + picture + "\n";
  for (const std::string options : {"", "size: 28x28"})
    EXPECT_TRUE(refused(digits, options, "column 1", "'columns: 2..'"));
  EXPECT_TRUE(refused("y,a,b\n5,1,2\n0,3,4\n", "size: 2", "column 1", "'columns: 2..'"));
  EXPECT_EQ(table_rows(digits, "columns: 2.., size: 28x28").at(1).at(783), 783 % 256);
}

TEST(CsvFiles, AreReadFromGzip) {
  const Sandbox box;
  box.write("d.csv", "\ufeffa;b\n12;0\n7;8\n");
  gzip(box, "d.csv");
  EXPECT_EQ(Loaded(box, "{file: d.csv.gz, columns: [2, 1..]}").rows(), (Rows{{0, 12, 0}, {8, 7, 8}}));
  box.write("cut.csv.gz", box.read("d.csv.gz").substr(0, 30));
  EXPECT_TRUE(refuses_patterns(box, "{file: cut.csv.gz}", "cut short"));
}

TEST(CsvFiles, OptionsSettleWhatIsAmbiguous) {
  EXPECT_EQ(table_rows("0,1,2\n9,8,7\n", "header: true"), (Rows{{9, 8, 7}}));
  EXPECT_EQ(table_rows("0,1,2\n9,8,7\n", "header: false"), (Rows{{0, 1, 2}, {9, 8, 7}}));
  EXPECT_EQ(table_rows("level\n1,5\n2,5\n", "decimal: comma"), (Rows{{0}, {255}}));
  EXPECT_EQ(table_rows("level\n1,5\n2,5\n", "separator: comma"), (Rows{{1, 5}, {2, 5}}));
  EXPECT_EQ(table_rows("2.550;0\n10;20\n", "decimal: comma"), (Rows{{255, 0}, {1, 2}}));
  EXPECT_EQ(table_rows("label,a,b,c\n900,2,3,4\n901,5,6,7\n", "columns: [4, 2..3]"),
            (Rows{{4, 2, 3}, {7, 5, 6}}));
  EXPECT_EQ(table_rows("1\n2\n3\n4\n", "size: 2"), (Rows{{1, 2}, {3, 4}}));
}

TEST(CsvFiles, RandomTablesComeBackInEveryDialect) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random{seed};
    const char separator = ",;\t| "[random.below(5)];
    const std::string decimals =
        std::vector<std::string>{"", ".0", separator == ',' ? ".00" : ",00"}[random.below(3)];
    const std::string line_end = std::vector<std::string>{"\n", "\r\n", "\r", "\n\n"}[random.below(4)];
    Rows rows(1 + random.below(seed == 0 ? 20'000 : 6), std::vector<int>(2 + random.below(6)));
    std::string text;
    if (random.below(2) == 0) {
      for (std::size_t column = 0; column < rows[0].size(); ++column)
        text += "c" + std::to_string(column) + separator;
      text += line_end;
    }
    for (std::vector<int>& row : rows) {
      for (int& value : row) {
        value = 2 + static_cast<int>(random.below(254));
        text += std::to_string(value) + decimals + separator;
      }
      text.replace(text.size() - 1, 1, line_end);
    }
    ASSERT_EQ(table_rows(text, fmt::format("size: {}", rows[0].size())), rows) << text.substr(0, 200);
  }
}

}  // namespace
}  // namespace tapline::testing
