#include <fmt/format.h>
#include <gtest/gtest.h>

#include "modules/core/units.hpp"
#include "tests/frames/sample_frames.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using frame_tests::Bytes;

/// Streams pairs of words back to back, and prints each score.
constexpr const char* score_bench = R"(module bench;
  parameter PIXELS = 1, PIXEL_BITS = 1, LANES = 1, SIMILARITY = 0, PIPELINE = 4, PAIRS = 1;
  localparam WORDS = (PIXELS + LANES - 1) / LANES;
  reg [LANES*PIXEL_BITS-1:0] words[0:2*PAIRS*WORDS-1];
  reg clk = 0;
  integer at = -1;
  wire done;
  wire [24:0] score;
  tapline_score #(PIXELS, PIXEL_BITS, LANES, SIMILARITY, PIPELINE) scorer (
      clk, at < 0, at >= 0 && at < PAIRS * WORDS, at % WORDS == 0, at % WORDS == WORDS - 1,
      words[2*at], words[2*at+1], done, score);
  initial $readmemb("words.txt", words);
  always #1 clk = !clk;
  always @(posedge clk) begin
    at <= at + 1;
    if (done) $display("%0d", score);
    if (at == PAIRS * WORDS + PIPELINE) $finish;
  end
endmodule
)";

struct Scorer {
  std::size_t pixels;
  Bits pixel_bits;
  std::size_t lanes;
  std::size_t pipeline;
};

/// The brightest frames fill every sum, and half-bright ones give the largest variance.
std::vector<Bytes> frames_for(const Scorer& scorer, Random& random) {
  const std::size_t pixels = scorer.pixels;
  const auto make = [&] {
    return scorer.pixel_bits == Bits{1} ? frame_tests::binary_frame(random, pixels)
                                        : frame_tests::grey_frame(random, pixels);
  };
  std::vector<Bytes> frames{Bytes(pixels, 0), Bytes(pixels, 255), frame_tests::binary_frame(random, pixels),
                            make()};
  for (std::size_t original = 0; original < 4; ++original) {
    frames.push_back(frame_tests::inverted(random, frames[original], 1));
  }
  return frames;
}

std::string word_in_binary(const Scorer& scorer, const Bytes& frame, std::size_t first) {
  std::string text;
  for (std::size_t pixel = first + scorer.lanes; pixel-- > first;) {
    text += fmt::format("{:08b}", pixel < frame.size() ? frame[pixel] : 0).substr(0, scorer.pixel_bits.count);
  }
  return text + "\n";
}

void expect_host_scores(const Scorer& scorer, Metric metric) {
  Random random{scorer.pixels};
  const std::vector<Bytes> frames = frames_for(scorer, random);
  std::string words;
  std::string scores;
  for (const Bytes& x : frames) {
    for (const Bytes& y : frames) {
      for (std::size_t first = 0; first < scorer.pixels; first += scorer.lanes) {
        words += word_in_binary(scorer, x, first) + word_in_binary(scorer, y, first);
      }
      scores += fmt::format("{}\n", static_cast<std::uint32_t>(score_of(metric, x, y)));
    }
  }
  const Sandbox sandbox;
  sandbox.write("words.txt", words);
  const ProcessResult built = run_process(
      find_program("iverilog", "iverilog"),
      {"-y", source_path("modules/parts"), "-I", source_path("modules/parts"),
       fmt::format("-Pbench.PIXELS={}", scorer.pixels),
       fmt::format("-Pbench.PIXEL_BITS={}", scorer.pixel_bits.count),
       fmt::format("-Pbench.LANES={}", scorer.lanes),
       fmt::format("-Pbench.SIMILARITY={}", static_cast<int>(metric)),
       fmt::format("-Pbench.PIPELINE={}", scorer.pipeline),
       fmt::format("-Pbench.PAIRS={}", frames.size() * frames.size()), sandbox.write("bench.v", score_bench)},
      {.folder = sandbox.path()});
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_EQ(run_process(find_program("vvp", "iverilog"), {"a.out"}, {.folder = sandbox.path()}).out, scores)
      << scorer.pixels << " pixels, metric " << static_cast<int>(metric);
}

// One less than a power of two leaves a sum the least room.
TEST(VerilogScore, EqualsTheHostsBitForBit) {
  for (const Scorer& scorer : std::vector<Scorer>{{1, Bits{1}, 1, 4},
                                                  {3, Bits{8}, 3, 28},
                                                  {127, Bits{1}, 16, 8},
                                                  {128, Bits{1}, 128, 13},
                                                  {511, Bits{8}, 20, 5}}) {
    for (const Metric metric : frame_tests::product_metrics) expect_host_scores(scorer, metric);
  }
}

}  // namespace
}  // namespace tapline::testing
