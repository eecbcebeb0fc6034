// Sound and video files.
#include "sim/patterns/media.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "modules/core/random.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/recordings.hpp"
#include "tests/sound/samples.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

/// The frames in this many milliseconds: a window of 32, and one more every 20.
constexpr double frames_in(int milliseconds) { return 1 + std::floor((milliseconds - 32) / 20.0); }

/// At 8 kHz, and this many decibels below a tone of amplitude 9000.
Samples hiss(double decibels, int milliseconds, Random& random) {
  Samples samples(8 * static_cast<std::size_t>(milliseconds));
  const double amplitude = 9000 * std::sqrt(1.5) * std::pow(10, -decibels / 20);
  for (double& sample : samples) sample = amplitude * (2 * random.unit() - 1);
  return samples;
}

/// Each sample times the `gain` at its time in seconds.
Samples shaped(Samples samples, const auto& gain) {
  for (std::size_t at = 0; at < samples.size(); ++at) samples[at] *= gain(static_cast<double>(at) / 8000);
  return samples;
}

Samples reversed(const Samples& samples) { return {samples.rbegin(), samples.rend()}; }

Samples numbers_in(const DecodedArray& array) {
  Samples numbers(array.bytes.size() / array.layout.type.bytes);
  for (std::size_t at = 0; at < numbers.size(); ++at) numbers[at] = number_at(array, at);
  return numbers;
}

Samples decibels_of(const std::string& file, const MelOptions& options = {}) {
  return numbers_in(mel_spectrogram(file, options, {}));
}

double frames_of_wave(const Samples& wave, const MelOptions& options = {}) {
  return static_cast<double>(mel_spectrogram(wav_of(wave), options, {}).layout.axes[0]);
}

double largest_difference(const Samples& first, const Samples& second) {
  EXPECT_EQ(first.size(), second.size());
  double largest = 0;
  for (std::size_t at = 0; at < std::min(first.size(), second.size()); ++at)
    largest = std::max(largest, std::abs(first[at] - second[at]));
  return largest;
}

TEST(Sounds, AToneIsLoudestInItsMelBandAtAnyRateAndVolume) {
  const auto mel = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  for (const int band : {3, 11, 22}) {
    const double hertz = 700 * (std::pow(10, mel(4000) * (band + 1) / 25 / 2595) - 1);
    for (const auto& [rate, amplitude] : {std::pair{8000, 30000.0}, {16000, 900.0}, {44100, 9000.0}}) {
      const Samples decibels =
          decibels_of(wav_of(tone(hertz, amplitude, 500, rate), rate, Samples(rate == 44100 ? 2 : 1, 1)));
      ASSERT_EQ(decibels.size(), 24 * frames_in(500));
      EXPECT_NEAR(decibels[10 * 24 + band], 0, 0.1) << band << " at " << rate;
      EXPECT_LT(decibels[10 * 24 + band - 1], -5);
      EXPECT_EQ(decibels[10 * 24 + (band + 12) % 24], -60);
    }
  }
}

TEST(Sounds, TheLowBandsOfAVoiceAreTheSameAtEveryRate) {
  for (const double pitch : {97.0, 131.0, 152.0, 203.0}) {
    const auto voice = [&](int rate) {
      Samples sum(rate / 2);
      for (int harmonic = 1; harmonic * pitch < 3900; ++harmonic)
        std::ranges::transform(sum, tone(harmonic * pitch, 4000.0 / harmonic, 500, rate), sum.begin(),
                               std::plus{});
      return decibels_of(wav_of(sum, rate), {.trim = false});
    };
    for (const int rate : {11025, 16000, 22050, 44100, 48000, 96000})
      EXPECT_LT(largest_difference(voice(rate), voice(8000)), 2) << pitch << " Hz at " << rate;
  }
}

TEST(Sounds, SilenceAtTheEndsIsTrimmed) {
  const Samples padded = Samples(1234) + tone(440, 9000) + Samples(1234);
  EXPECT_EQ(decibels_of(wav_of(padded)), decibels_of(wav_of(tone(440, 9000))));
  EXPECT_EQ(frames_of_wave(padded, {.bands = 8, .trim = false}), 1 + (4000 + 2 * 1234 - 256) / 160);
  EXPECT_TRUE(refuses([] { frames_of_wave(Samples(4000)); }, {"only silence"}));
  EXPECT_TRUE(refuses([] { frames_of_wave(Samples(4000, 7)); }, {"only silence"}));
}

