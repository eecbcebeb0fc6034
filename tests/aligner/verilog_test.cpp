#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cstdlib>

#include "modules/core/random.hpp"
#include "tests/rtl/stream_host.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

/// A seeded config with every kind of step, on frames of its own.
class RandomAligner {
 public:
  RandomAligner(const Sandbox& sandbox, std::uint64_t seed, bool spots)
      : random_{seed}, frames_(pick({3, 8, 20})) {
    const bool binary = chance(5);
    const int pixels = pick({1, 2, 3, 5, 8, 32});
    std::string array = std::string{"\0\0\x08\x02\0\0\0", 7} + static_cast<char>(frames_) +
                        std::string(3, '\0') + static_cast<char>(pixels);
    for (int left = frames_ * pixels; left > 0; --left)
      array += static_cast<char>(binary ? 255 * random_.below(2) : random_.below(256));
    sandbox.write("frames.idx", array);

    const bool labelled = spots || chance(3);
    for (int left = pick({1, 2, 4, 6}); left > 0; --left) add_lesson(labelled);
    for (int left = 5; left > 0; --left) add_question();
    choose_settings();
    if (spots) use_a_spotter();
  }

  std::string config(bool learns, bool asks) const {
    json script = learns ? lessons_ : json::array();
    if (asks) script.insert(script.end(), questions_.begin(), questions_.end());
    return json{{"topology", topology_},
                {"patterns", {{"file", "frames.idx"}, {"scale", {0, 255}}}},
                {"set", settings_},
                {"script", script}}
        .dump();
  }

 private:
  bool chance(std::uint64_t one_in) { return random_.below(one_in) == 0; }
  int pick(const std::vector<int>& values) { return values[random_.below(values.size())]; }

  json sequence(std::size_t length) {
    json frames = json::array();
    while (frames.size() < length) frames.push_back(random_.below(frames_));
    return frames;
  }

  void add_lesson(bool labelled) {
    json lesson{{"learn", sequence(1 + random_.below(9))}};
    if (labelled) lesson["label"] = pick({0, 1, 2});
    if (!labelled && chance(8)) lesson["us"] = sequence(lesson["learn"].size());
    if (chance(2)) lesson.update(chance(2) ? json{{"cyclic", true}} : json{{"end", "open"}});
    mixes_replies_ = mixes_replies_ || lesson.contains("us") || (labelled && lesson.contains("cyclic"));
    lessons_.push_back(lesson);
  }

  void add_question() {
    json cue = chance(3) ? sequence(5) : lessons_[random_.below(lessons_.size())]["learn"];
    while (cue.size() > 1 && !chance(4)) cue.erase(chance(2) ? 0 : cue.size() - 1);
    if (chance(4)) cue[random_.below(cue.size())] = nullptr;
    json question = chance(2) ? json{{"predict", cue}} : json{{"recall", cue}, {"steps", 6}};
    if (chance(3)) question["noise"] = 0.2;
    questions_.push_back(question);
  }

