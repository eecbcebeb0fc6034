// Cycle counts worked out on paper from docs/timing.md.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

// One network with one delay line. A step is: the line's B + 1 and its crossing; the network's work and its
// crossing; the comparator's work on the answer and on the verdict; the crossings into and out of the gate.
// That is B + 5 + network + comparator. In the very first step the line has no work, which saves B + 1.
constexpr const char* one_network = R"(
topology: mann
set: {networks: 1}
script:
  - learn: AB
  - {recall: A, expect: B, expect_stop: end}
)";

TEST(Timing, OneNetworkWithDefaults) {
  // 121 pixels at 16 a cycle: L = B = 8. The pipeline is 8.
  constexpr int idle = 13 + 1 + 2;
  constexpr int learning = (idle - 9) + idle           // clear, A
                           + idle + (8 + 9)            // A -> B: nothing to search
                           + idle + (8 + 8) + (8 + 9)  // B -> end
                           + idle;                     // settle
  constexpr int lookup = (2 * 8 + 8) + 10 + 8;         // search, fetch, write the candidate
  constexpr int recalling = idle + idle                // clear, the cue
                            + idle + lookup + 8        // B is read out
                            + idle + lookup;           // the end marker is not
  const auto result = Sandbox{}.result(one_network);
  EXPECT_EQ(result["recalls"][0]["cycles"], recalling);
  EXPECT_EQ(result["cycles"], learning + recalling);
}

TEST(Timing, FollowsLanesEnginesBusAndPipeline) {
  // The network has L = 4 and B = 2, the line B = 11 and the comparator L = 1. Two engines search two neurons
  // at once, and take 1 + 1 + 2 more cycles to rank them.
  constexpr int idle = 16 + 1 + 2;
  constexpr int learning = (idle - 12) + idle + (idle + 4 + 3) + (idle + (4 + 5 + 4) + (4 + 3)) + idle;
  constexpr int lookup = (4 + 5 + 4) + 4 + 1;
  constexpr int recalling = idle + idle + (idle + lookup + 1) + (idle + lookup);
  const auto result = Sandbox{}.result(
      one_network, {"--set", "net.lanes=32", "--set", "net.bus=64", "--set", "net.engines=2", "--set",
                    "net.pipeline=5", "--set", "line.bus=11", "--set", "vote.lanes=121"});
  EXPECT_EQ(result["recalls"][0]["cycles"], recalling);
  EXPECT_EQ(result["cycles"], learning + recalling);
}

/// Of the first recall, or of the whole run if there is none.
int cycles_of(const std::string& config, const std::string& setting) {
  const auto result = Sandbox{}.result(config, {"--set", setting});
  return result["recalls"].empty() ? result["cycles"] : result["recalls"][0]["cycles"];
}

TEST(Timing, ADictionarysEnginesAddCyclesToItsSearchesAndReads) {
  // The recall has one search of two frames, with L = 8, and reads out A and B. Three or four engines save a
  // row, and take 1 + 2 + 2 cycles to rank it.
  const std::string config = "topology: coded\nscript: [learn: AB, recall: A]";
  const int search = cycles_of(config, "dictionary.engines=1") - 8 + 5;
  EXPECT_EQ(cycles_of(config, "dictionary.engines=4"), search + 2 * 2);
  EXPECT_EQ(cycles_of(config, "dictionary.engines=3"), search + 2 * 4);
}

TEST(Timing, FindingAPlacesLaneTakesTwoCyclesUnlessTheLanesAreAPowerOfTwo) {
  // One network offers B and then the end marker. The three places fit in one row.
  const std::string config = "topology: tagged\nset: {networks: 1}\nscript: [learn: AB, recall: A]";
  EXPECT_EQ(cycles_of(config, "vote.counter_lanes=6"), cycles_of(config, "vote.counter_lanes=8") + 2 * 2);
}

TEST(Timing, EightInputsTakeLongerToDecide) {
  // Learning AB takes five steps. In each, one more answer crosses and is decoded.
  for (const auto& [topology, deciding] : {std::pair{"mann", 2}, {"tagged", 1}}) {
    const std::string config = std::string{"script: [learn: AB]\ntopology: "} + topology;
    const int seven = cycles_of(config, "networks=7");
    EXPECT_EQ(seven, cycles_of(config, "networks=6") + 5 * 2);
    EXPECT_EQ(cycles_of(config, "networks=8"), seven + 5 * (2 + deciding));
  }
}

TEST(Timing, ALoneNetworkOffersOneAssociationAtATime) {
  // L = 8 and B = 4. A step is the crossing in, the decode, the other work and the crossing out.
  constexpr int idle = 3;
  constexpr int learning = idle                          // clear
                           + idle + (8 + 5)              // a neuron and its first association
                           + idle + (8 + 8) + 6 + 5      // search, compare one association, append
                           + idle + (8 + 8) + 2 * 6 + 5  // compare two
                           + idle;                       // settle
  constexpr int first = idle + idle + (8 + 8) + 6;       // clear, then search and fetch
  constexpr int next = 6 + 1;                            // fetch and cross
  const auto result = Sandbox{}.result(R"(
topology: associator
us_patterns: {random: {size: 64, active: 12}}
script:
  - {learn: BBB, us: [x, y, z], end: open}
  - {list: B, expect: [x, y, z]}
  - {list: B, first: 2, expect: [x, y]}
)");
  EXPECT_EQ(result["cycles"], learning + (first + 2 * next) + (first + next));
}

TEST(Timing, TheComparatorHearsItsNetworksInTurn) {
  const auto result = Sandbox{}.result(R"(
topology: mann
set: {networks: 2}
script:
  - {learn: ABC, end: open}
  - {recall: AB, steps: 1, expect: C}
)");
  // Both networks start 10 cycles into a step. When idle, the second answer adds its crossing and a cycle of
  // work.
  constexpr int idle = 16 + 2;
  // In the step of B only the first network has a signal: it searches two neurons, and B becomes a candidate.
  constexpr int cue = idle + (idle + (2 * 8 + 8) + 10 + 8 + 8);
  // Then the second network, with one neuron, is done first and stalls. Its C is compared with the one
  // candidate.
  constexpr int answer = idle + (2 * 8 + 8) + 10 + 8 + 8 + 8;
  EXPECT_EQ(result["recalls"][0]["cycles"], idle + cue + answer);
}

}  // namespace
}  // namespace tapline::testing