TEST(Sounds, HissAndClicksAtTheEndsAreTrimmed) {
  const Samples word = tone(440, 9000, 250) + tone(1200, 9000, 250);
  const Samples click(4, 32000);
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random{seed};
    const double level = 20 + 30 * random.unit();
    const auto margin = [&] {
      Samples noise = hiss(level, 100 + static_cast<int>(random.below(900)), random);
      if (seed % 2 == 0) std::ranges::copy(click, &noise[random.below(noise.size() - 400) + 200]);
      return noise;
    };
    const Samples before = margin();
    EXPECT_NEAR(frames_of_wave(before + word + margin()), frames_in(500), 1) << seed;
  }
  // This click is 30 dB above a quiet word, so it would set the peak.
  Random random{1};
  const Samples quiet = tone(400, 90, 500);
  EXPECT_LT(
      largest_difference(decibels_of(wav_of(click + hiss(70, 200, random) + Samples(76) + quiet + click)),
                         decibels_of(wav_of(quiet))),
      0.1);
  EXPECT_NEAR(frames_of_wave(hiss(38, 40, random) + hiss(25, 400, random) + word), frames_in(500), 1)
      << "it fades in";
  EXPECT_NEAR(frames_of_wave(click + Samples(1596) + hiss(30, 100, random) + word), frames_in(500), 1)
      << "zeros pad it";
}

TEST(Sounds, AWordIsFoundInALongTake) {
  Random random{1};
  const Samples word = tone(440, 9000);
  for (const int wait : {2900, 3200, 10000, 50000}) {
    EXPECT_NEAR(frames_of_wave(hiss(20, 200, random) + word + hiss(20, wait, random)), frames_in(500), 1);
    EXPECT_NEAR(frames_of_wave(tone(100, 900, wait) + word), frames_in(500), 1) << "in hum";
  }
  const Samples wait = hiss(20, 4000, random);
  EXPECT_NEAR(frames_of_wave(wait + tone(440, 9000, 70) + wait), frames_in(70), 1) << "a short vowel";
  EXPECT_NEAR(frames_of_wave(wait + word + hiss(60, 700, random) + wait), frames_in(500), 1)
      << "a gate mutes the hiss for a while";
}

TEST(Sounds, HissThatFadesOrDriftsIsTrimmed) {
  const Samples word = tone(440, 9000);
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random{seed};
    const double level = 18 + 12 * random.unit();
    const auto fading_in = [&] {
      const int fade = 20 + static_cast<int>(random.below(1000));
      return shaped(hiss(level, fade + 300, random),
                    [&](double time) { return std::pow(std::min(1.0, 1000 * time / fade), 1 + seed % 2); });
    };
    const Samples before = fading_in();
    EXPECT_NEAR(frames_of_wave(before + word + reversed(fading_in())), frames_in(500), 1) << seed;
    // Automatic gain turns the word down by 8 dB, and then recovers.
    const double recovery = 0.2 + random.unit();
    const Samples recovering = shaped(hiss(level, 2000, random), [&](double time) {
      return std::pow(10, 0.4 * std::min(0.0, time / recovery - 1));
    });
    EXPECT_NEAR(frames_of_wave(before + word + recovering), frames_in(500), 2) << seed;
    const Samples brief =
        shaped(hiss(level, 200, random), [](double time) { return std::min(1.0, 10 * time); });
    EXPECT_NEAR(frames_of_wave(brief + word + reversed(brief)), frames_in(500), 1) << seed;
    EXPECT_NEAR(frames_of_wave(brief + word + hiss(level, 200, random)), frames_in(500), 1) << seed;
    EXPECT_GE(frames_of_wave(brief + word), frames_in(650)) << "at one end only, it may be a consonant";
  }
}

TEST(Sounds, TheLoudestPartStaysWhateverIsAroundIt) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random{seed};
    const auto clutter = [&] {
      Samples samples;
      for (auto parts = random.below(4); parts > 0; --parts)
        samples = samples + hiss(18 + 30 * random.unit(), 1 + static_cast<int>(random.below(400)), random);
      return samples;
    };
    const Samples before = clutter();
    EXPECT_GE(frames_of_wave(before + tone(440, 9000, 100) + clutter()), frames_in(100)) << seed;
  }
}

TEST(Sounds, ANoteThatDiesAwayIsNoNoise) {
  for (const int decibels_per_second : {5, 10, 20, 25, 30, 40}) {
    const Samples note = shaped(tone(400, 30000, 8000),
                                [&](double time) { return std::pow(10, -decibels_per_second * time / 20); });
    const double until_20_decibels_down = frames_in(20000 / decibels_per_second);
    EXPECT_GE(frames_of_wave(note), until_20_decibels_down) << decibels_per_second;
    EXPECT_GE(frames_of_wave(reversed(note)), until_20_decibels_down) << decibels_per_second;
  }
}