  void choose_settings() {
    const json choices = json::parse(R"({
      "lanes": [1, 2, 3], "power": [0, 1, 2], "slope": [0, 1, 4], "centre": [0, 1], "warp": [0, 5, 3000],
      "edge": [0, 7, 900], "forget": [0, 1, 3], "slack": [1, 4], "neighbours": [2, 4, 8], "share": [0, 3, 16],
      "forecast": [1, 2, 2],
      "limit": [0, 500, 9000], "weight_bits": [1, 3, 4], "cost_bits": [10, 16, 20], "vigilance": [0.7, 1],
      "false_accepts": [0.3], "capacity": [2, 0, 40], "place_capacity": [5, 0, 70], "label_capacity": [1, 0, 5]})");
    for (const auto& [name, values] : choices.items()) {
      if (chance(2)) settings_["align." + name] = values[random_.below(values.size())];
    }
    if (settings_.value("align.slope", 0) > 0 && chance(3)) settings_["align.level"] = 0;
    if (mixes_replies_) {
      settings_.erase("align.vigilance");
      settings_.erase("align.capacity");
    }
    settings_["networks"] = pick({1, 1, 2, 3, 4, 8});
    if (chance(6)) settings_["net.lanes"] = pick({1, 2});
    if (chance(4)) put_a_delay_line_first();
  }

  void put_a_delay_line_first() {
    topology_ = json::parse(R"({
      "modules": {"front": {"kind": "delay_line", "bus": 2}, "core": {"topology": "aligner"}},
      "connections": ["cs -> front.in", "front.out -> core.cs", "us -> core.us", "core.out -> out",
                      "core.answer -> answer"]})");
    // What reaches the aligner is now its own US only by chance.
    settings_.erase("align.vigilance");
    settings_.erase("align.capacity");
    settings_ = {{"core", settings_}};
  }

  /// It has no detector, so that the Verilog learns too.
  void use_a_spotter() {
    json settings = settings_.value("core", settings_);
    for (const char* name : {"forget", "slack", "neighbours", "share", "forecast", "limit", "false_accepts"})
      settings.erase(std::string{"align."} + name);
    settings["align.takes"] = pick({1, 2, 16});
    settings_ = settings;
    topology_ = json::parse(R"({
      "parameters": {"networks": 1},
      "modules": {"line": {"kind": "word_delay"}, "net": {"kind": "distance_network", "for_each": "1..$networks"},
                  "align": {"kind": "spotter"}},
      "connections": ["cs -> align.cs", "us -> align.us", "align.shown -> line.in", "line.out -> net.cs",
                      "net.out -> align.in", "us -> out", "us -> answer"]})");
  }

  Random random_;
  int frames_;
  bool mixes_replies_ = false;
  json topology_ = "aligner";
  json lessons_ = json::array();
  json questions_ = json::array();
  json settings_ = json::object();
};

std::string shell_output(const Sandbox& sandbox, const std::string& command) {
  const ProcessResult run = run_process("/bin/sh", {"-c", command}, {.folder = sandbox.path("design")});
  return run.out + run.err;
}

// TAPLINE_RTL_DESIGNS asks for more of them.
void expect_random_designs_to_match(std::uint64_t count, bool spots) {
  const char* wanted = std::getenv("TAPLINE_RTL_DESIGNS");
  for (std::uint64_t seed = 1; seed <= (wanted ? std::stoull(wanted) : count); ++seed) {
    const Sandbox sandbox;
    const RandomAligner design{sandbox, seed, spots};
    SCOPED_TRACE(design.config(true, true));
    const bool preloads = seed % 3 == 0;
    std::vector<std::string> command{"rtl", "design.yaml", "--untrained", "-o", "design"};
    if (preloads) {
      sandbox.result(design.config(true, false), {"--save", "memory"});
      command.insert(command.end(), {"--load", "memory"});
    }
    sandbox.write("design.yaml", design.config(!preloads, true));
    const ProcessResult run = sandbox.tapline(command);
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(shell_output(sandbox, "iverilog -g2005 -o bench.vvp -c design.f -c bench.f && vvp bench.vvp"),
                HasSubstr("PASS"));
    if (seed % 2 == 0) {
      EXPECT_EQ(shell_output(sandbox, "verilator --lint-only -Wall -f design.f"), "");
    }
  }
}

TEST(AlignerVerilog, RandomDesignsMatchCycleForCycle) { expect_random_designs_to_match(28, false); }

TEST(AlignerVerilog, RandomSpottersMatchCycleForCycle) { expect_random_designs_to_match(8, true); }

