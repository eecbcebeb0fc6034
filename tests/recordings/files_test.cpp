#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "modules/core/random.hpp"
#include "sim/patterns/channel_scale.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/recordings.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

class RecordingFiles : public ::testing::Test, public Sandbox {
 protected:
  Recordings load(const std::string& options) const {
    Inputs inputs;
    return read_recordings(parse_yaml(options, path("config.yaml")), inputs);
  }

  /// `label: 1 2 | 3 4; ` for each recording, with a bar between frames.
  std::string listing(const std::string& options) const {
    const Recordings recordings = load(options);
    const std::size_t pixels = recordings.shape.pixels();
    std::string text;
    for (const Recording& item : recordings.items) {
      text += item.label + ":";
      for (std::size_t at = 0; at < item.size * pixels; ++at) {
        text += fmt::format("{} {}", at > 0 && at % pixels == 0 && pixels > 1 ? " |" : "",
                            number_at(recordings.numbers, item.first * pixels + at));
      }
      text += "; ";
    }
    return text;
  }

  void run_tool(const std::string& program, const std::vector<std::string>& arguments) const {
    const ProcessResult ran = run_process(program, arguments, {.folder = path()});
    ASSERT_EQ(ran.status, 0) << ran.err;
  }
  void numpy(const std::string& code) const {
    run_tool("/usr/bin/python3", {"-c", "import numpy as np\n" + code});
  }

  ::testing::AssertionResult is_refused(const std::string& options,
                                        const std::vector<std::string>& parts) const {
    return refuses([&] { load(options); }, parts);
  }
};

TEST_F(RecordingFiles, ASeriesFileGivesChannelsLabelsAndUnequalLengths) {
  write("a.ts",
        "# A note\r\n@problemName x\r\n@CLASSLABEL True Up down\r\n@DATA\r\n1,2,3:4,5,6:up\r\n\r\n-1.5, "
        "2e1:7,8: down\r\n");
  EXPECT_EQ(listing("{file: a.ts}"), "Up: 1 4 | 2 5 | 3 6; down: -1.5 7 | 20 8; ");
  write("b.ts", "@classLabel false\n@data\n?,2,?,?,8,NaN\n");
  EXPECT_EQ(listing("{file: b.ts}"), ": 2 2 4 6 8; ");
  EXPECT_TRUE(holds(load("{file: b.ts}").warnings.at(0), {"b.ts:3", "missing in all: 3"}));
}

TEST_F(RecordingFiles, AFaultySeriesFileGetsItsLineAndCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"1,2:a\n", "no line `@data`"},
           {"@data\n", "no recording"},
           {"@data\n1,x:a\n", "a.ts:2: value 2 is 'x'"},
           {"@data\n1,inf:a\n", "a.ts:2: value 2 is 'inf'"},
           {"@data\n1,2:a\n1,2", "a.ts:3: expected the values, a colon and the class"},
           {"@data\n1:2:a\n1:a\n", "a.ts:3: this recording has 1 channels; expected 2"},
           {"@classLabel true a\n@data\n1:b\n", "a.ts:3: the class 'b'"},
           {"@equalLength true\n@seriesLength 3\n@data\n1,2:b\n", "a.ts:4: a channel has 2 values"},
           {"@timeStamps true\n@data\n(0,1):a\n", "a.ts:1: values with time stamps"},
           {"@targetLabel true\n@data\n1:0.5\n", "no classes"}}) {
    write("a.ts", text);
    EXPECT_TRUE(is_refused("{file: a.ts}", {cause}));
  }
}

TEST_F(RecordingFiles, ATableHasARecordingInEachRowHoweverItWasSaved) {
  for (const auto& [label, text] : std::vector<std::pair<std::string, std::string>>{
           {"1", "1\t0.5\t7\t3\n2\t4\t9\tNaN\n1\t8\t6\tNaN\n"},
           {"1", "1,0.5,7,3\n2,4,9\n1,8,6\n"},
           {"1", "  1.0000000e+00  5.0e-01  7  3\n  2.0000000e+00  4  9\n  1.0000000e+00  8  6\n"},
           {"1", "kind,0,1,2\n1,0.5,7,3\n2,4,9,\n1,8,6,\n"},
           {"kind", "kind,a,b,c\n,-,-,-\n1,0.5,7,3\n2,4,9,\n1,8,6,\n"},
           {"4", "0.5,7,3,1\n4,9,,2\n8,6,,1\n"},
           {"kind", "My study\r\nid;t0;t1;t2;Kind\r\n7;0,5;7;3;1\r\n\r\n3;4;9;;2\r\n5;8;6;;1\r\n"},
           {"y", ",y,0,1,2\n0,1,0.5,7,3\n1,2,4,9,\n2,1,8,6,\n"}}) {
    write("a.csv", text);
    EXPECT_EQ(listing("{file: a.csv, label: " + label + "}"), "1: 0.5 7 3; 2: 4 9; 1: 8 6; ") << text;
  }
  write("a.csv", "up,1,2,3,4\n\"a, b\",9,8,7,6\n");
  EXPECT_EQ(listing("{file: a.csv, label: 1, size: 2}"), "up: 1 2 | 3 4; a, b: 9 8 | 7 6; ");
  EXPECT_TRUE(is_refused("{file: a.csv, label: kind}", {"is headed 'kind'"}));
  EXPECT_TRUE(is_refused("{file: a.csv, label: 9}", {"column 9 has no label"}));
  write("a.csv", "a,1,2\nb,4,6\nTotal,5,8\n");
  EXPECT_TRUE(is_refused("{file: a.csv, label: 1}", {"a.csv:3: this row holds totals"}));
  write("a.csv", "a,1,2,3\nb,4,,6\na,7,9,8\n");
  EXPECT_TRUE(is_refused("{file: a.csv, label: 1}", {"a.csv:2", "column 3 is empty"}));
}