TEST(Sounds, KnocksApartFromTheSoundAreTrimmed) {
  const Samples word = tone(440, 9000);
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random{seed};
    const auto knock = [&] {
      return hiss(11 * random.unit() - 9, 5 + static_cast<int>(random.below(25)), random);
    };
    const auto pause = [&] { return hiss(35, 170 + static_cast<int>(random.below(300)), random); };
    Samples take = pause();
    for (const Samples& part : {knock(), pause(), knock(), pause(), word, pause(), knock()})
      take = take + part;
    EXPECT_NEAR(frames_of_wave(take), frames_in(500), 1) << seed;
  }
}

TEST(Sounds, WhatIsNoWaitForTheSoundIsKept) {
  Random random{1};
  const Samples word = tone(440, 9000);
  EXPECT_EQ(frames_of_wave(hiss(10, 300, random) + word), frames_in(800)) << "a loud consonant";
  const Samples room = hiss(70, 100, random);
  const Samples soft = hiss(30, 150, random);
  EXPECT_NEAR(frames_of_wave(room + soft + word + soft + room), frames_in(800), 1)
      << "soft consonants in a quiet room";
  EXPECT_EQ(frames_of_wave(word + hiss(30, 500, random) + word), frames_in(1500)) << "a pause";
  EXPECT_EQ(frames_of_wave(tone(700, 2000, 200) + hiss(30, 400, random) + word), frames_in(1100))
      << "a soft first word";
  const Samples hum = tone(100, 900, 4000);
  EXPECT_EQ(frames_of_wave(hum), frames_in(4000)) << "a machine";
  EXPECT_EQ(frames_of_wave(hum + tone(1000, 9000, 20) + hum), frames_in(8020)) << "a machine that knocks";
  EXPECT_EQ(frames_of_wave(tone(100, 900, 61000) + word), frames_in(61500)) << "a machine that runs for long";
  const Samples tick = Samples(4, 32000) + Samples(796);
  EXPECT_EQ(frames_of_wave(tick + tick + tick), frames_in(200)) << "only clicks";
  const Samples knock = tone(1000, 9000, 20);
  EXPECT_EQ(frames_of_wave(knock + hiss(35, 300, random) + knock), frames_in(340)) << "only knocks";
  EXPECT_EQ(frames_of_wave(knock + hiss(35, 60, random) + word), frames_in(580)) << "a stop consonant";
}

TEST(Sounds, TheFirstVersionTrimsOnlySilence) {
  Random random{1};
  const Samples take = hiss(50, 100, random) + hiss(30, 200, random) + tone(440, 9000);
  EXPECT_EQ(frames_of_wave(take, {.version = 1}), frames_in(700));
}

TEST(Sounds, AnInvertedChannelDoesNotCancelTheOther) {
  const Samples word = tone(440, 9000, 250) + tone(1200, 4000, 250);
  for (const Samples& gains : {Samples{1, -1}, {-1, 1, -1, 1}, {0, 1}})
    EXPECT_LT(largest_difference(decibels_of(wav_of(word, 8000, gains)), decibels_of(wav_of(word))), 0.01);
}

TEST(Sounds, AWavWhoseHeaderWasNeverFinishedIsReadWhole) {
  const std::string whole = wav_of(tone(440, 9000));
  for (const std::string& size :
       {std::string(4, '\0'), std::string(4, '\xff'), std::string("\xff\xff\xff\x7f")})
    EXPECT_EQ(decibels_of(std::string(whole).replace(4, 4, size).replace(40, 4, size)), decibels_of(whole));
  EXPECT_EQ(decibels_of(std::string(whole).replace(28, 4, "\xff\xff\1\0", 4)), decibels_of(whole))
      << "bytes per second";
  EXPECT_TRUE(refuses([&] { decibels_of(whole.substr(0, 5000)); }, {"cut short (3044 bytes are missing)"}));
  const std::string huge_tag = whole.substr(0, 36) + "LIST\xdd\xff\xff\xffINFOISFT\1\1\1\x70";
  EXPECT_TRUE(refuses([&] { decibels_of(huge_tag); }, {"cannot read this sound ("}));
  EXPECT_TRUE(refuses([] { decibels_of(wav_of({})); }, {"no sound"}));
}