TEST(AlignerVerilog, AChipEnrolsAWordAndTakesItsThreshold) {
  const Sandbox sandbox;
  sandbox.write("stream.csv", "0,0\n0,0\n60,0\n120,0\n180,0\n0,0\n0,0\n0,0\n");
  sandbox.write("events.csv", "first,last,label\n2,4,old\n");
  const ProcessResult run = sandbox.tapline({"rtl", sandbox.write("chip.yaml", R"(topology: aligner
set: {networks: 2, align: {warp: 2000, edge: 1000, capacity: 8, place_capacity: 8, label_capacity: 2}}
data: {taught: {file: stream.csv, events: events.csv, scale: [0, 255]}}
script: [learn: {data: taught}]
)"),
                                             "-o", "design"});
  ASSERT_EQ(run.status, 0) << run.err;

  // Frames 0 to 2 are the new word, 3 is background, 4 is nearly 1, and each other begins with a byte of the
  // upload: table 255, a patience of 1, a rest of 1, and the thresholds 2,816 and 2,560.
  std::string frames = "0,70\n0,140\n0,210\n0,0\n1,142\n";
  const std::vector upload{255, 1, 0, 1, 0, 0, 11, 0, 0, 0, 10, 0, 0};
  for (const int byte : upload) frames += fmt::format("{},9\n", byte);
  sandbox.write("frames.csv", frames);
  const Registry registry = shipped_kinds();
  const Experiment experiment = load_experiment(sandbox.write("host.yaml", R"(topology: aligner
patterns: {file: frames.csv, scale: [0, 255], columns: 1..2}
script: [{learn: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17], label: new}]
)"),
                                                {}, registry);
  const StoredSequence& all = std::get<Learn>(experiment.workload->script[0].action).sequence;
  StreamHost host(experiment);
  host.learn({.cs = {all.cs[0], all.cs[1], all.cs[2]}, .label = all.label});
  host.command(0x00);
  for (std::size_t byte = 0; byte < upload.size(); ++byte) host.command(0x11, all.cs[5 + byte]);
  host.command(0x00);
  std::vector<std::size_t> steps;
  for (const std::size_t frame : {3, 3, 0, 4, 2, 3, 3, 3}) steps.push_back(host.command(0x94, all.cs[frame]));
  const auto replies = host.run(sandbox, "design");
  // The middle frame is off by 1 + 2, so label 1 scores 3,000 - 48, which is 0b88. One step of lag, and one
  // of patience, follow the word.
  for (std::size_t step = 0; step < steps.size(); ++step)
    EXPECT_EQ(replies[steps[step]][0].said == "blank", step != 6);
  EXPECT_EQ(replies[steps[6]][0].frame, "01\n00\n88\n0b\n00\n00\n");
  EXPECT_FALSE(replies.back()[0].full);
}

TEST(AlignerVerilog, HalvesCostsAsTheSimulatorDoes) {
  const Sandbox sandbox;
  const auto row = [](int level) { return fmt::format("{}\n", fmt::join(std::vector(16, level), ",")); };
  sandbox.write("frames.csv", row(0) + row(9) + row(40) + row(255));
  // Each frame of the cue costs over 16 x 16 x 200², which is 2^23, so 60 would pass the ceiling.
  std::vector<int> cue(60);
  for (std::size_t at = 0; at < cue.size(); ++at) cue[at] = at % 4 < 2 ? 0 : 3;
  const std::string config = fmt::format(R"(topology: aligner
patterns: {{file: frames.csv, scale: [0, 255], columns: 1..16}}
set: {{networks: 2, align: {{power: 2, slope: 4, centre: 0, forget: 0, warp: 70000, limit: 6000000, share: 1}}}}
script: [learn: [0, 1, 2, 1, 0], predict: [{0}], {{recall: [{0}], steps: 2}}]
)",
                                         fmt::join(cue, ", "));
  EXPECT_THAT(spelled(sandbox.result(config)["predictions"][0]), ::testing::Not(::testing::EndsWith("?")));
  const ProcessResult run = sandbox.tapline({"rtl", sandbox.write("long.yaml", config), "-o", "design"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(shell_output(sandbox, "iverilog -g2005 -o bench.vvp -c design.f -c bench.f && vvp bench.vvp"),
              HasSubstr("PASS"));
}

TEST(AlignerVerilog, LearnsAndAveragesBehindAStreamThatStalls) {
  const Sandbox sandbox;
  sandbox.write("frames.csv", "10,10,10\n12,10,10\n50,60,70\n70,80,90\n11,10,10\n60,70,80\n");
  const std::string design = R"(topology: aligner
patterns: {file: frames.csv, scale: [0, 255], columns: 1..3}
set: {align: {neighbours: 2, warp: 9000, limit: 100, lanes: 2, capacity: 8, place_capacity: 8}}
)";
  const ProcessResult run = sandbox.tapline(
      {"rtl", sandbox.write("empty.yaml", design + "script: [learn: [0]]\n"), "--untrained", "-o", "design"});
  ASSERT_EQ(run.status, 0) << run.err;
  const Registry registry = shipped_kinds();
  const Experiment experiment = load_experiment(
      sandbox.write("new.yaml",
                    design + "script: [learn: [0, 2], learn: [1, 3], predict: [4], predict: [1]]\n"),
      {}, registry);
  const Script& script = experiment.workload->script;
  StreamHost host(experiment);
  for (const std::size_t entry : {0, 1}) host.learn(std::get<Learn>(script[entry].action).sequence);
  // Frame 4 lies between 0 and 1, and 5 is the mean of what follows those.
  host.cue(std::get<Predict>(script[2].action).cue.frames);
  const std::size_t forecast = host.gap();
  host.cue(std::get<Predict>(script[3].action).cue.frames);
  const std::size_t recalled = host.next();
  const std::size_t ended = host.next();
  const auto replies = host.run(sandbox, "design");
  EXPECT_EQ(replies[forecast].at(0).said, "5");
  EXPECT_EQ(replies[recalled].at(0).said, "3");
  EXPECT_EQ(replies[ended].at(0).said, "end");
}