TEST_F(RecordingFiles, AnArrayTakesItsLabelsFromAnyList) {
  numpy(R"(x = np.array([[[1, 2], [3, 4]], [[5, 6], [np.nan, np.nan]]])
np.save("x.npy", x); np.save("fortran.npy", np.asfortranarray(x.astype("f4")))
np.save("whole.npy", [7, 8]); np.save("real.npy", [[7.], [8.]]); np.save("text.npy", ["7", "8"])
np.save("bytes.npy", [b"7", b"8"]); np.save("wide.npy", np.array(["é", "long"], ">U4")); np.save("hot.npy", np.eye(2))
x[0, 1, 0] = np.nan; np.save("gap.npy", x))");
  write("plain.txt", "7\n8\n");
  write("headed.csv", "class\r\n7.0\r\n8.0\r\n");
  for (const std::string labels :
       {"whole.npy", "real.npy", "text.npy", "bytes.npy", "plain.txt", "headed.csv"})
    EXPECT_EQ(listing("{file: x.npy, labels: " + labels + "}"), "7: 1 2 | 3 4; 8: 5 6; ") << labels;
  EXPECT_EQ(listing("{file: fortran.npy, labels: wide.npy}"), "é: 1 2 | 3 4; long: 5 6; ");
  write("three.txt", "7\n8\n9\n");
  EXPECT_TRUE(is_refused("{file: x.npy, labels: three.txt}", {"3 labels, but there are 2 recordings"}));
  EXPECT_TRUE(is_refused("{file: x.npy, labels: hot.npy}", {"one-hot"}));
  EXPECT_TRUE(is_refused("{file: gap.npy, labels: plain.txt}", {"[0, 1, 0] is nan"}));
}

TEST_F(RecordingFiles, AFolderHasAFolderForEachClass) {
  write("set/10/a.csv", "x,y\n5,1\n");
  write("set/2/take10.csv", "x,y\n3,9\n");
  write("set/2/take9.csv", "x,y\n1,2\n7,4\n");
  for (const char* other : {"set/README.txt", "set/2/Thumbs.db", "set/.git/x", "set/__MACOSX/2/x"})
    write(other, "no data");
  EXPECT_EQ(listing("{file: set}"), "2: 1 2 | 7 4; 2: 3 9; 10: 5 1; ");
  EXPECT_TRUE(holds(load("{file: set}").warnings.at(0), {"README.txt", "Thumbs.db"}));
  EXPECT_EQ(listing("{file: set/2, label: file_name}"), "take9: 1 2 | 7 4; take10: 3 9; ");
  EXPECT_EQ(listing("{file: set/2/}"), ": 1 2 | 7 4; : 3 9; ");
  write("set/10/b.csv", "x\n5\n");
  EXPECT_TRUE(is_refused("{file: set}", {"b.csv: no column is headed 'y'"}));
}

TEST(ChannelScales, SpanTheValuesWithTailsForOutliers) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random{seed};
    const double size = std::pow(10, static_cast<double>(random.below(13)) - 6);
    std::vector<double> values(100 + random.below(2000));
    for (double& value : values) value = size * (3 + random.unit());
    const auto [low, high] = std::ranges::minmax(values);
    EXPECT_EQ(channel_scale(values, true), (Scale{low, high}));
    values.push_back(size * 7);
    EXPECT_EQ(channel_scale(values, true), (Scale{.low = low, .high = high, .greatest = size * 7}))
        << "one spike";
    values.insert(values.end(), values.size() / 20, -9999 * size);
    EXPECT_EQ(channel_scale(values, true), (Scale{low, high, 0, 0, -9999 * size, size * 7}))
        << "and a code for no reading";
  }
  std::vector<double> rare_event(1000);
  rare_event[5] = 40;
  EXPECT_EQ(channel_scale(rare_event, true), (Scale{0, 40}));
  EXPECT_EQ(channel_scale({-3, -3}, true).value(0), -3);
}

TEST(ChannelScales, HeavyTailsAreCurvedAndEachLevelComesBack) {
  Random random{1};
  std::vector<double> values(5000);
  for (double& value : values) value = (random.unit() - 0.5) * (random.below(10) == 0 ? 600 : 2);
  EXPECT_FALSE(channel_scale(values, false).is_curved());
  const Scale scale = channel_scale(values, true);
  EXPECT_GT(scale.pixel(0.5) - scale.pixel(-0.5), 16);
  for (int level = 0; level < 256; ++level) EXPECT_EQ(scale.pixel(scale.value(level)), level);
}

}  // namespace
}  // namespace tapline::testing
