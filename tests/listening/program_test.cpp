#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "modules/core/random.hpp"
#include "modules/parts/table.hpp"
#include "sim/patterns/events.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using nlohmann::json;

constexpr std::size_t gesture_rows = 16;

/// A sensor of two channels at 20 Hz. In `left` the first swings, and in `right` the second.
class Gestures : public ::testing::Test, public Sandbox {
 protected:
  Gestures() {
    std::string rows = "x,y\n";
    std::string marks = "first,last,label\n";
    for (std::uint64_t row = 0; events.size() < 40;) {
      const std::size_t gap = 40 + random_.below(20);
      const std::string label = events.size() % 2 == 0 ? "left" : "right";
      rows += readings("", gap) + readings(label, gesture_rows);
      events.push_back({row + gap, row + gap + gesture_rows - 1, label});
      marks += fmt::format("{},{},{}\n", events.back().first, events.back().last, label);
      row += gap + gesture_rows;
    }
    write("arm.csv", rows + readings("", 40));
    write("events.csv", marks);
  }

  std::string readings(const std::string& label, std::size_t count) {
    std::string rows;
    for (std::size_t row = 0; row < count; ++row) {
      const double swing = 9 * std::sin(2 * M_PI * static_cast<double>(row) / gesture_rows);
      const double x = random_.unit() + (label == "left" ? swing : 0);
      rows += fmt::format("{:.2f},{:.2f}\n", x, random_.unit() + (label == "right" ? swing : 0));
    }
    return rows;
  }

  static std::string config(const std::string& script, const std::string& more_data = "") {
    return "topology: tally\ndata:\n  arm: {file: arm.csv, events: events.csv, rate: 20}\n" + more_data +
           "script: [" + script + "]\n";
  }
  ::testing::AssertionResult is_refused(const std::string& text,
                                        const std::vector<std::string>& parts) const {
    const ProcessResult outcome = run(text);
    return outcome.status == 2 ? holds(outcome.err, parts)
                               : ::testing::AssertionFailure() << outcome.status << outcome.err;
  }

  static constexpr const char* lesson = "{learn: {data: arm, events: 0..19}}";
  static constexpr const char* test = "{evaluate: {data: arm, events: 20..}}";
  std::vector<Event> events;

 private:
  Random random_{7};
};

TEST_F(Gestures, ScoresFollowFromTheDetections) {
  // The test's marks are wrong in three ways: one is left out, one is mislabelled, and one marks nothing.
  std::vector<Event> marks(events.begin() + 21, events.end());
  marks[4].label = marks[5].label;
  marks.push_back({events.back().last + 30, events.back().last + 35, "left"});
  std::string text;
  for (const Event& mark : marks) text += fmt::format("{},{},{}\n", mark.first, mark.last, mark.label);
  write("wrong.csv", text);
  const std::uint64_t first = events[20].first - 25;
  const json heard =
      result(config(fmt::format("{}, {{evaluate: {{data: wrong, range: {}..}}}}", lesson, first),
                    "  wrong: {file: arm.csv, events: wrong.csv}\n"),
             {"--detections", "found.txt"})["evaluations"][0];
  std::set<const Event*> hit;
  double latency = 0;
  std::string track;
  for (const json& detection : heard["detections"]) {
    const std::uint64_t frame = detection["frame"];
    // Half a second is 10 rows, which is more than half an event.
    const auto mark = std::ranges::find_if(marks, [&](const Event& event) {
      return detection["label"] == event.label && event.first <= frame && frame <= event.last + 10;
    });
    const bool is_hit = mark != marks.end() && hit.insert(&*mark).second;
    EXPECT_EQ(detection["hit"], is_hit);
    EXPECT_EQ(detection["seconds"], static_cast<double>(frame) / 20);
    EXPECT_GE(detection["score"], heard["thresholds"][detection["label"].get<std::string>()]);
    if (is_hit) latency += static_cast<double>(frame) - static_cast<double>(mark->last);
    track += fmt::format("{0:.6f}\t{0:.6f}\t{1}\n", static_cast<double>(frame) / 20,
                         detection["label"].get<std::string>());
  }
  EXPECT_EQ(read("found.txt"), track);
  EXPECT_EQ(heard["hits"], 18);
  EXPECT_EQ(heard["misses"], 2);
  EXPECT_EQ(heard["false_alarms"], 2);
  EXPECT_DOUBLE_EQ(heard["f1"], 0.9);
  const double hours = static_cast<double>(events.back().last + 41 - first) / 20 / 3600;
  EXPECT_DOUBLE_EQ(heard["false_alarms_per_hour"], 2 / hours);
  EXPECT_DOUBLE_EQ(heard["false_alarms_per_hour_and_label"], 1 / hours);
  EXPECT_DOUBLE_EQ(heard["latency"]["mean_seconds"], latency / 18 / 20);
  EXPECT_EQ(heard["curve"][20], json::parse(R"({"shift": 0, "hits": 18, "false_alarms": 2})"));
}

