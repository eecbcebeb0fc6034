// From chunks of samples, or from a file, to frames.
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>

#include "sim/patterns/sound_stream.hpp"
#include "tests/sound/samples.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// With a channel for each of `gains`, as a WAV file would give them.
std::vector<float> interleaved_of(const Samples& samples, const std::vector<double>& gains = {1}) {
  std::vector<float> interleaved;
  for (const double sample : samples) {
    for (const double gain : gains)
      interleaved.push_back(static_cast<float>(std::round(gain * sample) / 32768));
  }
  return interleaved;
}

Bytes framed(const Samples& samples, int rate, const std::vector<double>& gains = {1},
             const std::optional<MelOptions>& bands = {}) {
  Bytes frames;
  SoundFramer(rate, gains.size(), bands, {}).add(interleaved_of(samples, gains), frames);
  return frames;
}

Samples samples_of_hops(const Bytes& bytes) {
  Samples samples;
  for (std::size_t at = 0; at < bytes.size(); at += 2)
    samples.push_back(static_cast<std::int16_t>(bytes[at] + 256 * bytes[at + 1]));
  return samples;
}

Bytes frames_of_file(const std::string& path, const std::optional<MelOptions>& bands = {}) {
  SoundFileFrames file(path, bands);
  Bytes frames;
  for (Pixels frame = file.next(); !frame.empty(); frame = file.next())
    frames.insert(frames.end(), frame.begin(), frame.end());
  EXPECT_EQ(frames.size(), file.frames() * file.shape().bytes());
  return frames;
}

TEST(SoundStreams, SamplesAt16KilohertzPassUnchangedAndClipAtFullScale) {
  const Samples rest(315, -3);
  EXPECT_EQ(samples_of_hops(framed(Samples{32767, -32768, 1, 40000, -1e9} + rest + Samples(319), 16000)),
            (Samples{32767, -32768, 1, 32767, -32768} + rest));
}

TEST(SoundStreams, AnotherRateKeepsATonesPitchAndLoudness) {
  for (const int rate : {8000, 11025, 22050, 44100, 44101, 48000, 192000}) {
    const Samples samples = samples_of_hops(framed(tone(3000, 10000, 1000, rate), rate));
    ASSERT_EQ(samples.size(), 16000U) << rate;
    const double delay = 16.0 / std::min(rate, 16000);
    for (std::size_t at = 100; at < 1000; ++at) {
      const double seconds = static_cast<double>(at) / 16000 - delay;
      ASSERT_NEAR(samples[at], 10000 * std::cos(2 * std::numbers::pi * 3000 * seconds), 20) << rate;
    }
  }
}

TEST(SoundStreams, WhatIsTooHighDoesNotFoldIntoTheBands) {
  // It would land on 6,500 Hz.
  const Samples samples = samples_of_hops(framed(tone(9500, 30000, 100, 48000), 48000));
  EXPECT_LT(std::ranges::max(std::span{samples}.subspan(100)), 30);
}

TEST(SoundStreams, ChannelsAreAveragedAndAnInvertedOneDoesNotCancel) {
  const Samples whole = samples_of_hops(framed(with_noise(Samples(640), 9000), 16000));
  EXPECT_EQ(framed(whole, 16000, {2, 0}), framed(whole, 16000));
  EXPECT_EQ(framed(whole, 16000, {1, -1}), framed(whole, 16000));
}

TEST(SoundStreams, ChunksOfAnySizeGiveEachFrameAsSoonAsItsSoundHasCome) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random{seed};
    const int rate = std::array{100, 8000, 11025, 16000, 44100}[seed % 5];
    const std::vector<double> gains = seed % 3 == 0 ? std::vector{1.0} : std::vector{1.0, -0.5, 0.25};
    const std::optional<MelOptions> bands = seed % 2 == 0 ? std::optional{stream_mel} : std::nullopt;
    const Samples samples = with_noise(Samples(rate / 5), 9000, seed);
    const std::vector<float> all = interleaved_of(samples, gains);
    SoundFramer framer(rate, gains.size(), bands, {});
    Bytes frames;
    for (std::size_t done = 0; done < all.size();) {
      const std::size_t count = std::min(random.below(2U << random.below(11)), all.size() - done);
      framer.add(std::span{all}.subspan(done, count), frames);
      done += count;
      ASSERT_EQ(frames.size(), done / gains.size() * 50 / rate * framer.shape().bytes()) << seed;
    }
    EXPECT_EQ(frames, framed(samples, rate, gains, bands)) << seed;
  }
}

TEST(SoundStreams, AFileGivesWhatItsSamplesGive) {
  const Sandbox box;
  const Samples samples = with_noise(Samples(40000), 9000);
  for (const int rate : {16000, 22050}) {
    for (const std::vector<double>& gains : {std::vector{1.0}, {1.0, 0.5}}) {
      const std::string path = box.write("sound.wav", wav_of(samples, rate, gains));
      EXPECT_EQ(frames_of_file(path), framed(samples, rate, gains));
      EXPECT_EQ(frames_of_file(path, stream_mel), framed(samples, rate, gains, stream_mel));
    }
  }
}

TEST(SoundStreams, AFileThatIsDecodedWholeIsAsLoud) {
  const Sandbox box;
  const Samples samples = with_noise(Samples(3200), 30000);
  const std::string wav = box.write("sound.wav", wav_of(samples, 16000, {1, 1}));
  const ProcessResult converted =
      run_process(find_program("ffmpeg", "ffmpeg"),
                  {"-v", "error", "-i", wav, "-c:a", "flac", box.path("sound.mka")}, {});
  ASSERT_EQ(converted.status, 0) << converted.err;
  EXPECT_EQ(frames_of_file(box.path("sound.mka")), framed(samples, 16000));
}

TEST(SoundStreams, BadSoundIsRefused) {
  const Sandbox box;
  const std::string cut = box.write("cut.wav", wav_of(Samples(9000)).substr(0, 9000));
  EXPECT_TRUE(refuses([&] { frames_of_file(cut); }, {"cut.wav", "9044 bytes are missing"}));
  EXPECT_TRUE(refuses([&] { frames_of_file(box.path("none.wav")); }, {"none.wav", "No such file"}));
  EXPECT_TRUE(refuses([] { framed({}, 0); }, {"the sample rate is 0 Hz"}));
  EXPECT_TRUE(refuses([] { framed({}, 8000, {}); }, {"0 channels"}));
  EXPECT_TRUE(refuses([] { framed({}, 48000, {1}, MelOptions{16, 9000}); }, {"8000 at most"}));
  EXPECT_TRUE(refuses([] { framed({std::numeric_limits<double>::quiet_NaN()}, 8000); }, {"NaN"}));
}

}  // namespace
}  // namespace tapline::testing
