// A live system, from C++. tests/python/test_system.py compares many more cases with the command.
#include "sim/session/session.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "modules/core/heartbeat.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using Series = std::vector<double>;

ArrayView view_of(const Series& series) {
  return {{{'f', sizeof(double)}, {series.size()}},
          {reinterpret_cast<const char*>(series.data()), series.size() * sizeof(double)},
          "series"};
}

Series series_in(const Reply& reply) {
  const std::string bytes = reply.frames.value_or(DecodedArray{}).bytes;
  Series series(bytes.size() / sizeof(double));
  std::ranges::copy(bytes, reinterpret_cast<char*>(series.data()));
  return series;
}

class LiveSystem : public ::testing::Test {
 protected:
  // These span 255, so each has a level of its own.
  const Series learned_{-5, 40, 250, 7, 99, 41, 3};
  const Series cue_{-5, 40, 250};
  const Series rest_{7, 99, 41, 3};
  const Registry registry_ = shipped_kinds();
  Session session_{Node::scalar("aligner"), {parse_setting("align.lanes=2")}, registry_};
};

TEST_F(LiveSystem, AnswersAndCountsAsTheCommandDoesAndSharesItsMemoryFile) {
  const Sandbox sandbox;
  sandbox.write("x.csv", "-5\n40\n250\n7\n99\n41\n3\n");
  const std::string design = "topology: aligner\nset: {align.lanes: 2}\ndata: {x: {file: x.csv}}\n";
  const std::string recall = "{recall: {data: x, range: 0..2}}";
  const auto result =
      sandbox.result(design + "script: [{learn: {data: x}}, " + recall + "]", {"--save", "command.memory"});

  session_.learn({view_of(learned_)});
  const Reply reply = session_.recall(view_of(cue_));
  EXPECT_EQ(series_in(reply), rest_);
  EXPECT_EQ(reply.cycles.count, result["recalls"][0]["cycles"]);
  EXPECT_EQ(session_.costs().cycles.count, result["cycles"]);

  std::string bytes;
  session_.save([&](std::string_view part) { bytes += part; });
  const auto again =
      sandbox.result(design + "script: [" + recall + "]", {"--load", sandbox.write("session.memory", bytes)});
  EXPECT_EQ(again["recalls"][0]["values"], result["recalls"][0]["values"]);
  session_.load_file(sandbox.path("command.memory"));
  EXPECT_EQ(series_in(session_.recall(view_of(cue_))), rest_);
  EXPECT_TRUE(refuses([&] { session_.load_bytes(bytes.substr(0, bytes.size() - 1)); }, {"damaged"}));
  EXPECT_EQ(series_in(session_.recall(view_of(cue_))), rest_);
}

struct Interrupted {};

/// Throws at one heartbeat.
class Interrupter final : public HeartbeatListener {
 public:
  explicit Interrupter(int beats) : beats_left_(beats) { current = this; }
  Interrupter(const Interrupter&) = delete;
  Interrupter& operator=(const Interrupter&) = delete;
  ~Interrupter() { current = nullptr; }

  void beat() override {
    if (beats_left_-- == 0) throw Interrupted{};
  }

 private:
  int beats_left_;
};

TEST_F(LiveSystem, AnInterruptionAtAnyPointOfRelearningLosesNothing) {
  int interruptions = 0;
  for (bool was_interrupted = true; was_interrupted; ++interruptions) {
    Session session(Node::scalar("aligner"), {}, registry_);
    session.learn({view_of(rest_)});
    session.settle();
    session.learn({view_of(learned_)});
    Interrupter interrupter(interruptions);
    session.on_progress([&](Steps /*done*/, Steps /*most*/) { interrupter.beat(); });
    try {
      session.recall(view_of(cue_));
      was_interrupted = false;
    } catch (const Interrupted&) {
      EXPECT_EQ(series_in(session.recall(view_of(cue_))), rest_) << interruptions;
      // Each sequence takes one more step for its end marker.
      EXPECT_EQ(session.costs().learning.steps, Steps{rest_.size() + learned_.size() + 2}) << interruptions;
    }
  }
  EXPECT_GT(interruptions, 10);
}

}  // namespace
}  // namespace tapline::testing