TEST_F(Gestures, TheCurveIsWhatChangedThresholdsGive) {
  const json fitted = result(config(fmt::format("{}, {}", lesson, test)), {"--save", "m"})["evaluations"][0];
  for (const std::size_t point : {0, 8, 40}) {
    const json& expected = fitted["curve"][point];
    json thresholds = fitted["thresholds"];
    for (json& threshold : thresholds) threshold = threshold.get<double>() + expected["shift"].get<double>();
    const json changed = result(config(fmt::format("{{thresholds: {}}}, {}", thresholds.dump(), test)),
                                {"--load", "m"})["evaluations"][0];
    EXPECT_EQ(changed["hits"], expected["hits"]) << point;
    EXPECT_EQ(changed["false_alarms"], expected["false_alarms"]) << point;
  }
  const json one = result(config(fmt::format("{{thresholds: {{left: 100}}}}, {}", test)),
                          {"--load", "m"})["evaluations"][0];
  EXPECT_EQ(one["labels"]["left"]["hits"], 0);
  EXPECT_EQ(one["labels"]["right"]["hits"], 10);
}

TEST_F(Gestures, AMemoryListensAsBeforeAndNothingLooksAhead) {
  const json whole = result(config(fmt::format("{}, {{evaluate: {{data: arm}}}}", lesson)),
                            {"--save", "m"})["evaluations"][0];
  EXPECT_EQ(whole["data"], "mixed");
  // The same rows without events or a rate, and then a spike that would change any scale.
  write("live.csv", read("arm.csv") + "1e6,-1e6\n");
  const json loaded = result(
      config(fmt::format("{{evaluate: {{data: live}}}}, {}, {{evaluate: {{data: arm, events: 3..5}}}}", test),
             "  live: {file: live.csv}\n"),
      {"--load", "m"})["evaluations"];
  EXPECT_TRUE(loaded[0]["hits"].is_null());
  ASSERT_EQ(loaded[0]["detections"].size(), 40);
  for (std::size_t at = 0; at < 40; ++at) {
    for (const char* key : {"frame", "seconds", "label", "score"})
      EXPECT_EQ(loaded[0]["detections"][at][key], whole["detections"][at][key]);
  }
  EXPECT_EQ(loaded[1]["data"], "unseen");
  EXPECT_EQ(loaded[2]["data"], "stored");
}

TEST_F(Gestures, AMemoryNeedsNoDataToBeChanged) {
  result(config(lesson), {"--save", "m"});
  result("topology: tally\nscript: [{thresholds: {left: 100}}]", {"--load", "m", "--save", "m"});
  EXPECT_EQ(result(config(test), {"--load", "m"})["evaluations"][0]["hits"], 10);
  write("takes/a/1.csv", "x,y\n" + readings("left", gesture_rows));
  write("takes/b/1.csv", "x,y\n" + readings("right", gesture_rows));
  result("topology: tally\ndata: {t: {file: takes}}\nscript: [{learn: {data: t}}]", {"--save", "cut"});
  EXPECT_EQ(result("topology: tally\nscript: []", {"--load", "cut"})["total"]["frames_learned"],
            2 * gesture_rows);
}

TEST_F(Gestures, RangesNeverCutAnEvent) {
  const json all = result(config(fmt::format(
      "{}, {}, {{evaluate: {{data: arm, range: {}..{}}}}}, {{evaluate: {{data: arm, seconds: 0..1.5}}}}",
      lesson, test, events[30].first + 1, events[33].last - 1)));
  const json& tests = all["evaluations"];
  EXPECT_EQ(tests[0]["stream"]["first"], (events[19].last + 1 + events[20].first) / 2);
  EXPECT_EQ(tests[0]["stream"]["first"], all["learning"]["steps"]);
  EXPECT_EQ(tests[1]["stream"]["first"], events[30].last + 1);
  EXPECT_EQ(tests[1]["stream"]["frames"], events[33].first - events[30].last - 1);
  EXPECT_EQ(tests[1]["events"].size(), 2);
  EXPECT_EQ(tests[2]["stream"]["frames"], 30);
}