TEST(AlignerVerilog, AHostForecastsChangesByPeeksBehindAStreamThatStalls) {
  const Sandbox sandbox;
  // From each frame to the next, the pixels change by 10, -20 and 60, as far as they can.
  sandbox.write("frames.csv",
                "0,200,0\n10,180,60\n20,160,120\n30,140,180\n"
                "50,45,100\n60,25,160\n70,5,220\n80,0,255\n");
  const std::string design = R"(topology: aligner
patterns: {file: frames.csv, scale: [0, 255], columns: 1..3}
set: {networks: 2, align: {forecast: 2, neighbours: 2, warp: 9000, lanes: 2}}
script: [learn: [0, 1, 2, 3], predict: [4, 5, 6]]
)";
  const std::string config = sandbox.write("design.yaml", design);
  const ProcessResult run = sandbox.tapline({"rtl", config, "--untrained", "-o", "design"});
  ASSERT_EQ(run.status, 0) << run.err;
  const Registry registry = shipped_kinds();
  const Experiment experiment = load_experiment(config, {}, registry);
  const Script& script = experiment.workload->script;
  const Sequence& frames = std::get<Predict>(script[1].action).cue.frames;
  StreamHost host(experiment);
  host.learn(std::get<Learn>(script[0].action).sequence);
  host.cue({frames[0]});
  const std::size_t first = host.command(0x24);
  host.command(0x14, frames[1]);
  const std::size_t second = host.command(0x24);
  host.gap();
  const std::size_t third = host.command(0x24);
  const auto replies = host.run(sandbox, "design");
  EXPECT_EQ(replies[first].at(0).said, "5");
  EXPECT_EQ(replies[second].at(0).said, "6");
  EXPECT_EQ(replies[third].at(0).said, "7");
}

TEST(AlignerVerilog, IsRefusedOnlyIfTheSettingsChangedBetweenAnswers) {
  const Sandbox sandbox;
  sandbox.write("config.yaml",
                "topology: aligner\nscript: [learn: EFEF, recall: E, learn: XOXOXOXO, recall: X]\n");
  const ProcessResult refused = sandbox.tapline({"rtl", "config.yaml", "--untrained", "-o", "design"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("put all the learning first"));
  const ProcessResult given =
      sandbox.tapline({"rtl", "config.yaml", "--untrained", "--verify", "--set", "align.warp=9"});
  EXPECT_THAT(given.out, HasSubstr("PASS")) << given.err;
}

}  // namespace
}  // namespace tapline::testing