TEST(Sounds, OneOfTooManyFramesIsRefusedByItsHeader) {
  // 4 GiB hold 2,097,152 frames of 256 bands, and at 100 Hz a frame takes two samples.
  const std::string file = wav_of(Samples(2 * 2'097'152 + 100, 1), 100);
  EXPECT_TRUE(refuses([&] { decibels_of(file, {.bands = 256}); }, {"at 100 Hz", "limit of 11.7 hours"}));
}

class MediaFiles : public ::testing::Test, public Sandbox {
 protected:
  Recordings load(const std::string& options) const {
    Inputs inputs;
    return read_recordings(parse_yaml("{file: " + options + "}", path("config.yaml")), inputs);
  }

  double frames(const std::string& options) const { return static_cast<double>(load(options).frames()); }

  void ffmpeg(const std::string& words) const {
    std::vector<std::string> arguments{"-v", "error"};
    std::istringstream line(words);
    for (std::string word; line >> word;) arguments.push_back(word);
    const ProcessResult ran = run_process(find_program("ffmpeg", "ffmpeg"), arguments, {.folder = path()});
    ASSERT_EQ(ran.status, 0) << ran.err;
  }

  /// Four seconds that start loud and varied, and so with many bits, and end in a plain tone.
  void write_long_sound() const {
    Random random{1};
    write("a.wav", wav_of(hiss(0, 2000, random) + tone(440, 9000, 2000)));
  }

  /// Its first three fifths and a byte, or the whole with a tenth zeroed.
  ::testing::AssertionResult is_refused_if(bool cut, const std::string& name,
                                           const std::string& options) const {
    std::string bytes = read(name);
    const std::size_t tenth = bytes.size() / 10;
    write("bad-" + name, cut ? bytes.substr(0, 6 * tenth + 1) : bytes.replace(4 * tenth, tenth, tenth, '\0'));
    return refuses([&] { load("bad-" + name + options); }, {"bad-" + name});
  }
};

TEST_F(MediaFiles, EachSoundFormatIsReadWholeAndRefusedIfDamaged) {
  write_long_sound();
  ffmpeg("-i a.wav a.flac a.aiff a.au a.ogg a.opus a.mp3 a.m4a a.aac a.webm a.mp4 -rf64 always rf64.WAV");
  for (const std::string name : {"a.flac", "a.aiff", "a.au", "rf64.WAV"}) {
    EXPECT_EQ(numbers_in(load(name).numbers), numbers_in(load("a.wav").numbers)) << name;
    EXPECT_TRUE(is_refused_if(true, name, ""));
  }
  for (const std::string name : {"a.flac", "a.ogg", "a.opus", "a.mp3", "a.m4a", "a.aac", "a.webm", "a.mp4"}) {
    // AAC pads the sound with up to two blocks of 1,024 samples.
    const bool is_aac = name == "a.m4a" || name == "a.aac" || name == "a.mp4";
    EXPECT_NEAR(frames(name + ", bands: 8, trim: false"), frames_in(4000), is_aac ? 13 : 0) << name;
    EXPECT_TRUE(is_refused_if(true, name, ""));
    EXPECT_TRUE(is_refused_if(false, name, ""));
  }
  write("from-a-browser.wav", read("a.webm"));
  EXPECT_EQ(frames("from-a-browser.wav, trim: false"), frames_in(4000));
  write("text.wav", "This is no sound, whatever its name says.");
  EXPECT_TRUE(refuses([&] { load("text.wav"); }, {"text.wav: FFmpeg cannot read this sound"}));
}

TEST_F(MediaFiles, JoinedFilesAndOnesThatDoNotStateTheirLengthAreReadWhole) {
  write_long_sound();
  ffmpeg(
      "-i a.wav a.mp3 a.opus a.ogg -serial_offset 1 b.ogg -write_id3v1 1 -metadata title=x tagged.mp3 "
      "-ar 44100 -q:a 2 -write_xing 0 bare.mp3 -ar 16000 fast.mp3");
  // Without its header, the encoder's delay and padding stay: up to two blocks of 1,152 samples.
  EXPECT_NEAR(frames("bare.mp3, trim: false"), frames_in(4000), 3);
  write("padded.mp3", read("a.mp3") + std::string(300, '\0'));
  EXPECT_NEAR(frames("padded.mp3, trim: false"), frames_in(4000), 4) << "the header no longer fits the file";
  EXPECT_EQ(frames("tagged.mp3, trim: false"), frames_in(4000));
  ffmpeg("-i a.opus -c copy -output_ts_offset 100 late.opus");
  EXPECT_EQ(frames("late.opus, trim: false"), frames_in(4000)) << "taken from the middle of a stream";
  write("joined.mp3", read("a.mp3") + read("tagged.mp3") + read("a.mp3"));
  EXPECT_NEAR(frames("joined.mp3, trim: false"), frames_in(12000), 8);
  write("chained.ogg", read("a.ogg") + read("b.ogg"));
  EXPECT_NEAR(frames("chained.ogg, trim: false"), frames_in(8000), 2);
  write("mixed.mp3", read("a.mp3") + read("fast.mp3"));
  EXPECT_TRUE(refuses([&] { load("mixed.mp3"); }, {"changes from 8000 to 16000 Hz"}));
}

