// The test bench's sample of a long script.
#include "sim/rtl/sample.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "tests/support/sandbox.hpp"
#include "tests/tally/recordings.hpp"

namespace tapline::testing {
namespace {

TEST(BenchSample, KeepsEvenlySpacedCuesAndEveryLesson) {
  Script script{{Location::in("config", 1), Learn{{.cs = Sequence(5000)}}}};
  Evaluate evaluate{.shows_whole = true};
  for (std::uint32_t cue = 0; cue < 100; ++cue) {
    evaluate.given.push_back({{.cs = Sequence(50, FrameId{cue})}});
    script.push_back({Location::in("config", 2), Classify{Cue{Sequence(50, FrameId{cue})}}});
  }
  script.push_back({Location::in("config", 3), evaluate});
  script.push_back({Location::in("config", 4), Predict{Cue{Sequence(1000)}}});
  script.push_back({Location::in("config", 5), Evaluate{.cue_length = Steps{4}}});
  Script whole = script;
  EXPECT_FALSE(rtl::keep_sample(whole, {}, Steps{100'000}));
  EXPECT_EQ(whole.size(), script.size());

  // Each of the four entries gets 200 steps.
  ASSERT_TRUE(rtl::keep_sample(script, {}, Steps{800}));
  ASSERT_EQ(script.size(), 1 + 4 + 3);
  EXPECT_EQ(std::get<Learn>(script[0].action).sequence.cs.size(), 5000);
  const std::vector<TestSequence>& given = std::get<Evaluate>(script[5].action).given;
  ASSERT_EQ(given.size(), 4);
  for (std::uint32_t kept = 0; kept < 4; ++kept) {
    EXPECT_EQ(std::get<Classify>(script[1 + kept].action).cue.frames, Sequence(50, FrameId{25 * kept}));
    EXPECT_EQ(given[kept].sequence.cs, Sequence(50, FrameId{25 * kept}));
  }
  EXPECT_EQ(std::get<Predict>(script[6].action).cue.frames.size(), 200);
  EXPECT_EQ(std::get<Evaluate>(script[7].action).samples, 200 / (4 + 1));
}

class SampledExport : public ::testing::Test, public Sandbox {
 protected:
  /// Exports with and without --all, and returns the steps of each test bench.
  std::pair<std::ptrdiff_t, std::ptrdiff_t> steps_of(const std::string& config) const {
    write("config.yaml", config);
    const ProcessResult sample = tapline({"rtl", "config.yaml", "--json", "-o", "sample"});
    const ProcessResult all = tapline({"rtl", "config.yaml", "--json", "-o", "all", "--all"});
    EXPECT_EQ(nlohmann::json::parse(sample.out).at("sampled"), true) << sample.err;
    EXPECT_EQ(nlohmann::json::parse(all.out).at("sampled"), false);
    EXPECT_EQ(read("sample/tapline_top.v"), read("all/tapline_top.v"));
    return {std::ranges::count(read("sample/bench/steps.hex"), '\n'),
            std::ranges::count(read("all/bench/steps.hex"), '\n')};
  }
};

TEST_F(SampledExport, HasFewerCuesAndTheSameDesign) {
  write("train.ts", Waves{}.text());
  write("test.ts", Waves{.seed = 2, .takes = 50, .shortest = 40}.text());
  const auto [sample, all] = steps_of("topology: tally\nset: {networks: 1}\n" + wave_data + learn_and_test);
  // 102 cues of 40 frames fit into 4,096 steps.
  EXPECT_EQ(sample * 150, all * 102);
}

TEST_F(SampledExport, HasTheStartOfAStream) {
  std::string stream = "value\n";
  std::string events = "first,last,label\n";
  for (int row = 0; row < 6000; ++row)
    stream += std::to_string(row % 60 < 20 ? row % 60 * 10 : row % 7) + "\n";
  for (int first = 0; first < 6000; first += 60)
    events += std::to_string(first) + "," + std::to_string(first + 19) + ",ramp\n";
  write("stream.csv", stream);
  write("events.csv", events);
  const auto [sample, all] = steps_of(
      "topology: tally\nset: {groups: 2}\ndata: {s: {file: stream.csv, events: events.csv}}\n"
      "script: [learn: {data: s, events: 0..9}, evaluate: {data: s}]\n");
  EXPECT_EQ(all - sample, 6000 - 4096);
}

}  // namespace
}  // namespace tapline::testing
