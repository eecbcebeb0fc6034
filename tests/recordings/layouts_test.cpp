// The ways in which loggers and people lay out their recordings.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "sim/patterns/numbers.hpp"
#include "sim/patterns/recordings.hpp"
#include "tests/patterns/loaded.hpp"

namespace tapline::testing {
namespace {

class Layouts : public ::testing::Test, public Sandbox {
 protected:
  Recordings load(const std::string& options) const {
    Inputs inputs;
    return read_recordings(parse_yaml(options, path("config.yaml")), inputs);
  }

  /// The channels' names, and then `label: 1 2 | 3 4;` for each recording.
  std::string listing(const std::string& options) const {
    const Recordings recordings = load(options);
    const std::size_t pixels = recordings.shape.pixels();
    std::string text;
    for (const std::string& channel : recordings.encoding.channels) text += channel + " ";
    for (const Recording& item : recordings.items) {
      text += item.label + ":";
      for (std::size_t at = 0; at < item.size * pixels; ++at) {
        text += fmt::format("{} {}", at > 0 && at % pixels == 0 ? " |" : "",
                            number_at(recordings.numbers, item.first * pixels + at));
      }
      text += ";";
    }
    return text;
  }

  std::string table(const std::string& text, const std::string& options = "") const {
    write("d.txt", text);
    return listing("{file: d.txt, " + options + "}");
  }

