#include "sim/patterns/splicing.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "modules/core/random.hpp"
#include "modules/sound/hops.hpp"

namespace tapline::testing {
namespace {

std::vector<std::uint8_t> hops_of_tone(std::size_t hops, double amplitude) {
  std::vector<std::uint8_t> bytes;
  for (std::size_t at = 0; at < hops; ++at) {
    sound::Hop hop{};
    for (std::size_t sample = 0; sample < hop.size(); ++sample)
      hop[sample] = static_cast<std::int16_t>(amplitude * std::sin(M_PI * static_cast<double>(sample) / 16));
    std::ranges::copy(sound::frame_of(hop), std::back_inserter(bytes));
  }
  return bytes;
}

TEST(Splicing, TheBackgroundStaysWholeAroundTheExamples) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random{seed};
    // The background is below 100, and example k is a run of 100 + k.
    std::vector<std::uint8_t> background(3000 + random.below(500));
    for (std::uint8_t& value : background) value = static_cast<std::uint8_t>(random.below(100));
    std::vector<CutExample> examples(1 + random.below(12));
    for (std::size_t at = 0; at < examples.size(); ++at)
      examples[at] = {std::vector(20, static_cast<std::uint8_t>(100 + at)), at < 4 ? "b" : "a"};
    const std::uint64_t copies = 1 + random.below(4);
    SplicedStream stream = splice(examples, background, {1, 1}, copies, seed);
    ASSERT_EQ(stream.events.size(), examples.size() * copies);
    EXPECT_EQ(stream.events.front().label, "b");
    for (std::size_t at = 0; at < stream.events.size(); ++at) {
      const auto& [first, last, label] = stream.events[at];
      const std::uint8_t value = stream.frames[stream.events[at - at % copies].first];
      EXPECT_EQ(label, examples.at(value - 100).label);
      EXPECT_EQ(std::count(&stream.frames[first - 1], &stream.frames[last + 2], value), last - first + 1);
      EXPECT_NEAR(static_cast<double>(last - first + 1), 20, at % copies == 0 ? 0 : 3);
    }
    std::erase_if(stream.frames, [](std::uint8_t value) { return value >= 100; });
    EXPECT_EQ(stream.frames, background);
  }
}

TEST(Splicing, AWordLiesInAPauseAndItsSilenceIsNoEvent) {
  CutExample word{hops_of_tone(15, 0), "beep"};
  for (const auto& part : {hops_of_tone(20, 20'000), hops_of_tone(15, 0)})
    word.frames.insert(word.frames.end(), part.begin(), part.end());
  std::vector<std::uint8_t> background;
  for (const auto& part : {hops_of_tone(200, 3000), hops_of_tone(12, 30), hops_of_tone(100, 3000)})
    background.insert(background.end(), part.begin(), part.end());
  const SplicedStream stream = splice({&word, 1}, background, sound::hop_shape, 1, 1);
  const auto peak = [&](std::size_t hop) {
    const std::size_t bytes = sound::hop_shape.bytes();
    return std::ranges::max(sound::hop_in(Pixels{stream.frames}.subspan(hop * bytes, bytes)));
  };
  ASSERT_EQ(stream.events.size(), 1);
  const Event& event = stream.events.front();
  EXPECT_NEAR(static_cast<double>(event.last - event.first + 1), 21, 3);
  EXPECT_GT(peak((event.first + event.last) / 2), 19'000);
  EXPECT_EQ(peak(199), 3000);
  for (std::size_t hop = 200; hop < event.first; ++hop) EXPECT_EQ(peak(hop), 30) << hop;
}

}  // namespace
}  // namespace tapline::testing