TEST_F(Gestures, HoldOutTestsTheLastEvents) {
  const json all = result(config("{learn: {data: arm}}") + "hold_out: 0.25");
  EXPECT_EQ(all["evaluations"][0]["data"], "unseen");
  EXPECT_EQ(all["evaluations"][0]["events"][0]["first"], events[30].first);
  EXPECT_EQ(all["evaluations"][0]["hits"], 10);
  EXPECT_EQ(all["learning"]["steps"], events.back().last + 41);
}

TEST_F(Gestures, CutExamplesAndBackgroundMakeAStream) {
  for (int take = 0; take < 6; ++take) {
    for (const char* label : {"left", "right"})
      write(fmt::format("takes/{}/{}.csv", label, take), "x,y\n" + readings(label, gesture_rows));
  }
  write("idle.csv", "x,y\n" + readings("", 4000));
  const std::string text = config("{learn: {data: takes}}, {learn: {data: idle}}, {evaluate: {data: arm}}",
                                  "  takes: {file: takes}\n  idle: {file: idle.csv, background: true}\n");
  EXPECT_TRUE(holds(run(text).out, {"12 examples, 2 labels", "40 of 40 events hit", "0 false alarms"}));
}

TEST_F(Gestures, AnExplanationShowsEachEvent) {
  result(config(lesson), {"--save", "m"});
  const std::string text = config("{evaluate: {data: arm, events: 21}}");
  const json all = result(text, {"--load", "m", "--explain"});
  const json& heard = all["evaluations"][0];
  const std::size_t step =
      heard["detections"][0]["frame"].get<std::size_t>() - heard["stream"]["first"].get<std::size_t>();
  EXPECT_EQ(all["explanation"][step]["comparators"]["detector"]["name"], "right");
  EXPECT_EQ(all["explanation"][step]["comparators"]["detector"]["best"], heard["detections"][0]["score"]);
  EXPECT_EQ(all["explanation"][step - 1]["comparators"]["detector"]["content"], "blank");
  EXPECT_TRUE(holds(run(text, {"--load", "m", "--explain", "--vcd", "w.vcd"}).out, {"right, score 0."}));
}

TEST_F(Gestures, MistakesAreExplained) {
  const std::string learned = std::string{lesson} + ", ";
  EXPECT_TRUE(is_refused(
      config("{learn: {data: idle}}, " + std::string{test}, "  idle: {file: arm.csv, background: true}\n"),
      {"no event has been learned"}));
  EXPECT_TRUE(is_refused(config(learned + "{classify: {data: arm}}"), {"`evaluate` gives what it detects"}));
  EXPECT_TRUE(is_refused(config(learned + "{thresholds: {lef: 1}}"), {"'lef' was not learned", "'left'"}));
  EXPECT_TRUE(is_refused(config("{learn: {data: arm, events: 0..40}}"), {"numbered 0..39"}));
  EXPECT_TRUE(is_refused(config("{learn: {data: raw}}", "  raw: {file: arm.csv}\n"), {"`background: true`"}));
  EXPECT_TRUE(
      is_refused(config(lesson, "  fast: {file: arm.csv, rate: 50}\n"), {"50 rows per second", "have 20"}));
  EXPECT_TRUE(is_refused("topology: tally\nscript: [{thresholds: 1}]", {"only a design that listens"}));
  EXPECT_TRUE(is_refused(
      "topology: tally\nset: {detect: 1}\ndata: {a: {file: arm.csv}}\nscript: [{learn: {data: a}, label: x}]",
      {"needs streams"}));
  for (const char* topology : {"topology=mann", "topology=classifier"})
    EXPECT_TRUE(holds(run(config(lesson), {"--set", topology}).err, {"ends in a detector"}));
  write("config.yaml", config("{learn: {data: arm, classes: left}}, {evaluate: {data: arm}}"));
  EXPECT_TRUE(holds(tapline({"analyze", "config.yaml"}).err, {"streams have no sequences"}));
  EXPECT_TRUE(holds(tapline({"check", "config.yaml"}).err, {"'right' was not learned", "`classes`"}));
}

