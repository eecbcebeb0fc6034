// A device that takes sound.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/patterns/sound_stream.hpp"
#include "sim/session/live_experiment.hpp"
#include "sim/tlm/protocol.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/tlm/rig.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

TEST(ListeningDevice, ItsBriefRepliesAreTheEventsOfTheCommand) {
  const Sandbox sandbox;
  const std::string sounds = "/usr/share/asterisk/sounds/en_US_f_Allison/";
  const std::string design = "topology: listener\nset: {core.groups: 4}\nword_bits: 32\n";
  // Any parts of a recording will do as words.
  sandbox.write("events.txt", "1\t1.6\tone\n4\t4.6\ttwo\n8\t8.6\tone\n11\t11.6\ttwo\n");
  sandbox.write("job.yaml",
                design + fmt::format("data: {{talk: {{file: {}conf-usermenu.wav, events: events.txt}}}}\n"
                                     "script: [learn: {{data: talk}}, evaluate: {{data: talk}}]\n",
                                     sounds));
  const ProcessResult run = sandbox.tapline({"run", "job.yaml", "--json", "--save", "memory"});
  ASSERT_EQ(run.status, 0) << run.err;
  const nlohmann::json result = nlohmann::json::parse(run.out);
  std::vector<std::pair<std::uint64_t, std::string>> expected;
  for (const nlohmann::json& event : result["evaluations"][0]["detections"])
    expected.emplace_back(event["frame"], event["label"]);
  ASSERT_FALSE(expected.empty());

  const Registry registry = shipped_kinds();
  DeviceRig rig("rig",
                experiment_from_memory(parse_yaml(design, "design"), registry, sandbox.path("memory")));
  decltype(expected) heard;
  rig.start([&](DeviceRig::Port& port) {
    EXPECT_EQ(port.read(0x58), 16);
    SoundFileFrames hops(sounds + "conf-usermenu.wav", std::nullopt);
    for (std::uint64_t step = 0; step < hops.frames(); ++step) {
      const Pixels hop = hops.next();
      port.send({0x94, 0, 0, 0});
      port.send({hop.begin(), hop.end()});
      const Bytes reply = port.receive(12);
      const Scored event = stream::Packing::unpack_brief(std::span{reply}.subspan(4));
      if (reply[0] == 0x41) heard.emplace_back(step, event.label == 0 ? "one" : "two");
    }
  });
  sc_core::sc_start();
  EXPECT_EQ(heard, expected);
}

}  // namespace
}  // namespace tapline::testing