  bool warns(const std::string& options, const std::string& words) const {
    return std::ranges::any_of(load(options).warnings, [&](const std::string& warning) {
      return warning.find(words) != std::string::npos;
    });
  }
};

TEST_F(Layouts, TimesAreLeftOutWhereverTheyStand) {
  for (const std::string text :
       {"time,seconds_elapsed,x,y\n1e18,0.01,1.5,7\n2e18,0.02,4,2\n3e18,0.04,3,5\n",
        "x,y,time_ms\n1.5,7,0\n4,2,17\n3,5,40\n", "x,timeMs,y\n1.5,0,7\n4,17,2\n3,40,5\n",
        "time,x,y\n0,1.5,7\n,4,2\n40,3,5\n", "x,y,elapsed (s)\n1.5,7,0\n4,2,\n3,5,2\n",
        "x:1.5,y:7\nx:4,y:2\nx:3,y:5\n", "x=1.5 y=7\nx=4 y=2\nx=3 y=5\n",
        "12:01:00.000 -> x,y\n12:01:00.010 -> 1.5,7\n12:01:00.033 -> 4,2\n12:01:00.066 -> 3,5\n"}) {
    EXPECT_EQ(table(text), "x y : 1.5 7 | 4 2 | 3 5;") << text;
  }
  EXPECT_EQ(table("reaction_time,y\n3,7\n1,2\n2,5\n"), "reaction_time y : 3 7 | 1 2 | 2 5;");
}

TEST_F(Layouts, UnixTimesAreLeftOutWhateverTheirHeading) {
  for (const std::int64_t unit : {1, 1000, 1'000'000'000}) {
    for (const int way : {1, -1}) {
      std::string text = "v,when\n";
      for (int row = 0; row < 5; ++row)
        text += fmt::format("{},{}\n", row * row, (1'700'000'000 + way * row) * unit);
      EXPECT_EQ(table(text), way > 0 ? "v : 0 | 1 | 4 | 9 | 16;" : "v : 16 | 9 | 4 | 1 | 0;") << text;
    }
  }
  write("d.csv", "people,v\n1.0e9,3\n1.1e9,1\n1.2e9,4\n1.3e9,1\n1.4e9,5\n");
  EXPECT_EQ(load("{file: d.csv}").shape.pixels(), 2U);
}

TEST_F(Layouts, AColumnWithTheSameStepsInEveryClassIsAClock) {
  const auto channels = [&](int step_of_a, int step_of_b, const std::string& options = "") {
    for (const auto& [label, step] : {std::pair{"a", step_of_a}, {"b", step_of_b}}) {
      std::string text = "x,k,y\n";
      // With jitter, and a lost sample.
      for (int row = 0; row < 30; ++row)
        text += fmt::format("{},{},{}\n", row % 3, 5000 + step * (row + row / 20) + row % 2, row % 4);
      write(fmt::format("d/{}/1.csv", label), text);
    }
    return load("{file: d, " + options + "}").encoding.channels;
  };
  using Names = std::vector<std::string>;
  EXPECT_EQ(channels(20, 20), (Names{"x", "y"}));
  EXPECT_NE(listing("{file: d}").find("b: 0 0 | 1 1 | 2 2 | 0 3 |"), std::string::npos);
  EXPECT_EQ(channels(-20, -20), (Names{"x", "y"}));
  EXPECT_TRUE(warns("{file: d}", "'newest_first: true'"));
  for (const Names& kept : {channels(20, 30), channels(20, -20), channels(20, 20, "columns: 1..")})
    EXPECT_EQ(kept, (Names{"x", "k", "y"}));
  EXPECT_EQ(load("{file: d/a/1.csv}").shape.pixels(), 3U) << "one series may hold a ramp";
  EXPECT_TRUE(warns("{file: d/a/1.csv}", "'k' rises in even steps"));
  for (const std::string label : {"a", "b"})
    write("ramps/" + label + "/1.csv", "x,y\n1,2\n2,4\n3,6\n4,8\n5,10\n");
  EXPECT_EQ(load("{file: ramps}").shape.pixels(), 2U);
}

TEST_F(Layouts, RowsWithTheNewestFirstAreReadFromTheLast) {
  for (const std::string text :
       {"time_ms,v\n40,3\n17,4\n0,1\n", "v,timestamp\n3,9\n4,8\n1,2\n", "Year,v\n2003,3\n2002,4\n2001,1\n",
        "id,day,v\n0,2024-02-01,3\n1,2024-01-31,4\n2,2023-12-31,1\n",
        "day,v\n01/02/2024,3\n31/01/2024,4\n30/01/2024,1\n", "day,v\n2/1/2024,3\n1/31/2024,4\n1/30/2024,1\n",
        "day,v\n1 Mar 2024,3\n2 Feb 2024,4\n3 Jan 2024,1\n", "month,v\nJan 2024,3\nDec 2023,4\nNov 2023,1\n",
        "day,v\n\"Feb 1, 2024 10:00\",3\n\"Jan 31, 2024 11:00\",4\n\"Jan 30, 2024 12:00\",1\n",
        "day,v\n1/1/24,3\n31/12/23,4\n30/12/23,1\n", "at,v\n12:00:01.5,3\n12:00:01.25,4\n12:00:01,1\n"}) {
    EXPECT_EQ(table(text), "v : 1 | 4 | 3;") << text;
    EXPECT_TRUE(warns("{file: d.txt}", "'newest_first: false'")) << text;
    EXPECT_EQ(table(text, "columns: [v]"), "v : 1 | 4 | 3;") << text;
    EXPECT_EQ(table(text, "newest_first: false"), "v : 3 | 4 | 1;") << text;
  }
  EXPECT_EQ(table("v\n3\n4\n1\n", "newest_first: true"), "v : 1 | 4 | 3;");
  EXPECT_EQ(table("time,x,y,is\n9,1,7,a\n8,4,2,a\n7,3,5,b\n6,8,6,b\n", "label: is"),
            "x y a: 4 2 | 1 7;b: 8 6 | 3 5;");
  EXPECT_TRUE(refuses([&] { table("time,date,v\n3,1,7\n2,2,4\n1,3,5\n"); }, {"'newest_first: true'"}));
}

TEST_F(Layouts, OtherRowsKeepTheirOrder) {
  EXPECT_EQ(table("lap_time,v\n60,3\n51,4\n50,1\n"), "lap_time v : 60 3 | 51 4 | 50 1;");
  EXPECT_EQ(table("time_left,v\n5,3\n4,4\n3,1\n2,5\n1,9\n"), "v : 3 | 4 | 1 | 5 | 9;");
  EXPECT_EQ(table("day,v\n12/01/2024,3\n09/02/2024,4\n08/03/2024,1\n"), "v : 3 | 4 | 1;");
  EXPECT_EQ(table("day,v\n12-Jan-24,3\n09-Feb-24,4\n08-Mar-24,1\n"), "v : 3 | 4 | 1;");
  EXPECT_EQ(table("day,v\n12/01/24,3\n09/02/24,4\n08/03/24,1\n"), "v : 3 | 4 | 1;");
  write("y.txt", "a\nb\nc\n");
  EXPECT_EQ(table("time,v0,v1\n9,3,1\n8,4,7\n7,1,5\n", "labels: y.txt"), "a: 3 | 1;b: 4 | 7;c: 1 | 5;");
  write("d.csv", "time,v\n9,3\n8,4\n7,1\n");
  Inputs inputs;
  const Node options = parse_yaml("{file: d.csv}", path("config.yaml"));
  EXPECT_EQ(number_at(read_recordings(options, inputs, {.pixels = 1, .legacy = 2}).numbers, 0), 3);
}

TEST_F(Layouts, AnExactHeadingWinsOverOneInAnotherCase) {
  write("d/1.csv", "v,V\n1,7\n");
  write("d/2.csv", "V,v\n2,4\n");
  EXPECT_EQ(listing("{file: d}"), "v V : 1 7;: 4 2;");
  write("d/2.csv", "v,w\n2,4\n");
  EXPECT_TRUE(refuses([&] { load("{file: d}"); }, {"no column is headed 'V'"}));
  EXPECT_EQ(table("y,Y\n1,a\n7,b\n", "label: Y, rows: readings"), "y a: 1;b: 7;");
}

TEST_F(Layouts, ANamedColumnBesideNumberedStepsIsLeftOut) {
  const std::string both = "a: 1 | 7 | 4;b: 2 | 5 | 3;";
  EXPECT_EQ(table("subject,label,v0,v1,v2\n100,a,1,7,4\n104,b,2,5,3\n", "label: label"), both);
  EXPECT_EQ(table("label,0,1,2,age\na,1,7,4,30\nb,2,5,3,41\n", "label: label"), both);
  EXPECT_EQ(table("label,t-2,t-1,t-0\na,1,7,4\nb,2,5,3\n", "label: label"), both);
  EXPECT_EQ(table("label,jan,feb,mar\na,1,7,4\nb,2,5,3\n", "label: label"), both);
  write("y.txt", "a\nb\n");
  EXPECT_EQ(table("subject,v0,v1,v2\n100,1,7,4\n104,2,5,3\n", "labels: y.txt"), both);
  EXPECT_EQ(load("{file: d.txt, labels: y.txt, columns: 1..}").items.at(0).size, 4U);
  EXPECT_EQ(load("{file: d.txt}").shape.pixels(), 4U) << "readings may have any channels";
}

TEST_F(Layouts, AMemoryWithoutHeadingsKeepsTheColumnsThatItLearned) {
  const auto channels = [&](const std::string& text, std::size_t learned) {
    write("d.csv", text);
    Inputs inputs;
    const Node options = parse_yaml("{file: d.csv}", path("config.yaml"));
    return read_recordings(options, inputs, {.pixels = learned, .legacy = 2}).encoding.channels;
  };
  using Names = std::vector<std::string>;
  EXPECT_EQ(channels("v,time_ms\n7,0\n2,17\n5,40\n", 2), (Names{"v", "time_ms"}));
  EXPECT_EQ(channels("metres,v\n0,7\n2.5,2\n5,5\n", 1), Names{"v"});
  EXPECT_EQ(channels("v,k\n7,1\n2,2\n5,3\n", 1), Names{"v"});
}

TEST_F(Layouts, ALoggersPrefixOrTerminatorLosesNoChannel) {
  for (const std::string text : {"12:01:00.000 -> 1.5,7\n12:01:00.033 -> 4,2\n", "#YPR=1.5,7\n#YPR=4,2\n",
                                 "acc: 1.5, 7\nacc: 4, 2\n", "1.5,7;\n4.0,2;\n"}) {
    EXPECT_EQ(table(text), ": 1.5 7 | 4 2;") << text;
  }
  EXPECT_TRUE(refuses([&] { table("x:1,y:7\ny:4,x:2\n"); }, {"d.txt:2", "'y:4'"}));
}

TEST_F(Layouts, ARunOfOneLabelIsARecording) {
  EXPECT_EQ(
      table("timestamp,x,y,activity\n0,1,7,walk\n20,4,2,walk\n40,3,5,run\n60,8,6,run\n", "label: activity"),
      "x y walk: 1 7 | 4 2;run: 3 5 | 8 6;");
  std::string rows;
  for (int row = 0; row < 10; ++row)
    rows += fmt::format("{},{},{}\n", row < 5 ? "walk" : "run", row % 3, row % 4);
  EXPECT_TRUE(
      refuses([&] { table(rows, "label: 1"); }, {"'rows: recordings' for 10", "'rows: readings' for 2"}));
  EXPECT_EQ(load("{file: d.txt, label: 1, rows: recordings}").items.size(), 10U);
  EXPECT_EQ(load("{file: d.txt, label: 1, rows: readings}").items.at(1).size, 5U);
  write("days/1.csv", "x,y,is\n1,7,a\n4,2,b\n");
  write("days/2.csv", "is,y,x\nb,5,3\n");
  EXPECT_EQ(listing("{file: days, label: is, rows: readings}"), "x y a: 1 7;b: 4 2;b: 3 5;");
}

TEST_F(Layouts, BlankLinesSplitRecordingsByAnOptionThatAMessageNames) {
  EXPECT_EQ(table("v\n1\n7\n4\n\n2\n5\n3\n"), "v : 1 | 7 | 4 | 2 | 5 | 3;");
  EXPECT_TRUE(warns("{file: d.txt}", "'blank_lines: split'"));
  EXPECT_FALSE(warns("{file: d.txt, blank_lines: skip}", "blank"));
  EXPECT_EQ(listing("{file: d.txt, blank_lines: split}"), "v : 1 | 7 | 4;: 2 | 5 | 3;");
  EXPECT_TRUE(refuses([&] { table("-,-\n1,7\n4,2\n-,-\n3,5\n"); }, {"'blank_lines: split'"}));
  EXPECT_EQ(listing("{file: d.txt, blank_lines: split}"), ": 1 7 | 4 2;: 3 5;");
}

TEST_F(Layouts, ALabelMayBeTheStartOfAFilesName) {
  for (const std::string name : {"run.1", "run.2x9", "sit_down_03", "walk (2)", "walk7", "7_1"})
    write("d/" + name + ".csv", "5\n");
  EXPECT_EQ(listing("{file: d, label: file_prefix}"), "7: 5;run: 5;run: 5;sit_down: 5;walk: 5;walk: 5;");
  write("d/7_2.csv", "5\n");
  write("d/run.3.csv", "5\n");
  EXPECT_TRUE(warns("{file: d, label: file_name}", "'label: file_prefix'"));
}

TEST_F(Layouts, ATakeMayBeAFolderWithOneFile) {
  write("d/run/take1/Raw Data.csv", "x,y\n1,7\n");
  write("d/run/take1/meta/device.csv", "property,value\nversion,new\n");
  write("d/walk/take1/Raw Data.csv", "x,y\n4,2\n");
  ASSERT_EQ(::mkfifo(path("d/walk/pipe.csv").c_str(), 0600), 0);
  EXPECT_EQ(listing("{file: d}"), "x y run: 1 7;walk: 4 2;");
  write("d/walk/take1/Gyroscope.csv", "x,y\n4,2\n");
  EXPECT_TRUE(refuses([&] { load("{file: d}"); }, {"take1 is read as one recording", "Gyroscope.csv"}));
}

TEST_F(Layouts, AFileWithOtherChannelsThanTheRestIsRefused) {
  write("d/1.csv", "x,y\n1,7\n");
  write("d/2.csv", "x,y,z\n1,7,3\n");
  EXPECT_TRUE(refuses([&] { load("{file: d}"); }, {"2.csv", "have no z"}));
  EXPECT_EQ(listing("{file: d, columns: [y, x]}"), "y x : 7 1;: 7 1;");
}

TEST_F(Layouts, ATrackOfLabelsBesideASoundIsNoRecording) {
  write("d/up/a.txt", "0.1\t0.25\tup\n");
  python(*this, R"(
import wave
with wave.open('d/up/a.wav', 'wb') as sound:
    sound.setparams((1, 1, 8000, 0, 'NONE', ''))
    sound.writeframes(bytes(range(0, 250, 25)) * 200))");
  EXPECT_EQ(load("{file: d}").items.size(), 1U);
  EXPECT_TRUE(warns("{file: d}", "a.txt"));
  write("d/up/b.txt", "1,2\n");
  EXPECT_TRUE(refuses([&] { load("{file: d}"); }, {"b.txt is a sound"}));
}

TEST_F(Layouts, AChannelOfASeriesFileIsNeverItsLabel) {
  write("a.ts", "@class_label false\n@data\n1,2:5,6\n");
  EXPECT_EQ(listing("{file: a.ts}"), ": 1 5 | 2 6;");
  write("a.ts", "@data\n1,2:5,6\n");
  EXPECT_TRUE(refuses([&] { load("{file: a.ts}"); }, {"looks like a channel"}));
}

TEST_F(Layouts, ArraysMayHaveHeadingsOrTimeLast) {
  python(*this, R"(
import numpy as np
np.save('headed', np.array([(0, 1, 7), (5, 4, 2)], [(name, 'f4') for name in ('time', "it's x", 'y')]))
np.save('aeon', [[[1, 2, 3], [7, 8, 9]]])
np.save('y', [4]))");
  EXPECT_EQ(listing("{file: headed.npy}"), "it's x y : 1 7 | 4 2;");
  EXPECT_TRUE(warns("{file: aeon.npy, labels: y.npy}", "'channels_first: true'"));
  EXPECT_EQ(listing("{file: aeon.npy, labels: y.npy, channels_first: true}"), "4: 1 7 | 2 8 | 3 9;");
}

TEST_F(Layouts, SmallFilesThatWouldFillTheMemoryAreRefusedAtOnce) {
  std::string line = "1";
  for (int value = 0; value < 100'000; ++value) line += ",2";
  for (int channel = 0; channel < 100'000; ++channel) line += ":3";
  write("a.ts", "@data\n" + line + ":up\n");
  EXPECT_TRUE(refuses([&] { load("{file: a.ts}"); }, {"a.ts:2", "are missing"}));
  python(*this, R"(
import os, struct, zlib
def chunk(kind, data):
    return struct.pack('>I', len(data)) + kind + data + struct.pack('>I', zlib.crc32(kind + data))
open('p.png', 'wb').write(b'\x89PNG\r\n\x1a\n' + chunk(b'IHDR', struct.pack('>IIBBBBB', 512, 512, 16, 0, 0, 0, 0))
                          + chunk(b'IDAT', zlib.compress(bytes(1025 * 512))) + chunk(b'IEND', b''))
for take in range(90):
    os.makedirs(f'd/up/{take}')
    for frame in range(100):
        os.link('p.png', f'd/up/{take}/{frame}.png'))");
  EXPECT_TRUE(refuses([&] { load("{file: d}"); }, {"9000 pictures of 512x512 are past the limit"}));
}

}  // namespace
}  // namespace tapline::testing