std::string wav_holding(const std::string& samples) {
  // The format: integers, one channel, 16 kHz, 16 bits.
  std::vector<std::uint8_t> header;
  for (const std::uint64_t word : {std::uint64_t{16}, std::uint64_t{0x10001}, std::uint64_t{16'000},
                                   std::uint64_t{32'000}, std::uint64_t{0x100002}})
    append_bytes(header, word, 4);
  const auto sized = [](const std::string& tag, const std::string& body) {
    std::vector<std::uint8_t> size;
    append_bytes(size, body.size(), 4);
    return tag + std::string(size.begin(), size.end()) + body;
  };
  return sized("RIFF", "WAVEfmt " + std::string(header.begin(), header.end()) + sized("data", samples));
}

/// Rising and falling whistles of 0.4 s in faint noise, one every 1.5 s, with their label track.
void write_whistles(const Sandbox& box, const std::string& name, std::size_t count, std::uint64_t seed) {
  constexpr std::size_t period = 24'000;
  constexpr std::size_t start = 12'000;
  constexpr std::size_t length = 6400;
  Random random{seed};
  std::vector<std::uint8_t> samples;
  std::string track;
  for (std::size_t number = 0; number < count; ++number) {
    const bool rises = random.below(2) == 0;
    double phase = 0;
    for (std::size_t at = 0; at < period; ++at) {
      const double done = (static_cast<double>(at) - start) / length;
      phase += 2 * M_PI * (500 + 2000 * (rises ? done : 1 - done)) / 16'000;
      const double whistle = done >= 0 && done < 1 ? 6000 * std::sin(phase) : 0;
      append_bytes(samples, static_cast<std::uint16_t>(std::lround(whistle + 200 * random.unit() - 100)), 2);
    }
    const double seconds = static_cast<double>(number * period + start) / 16'000;
    track += fmt::format("{:.6f}\t{:.6f}\t{}\n", seconds, seconds + 0.4, rises ? "up" : "down");
  }
  box.write(name + ".wav", wav_holding({samples.begin(), samples.end()}));
  box.write(name + ".txt", track);
}

TEST(SoundStreams, MemoryDoesNotGrowWithTheStream) {
  const Sandbox box;
  write_whistles(box, "short", 12, 1);
  // Silence would be one frame over and over, so this is noise: 6 minutes, in 11.5 MB.
  std::string noise(std::size_t{360} * 32'000, '\0');
  Random random{3};
  for (std::size_t at = 0; at < noise.size(); at += 16) noise[at] = static_cast<char>(random.next());
  box.write("long.wav", wav_holding(noise));
  const std::string data =
      "topology: listener\ndata:\n  short: {file: short.wav, events: short.txt}\n  long: {file: long.wav, "
      "background: true}\n";
  box.result(data + "script: [{learn: {data: short}}, {learn: {data: long}}]", {"--save", "m"});
  const auto peak = [&](const std::string& seconds) {
    box.write("config.yaml", data + "script: [{evaluate: {data: long, seconds: " + seconds + "}}]");
    const MeasuredRun run = box.measure({"run", "config.yaml", "--load", "m"});
    EXPECT_EQ(run.status, 0) << run.err;
    return run.peak_bytes;
  };
  EXPECT_LT(peak("0.."), peak("0..60") + (sanitized ? 400'000'000 : 3'000'000));
}

TEST(SoundStreams, EitherFrontEndFindsWhistlesAndItsMemoryHoldsNoSound) {
  const Sandbox box;
  write_whistles(box, "train", 30, 1);
  write_whistles(box, "test", 10, 2);
  for (const std::string topology : {"tally", "listener"}) {
    const std::string data = "topology: " + topology +
                             "\ndata:\n  train: {file: train.wav, events: train.txt}\n  test: {file: "
                             "test.wav, events: test.txt}\n";
    const json fresh =
        box.result(data + "script: [{learn: {data: train}}, {thresholds: 0.7}, {evaluate: {data: test}}]",
                   {"--save", "m"})["evaluations"][0];
    EXPECT_EQ(fresh["hits"], 10) << topology;
    EXPECT_EQ(fresh["false_alarms"], 0) << topology;
    EXPECT_EQ(fresh["stream"], json::parse(R"({"first": 0, "frames": 750, "rate": 50, "seconds": 15})"));
    EXPECT_LT(box.read("m").size(), box.read("train.wav").size() / 2);
    const json loaded = box.result(
        "topology: " + topology +
            "\ndata: {live: {file: test.wav}}\nscript: [{evaluate: {data: live, seconds: 0..7.5}}]",
        {"--load", "m"})["evaluations"][0];
    ASSERT_EQ(loaded["detections"].size(), 5) << topology;
    for (std::size_t at = 0; at < 5; ++at) {
      for (const char* key : {"frame", "label", "score"})
        EXPECT_EQ(loaded["detections"][at][key], fresh["detections"][at][key]);
    }
  }
}

}  // namespace
}  // namespace tapline::testing
