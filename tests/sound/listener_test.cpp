// The topology `listener`, through the program.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <bitset>

#include "tests/sound/samples.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

class Listener : public ::testing::Test {
 protected:
  Listener() {
    write_stream("train", 24, 1);
    write_stream("test", 6, 0.1);
  }

  /// Every 2 s, three notes go up, go down, or are no word.
  void write_stream(const std::string& name, std::size_t tunes, double gain) const {
    const std::vector<std::vector<double>> notes{{400, 1200, 3000}, {3000, 1200, 400}, {1200, 1200, 1200}};
    Random random{tunes};
    Samples samples;
    std::string events;
    for (std::size_t tune = 0; tune < tunes; ++tune) {
      const double loudness = gain * (3000 + 6000 * random.unit());
      samples = samples + Samples(9600);
      for (const double hertz : notes[tune % 3])
        samples = samples + tone(hertz * (0.95 + 0.1 * random.unit()), loudness, 140, 16000);
      samples.resize(32000 * (tune + 1));
      if (tune % 3 < 2)
        events += fmt::format("{}.6\t{}.02\t{}\n", 2 * tune, 2 * tune + 1, tune % 3 == 0 ? "up" : "down");
    }
    box.write(name + ".wav", wav_of(with_noise(samples, 500 * gain, tunes), 16000));
    box.write(name + ".txt", events);
  }

  static std::string config(const std::string& settings, const std::string& script) {
    return fmt::format(
        "topology: listener\nset: {{{}}}\ndata:\n  train: {{file: train.wav, events: train.txt}}\n"
        "  test: {{file: test.wav, events: test.txt}}\nscript: [{}]\n",
        settings, script);
  }

  ProcessResult tool(const std::string& name, const std::vector<std::string>& arguments) const {
    return run_process(find_program(name, name == "vvp" ? "iverilog" : name), arguments,
                       {.folder = box.path("design")});
  }

  const std::string learn = "learn: {data: train}, ";
  const std::string evaluate = "evaluate: {data: test}";
  Sandbox box;
};

TEST_F(Listener, EitherCoreFindsWordsThatAreTenTimesQuieterAndSoDoesItsMemory) {
  for (const std::string core : {"core: tally", "core: aligner, false_alarms_per_hour: 30"}) {
    const nlohmann::json heard =
        box.result(config(core, learn + evaluate), {"--save", "m"})["evaluations"][0];
    EXPECT_EQ(heard["hits"], 4) << core;
    EXPECT_EQ(heard["false_alarms"], 0) << core;
    EXPECT_EQ(box.result(config(core, evaluate), {"--load", "m"})["evaluations"][0]["detections"],
              heard["detections"]);
  }
}

TEST_F(Listener, AMemoryRefusesOtherBands) {
  box.result(config("core.groups: 4", learn), {"--save", "m"});
  const ProcessResult run =
      box.run(config("core.groups: 4, bank.top_frequency: 4000", evaluate), {"--load", "m"});
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(holds(run.err, {"top_frequency"}));
}

TEST_F(Listener, ItsWaveformHoldsWholeSamplesAndEachStepIsExplained) {
  box.write("test.wav", wav_of(Samples{-2, 0x1234} + Samples(317) + Samples{-32768}, 16000));
  box.write("test.txt", "");
  box.result(config("core.groups: 4", learn), {"--save", "m"});
  const ProcessResult run =
      box.run(config("core.groups: 4", evaluate), {"--load", "m", "--vcd", "w.vcd", "--explain"});
  EXPECT_TRUE(holds(run.out, {"step", "\n  1 "})) << run.err;
  const std::string digits = std::bitset<32>(0xfffe1234).to_string() +
                             std::string(std::size_t{317} * 16, '0') + std::bitset<16>(0x8000).to_string();
  EXPECT_TRUE(holds(box.read("w.vcd"), {"b" + digits + " "}));
}

TEST_F(Listener, ItsVerilogGivesTheSimulatorsEventsAndTakesNewThresholds) {
  const std::string script = learn + "thresholds: {up: 0.25}, evaluate: {data: test, seconds: 0..4}";
  EXPECT_EQ(box.result(config("core.groups: 16", script))["evaluations"][0]["hits"], 2);
  const ProcessResult run = box.tapline({"rtl", "config.yaml", "-o", "design", "--verify"});
  EXPECT_TRUE(holds(run.out, {"PASS"})) << run.err;
  EXPECT_TRUE(holds(box.read("design/tapline_top.v"), {"[15:0] cs_word"}));
}

TEST_F(Listener, OtherBandsMatchUnderIcarusAtFullScale) {
  Samples square = tone(5000, 1, 20, 16000);
  for (double& sample : square) sample = sample < 0 ? -32768 : 32767;
  box.write("test.wav", wav_of(square + Samples(320), 16000));
  box.write("test.txt", "");
  for (const std::string settings : {"core.groups: 2, bank.bands: 5, bank.top_frequency: 3000",
                                     "core: aligner, core.align.takes: 1, bank.bands: 7"}) {
    const std::string path = box.write("config.yaml", config(settings, learn + evaluate));
    ASSERT_EQ(box.tapline({"rtl", path, "-o", "design"}).status, 0);
    ASSERT_EQ(tool("iverilog", {"-g2005", "-o", "bench.vvp", "-c", "design.f", "-c", "bench.f"}).err, "");
    EXPECT_TRUE(holds(tool("vvp", {"bench.vvp"}).out, {"PASS"})) << settings;
    const ProcessResult lint = tool("verilator", {"--lint-only", "-Wall", "-f", "design.f"});
    EXPECT_EQ(lint.out + lint.err, "");
  }
}

TEST_F(Listener, RefusesWhatIsNoStreamOfSound) {
  EXPECT_TRUE(holds(box.run("topology: listener\nscript: [learn: AB]").err, {"takes a stream of sound"}));
  const ProcessResult cut =
      box.run("topology: listener\ndata: {one: {file: test.wav}}\nscript: [learn: {data: one}]");
  EXPECT_TRUE(holds(cut.err, {"config.yaml:1", "`events`"}));
}

}  // namespace
}  // namespace tapline::testing