TEST_F(MediaFiles, AVideoGivesEachPictureOnceInGreyAtTheSizeAsked) {
  // Three pictures of 4x2. Each is black on one side, or on both.
  const std::string white(2, '\xff');
  const std::string black(2, '\0');
  write("raw", white + black + white + black + black + white + black + white + black + black + black + black);
  // The last has sound from the start, and pictures at 5, 6 and 9 s.
  ffmpeg(
      "-f rawvideo -pix_fmt gray -s 4x2 -r 3 -i raw -f lavfi -i sine=d=1 -map 0 -c:v ffv1 a.avi -map 0 a.gif "
      "-map 0 -map 1 -c:v ffv1 -vf setpts=(5+N*N)/TB uneven.mkv");
  write("a: b.avi", read("a.avi"));
  for (const std::string name : {"'a: b.avi'", "a.gif", "uneven.mkv"})
    EXPECT_EQ(numbers_in(load(name + ", size: 2x1").numbers), (Samples{255, 0, 0, 255, 0, 0})) << name;
  EXPECT_TRUE(refuses([&] { load("a.gif"); }, {"needs the `size`"}));
  write("text.mp4", "no video");
  EXPECT_TRUE(refuses([&] { load("text.mp4, size: 2x1"); }, {"text.mp4: FFmpeg cannot read"}));
}

TEST_F(MediaFiles, EachVideoFormatIsReadWholeAndRefusedIfDamaged) {
  ffmpeg("-f lavfi -i testsrc=s=64x48:r=10:d=4,format=yuv420p a.mkv a.webm a.ogv a.gif a.y4m a.avi a.mp4");
  for (const std::string name : {"a.mkv", "a.webm", "a.ogv", "a.gif", "a.y4m", "a.avi", "a.mp4"}) {
    EXPECT_EQ(frames(name + ", size: 8x6"), 40) << name;
    EXPECT_TRUE(is_refused_if(true, name, ", size: 8x6"));
    EXPECT_TRUE(is_refused_if(false, name, ", size: 8x6"));
  }
}

TEST_F(MediaFiles, APictureThatTheDecoderPatchesUpIsRefusedUntilItIsConverted) {
  ffmpeg("-f lavfi -i testsrc=s=128x96:r=10:d=1 -c:v mjpeg -q:v 1 a.avi");
  std::string bytes = read("a.avi");
  const std::size_t scan = bytes.find("\xff\xda", bytes.size() / 2);  // Where a JPEG's pixels start.
  write("bad.avi", bytes.replace(scan + 100, 1000, 1000, '\0'));
  EXPECT_TRUE(refuses([&] { load("bad.avi, size: 8x6"); }, {"bad.avi: the file is damaged", "ffmpeg -i"}));
  ffmpeg("-i bad.avi rest.avi");
  EXPECT_EQ(frames("rest.avi, size: 8x6"), 10);
}

TEST_F(MediaFiles, TheFirstVersionAlsoReadsAllOfAChain) {
  write_long_sound();
  ffmpeg("-i a.wav a.opus -serial_offset 1 b.opus");
  const MelOptions first{.trim = false, .version = 1};
  EXPECT_EQ(decibels_of(read("a.opus"), first).size(), 24 * frames_in(4000));
  EXPECT_NEAR(static_cast<double>(decibels_of(read("a.opus") + read("b.opus"), first).size()) / 24,
              frames_in(8000), 2);
}

TEST_F(MediaFiles, AVideoOfTooManyPicturesIsRefusedBeforeItIsDecoded) {
  std::string video = "YUV4MPEG2 W1 H1 F25:1 Cmono\n";
  for (int picture = 0; picture < 20'000; ++picture) video += "FRAME\nx";
  write("a.y4m", video);
  EXPECT_TRUE(refuses([&] { load("a.y4m, size: 512x512"); }, {"past the limit of 16384 frames"}));
}

}  // namespace
}  // namespace tapline::testing
