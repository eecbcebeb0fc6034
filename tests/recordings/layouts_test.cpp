// The ways in which loggers and people lay out their recordings.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>
#include <string>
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
