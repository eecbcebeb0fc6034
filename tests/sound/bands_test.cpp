// The filter bank, and the host's spectrogram of a stream, which should behave alike.
#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <numeric>

#include "modules/sound/filter_bank.hpp"
#include "sim/patterns/sound_bands.hpp"
#include "sim/patterns/sound_stream.hpp"
#include "tests/frames/sample_frames.hpp"
#include "tests/sound/samples.hpp"

namespace tapline::testing {
namespace {

using Bands = std::vector<int>;
using Spectrogram = std::vector<Bands>;

constexpr double radians_per_hertz = 2 * std::numbers::pi / 16000;
constexpr int steady = 256 / 3;

/// Band k has its centre at place k + 1.
double hertz_at(std::size_t place, std::size_t bands = 16, double top = 6500) {
  return 700 * (std::pow(1 + top / 700, static_cast<double>(place) / static_cast<double>(bands + 1)) - 1);
}

Spectrogram by_hops(const Samples& samples, const auto& bands_of) {
  Spectrogram frames;
  sound::Hop hop{};
  for (std::size_t at = 0; at < samples.size(); ++at) {
    hop[at % hop.size()] = static_cast<std::int16_t>(std::lround(samples[at]));
    if ((at + 1) % hop.size() != 0) continue;
    const Pixels frame = bands_of(hop);
    frames.emplace_back(frame.begin(), frame.end());
  }
  return frames;
}

struct BankRig {
  explicit BankRig(std::uint64_t bands = 16, std::uint64_t top = 6500)
      : frames(bands),
        bank({.parameters = {{{"bands", bands}, {"top_frequency", top}}},
              .ports = {{"in", {.frames = &hops}}, {"out", {.frames = &frames}}}}) {}

  Spectrogram hear(const Samples& samples, Mode mode = Mode::recall) {
    return by_hops(samples, [&](const sound::Hop& hop) {
      bank.take({mode, Content::frame, hops.intern(sound::frame_of(hop))});
      return frames[bank.output().frame];
    });
  }

  FrameStore hops{sound::hop_shape.bytes()};
  FrameStore frames;
  sound::FilterBank bank;
};

/// The rule of docs/listening.md for one band, in numbers too wide to overflow.
struct LiteralBand {
  LiteralBand(std::size_t band, std::size_t bands, double top) {
    const double width =
        0.4 * radians_per_hertz * (hertz_at(band + 2, bands, top) - hertz_at(band, bands, top));
    const double exact = 2 * width / (2 + width);
    const double centre = radians_per_hertz * hertz_at(band + 1, bands, top);
    damping = std::lround(256 * exact);
    tuning = std::lround(256 * std::sqrt(4 - 2 * exact) * std::sin(centre / 2));
  }

  void filter(std::int64_t sample) {
    band_pass += (damping * (32 * sample - band_pass) >> 8) + (-tuning * low_pass >> 8);
    low_pass += tuning * band_pass >> 8;
  }

  Bands hear(const Samples& samples) {
    Bands pixels;
    std::int64_t level = 0;
    std::int64_t floor = 0;
    for (std::size_t first = 0; first + 320 <= samples.size(); first += 320) {
      std::int64_t sum = 0;
      for (std::size_t at = first; at < first + 320; ++at) {
        filter(std::lround(samples[at]));
        sum += std::abs(band_pass);
      }
      const std::int64_t amplitude = sum / 128 + 32;
      if (first == 0) level = floor = amplitude;
      level = (level + amplitude) / 2;
      pixels.push_back(static_cast<int>(256 * level / (level + 2 * floor)));
      floor = (7 * floor + level) / 8;
    }
    return pixels;
  }

  std::int64_t damping = 0;
  std::int64_t tuning = 0;
  std::int64_t band_pass = 0;
  std::int64_t low_pass = 0;
};

Bands band_of(const Spectrogram& frames, std::size_t band) {
  Bands pixels;
  for (const Bands& frame : frames) pixels.push_back(frame[band]);
  return pixels;
}

TEST(FilterBank, FollowsTheLiteralRuleWithEveryInstructionSet) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random{seed};
    const std::size_t bands = 4 + random.below(29);
    const std::uint64_t top = 3000 + random.below(3501);
    Samples samples =
        with_noise(Samples(640), 32767, seed) + Samples(960) + with_noise(Samples(640, -200), 3);
    Samples square = tone(hertz_at(bands, bands, static_cast<double>(top)), 1, 60, 16000);
    for (double& sample : square) sample = sample < 0 ? -32768 : 32767;
    samples = samples + square;
    frame_tests::on_every_target([&](const char* target) {
      const Spectrogram frames = BankRig(bands, top).hear(samples);
      for (std::size_t band = 0; band < bands; ++band)
        EXPECT_EQ(band_of(frames, band), LiteralBand(band, bands, static_cast<double>(top)).hear(samples))
            << "seed " << seed << ", band " << band << " on " << target;
    });
  }
}

/// No input drives a linear filter further than full scale times the sum of its impulse response's
/// magnitudes. This is the largest such sum among all that the band stores or adds.
double worst_gain(const LiteralBand& band) {
  const double damping = static_cast<double>(band.damping) / 256;
  const double tuning = static_cast<double>(band.tuning) / 256;
  double band_pass = 0;
  double low_pass = 0;
  double errors = 0;
  double lows = 0;
  for (int at = 0; at < 2000; ++at) {
    const double error = (at == 0 ? 1 : 0) - band_pass;
    band_pass += damping * error - tuning * low_pass;
    low_pass += tuning * band_pass;
    errors += std::abs(error);
    lows += std::abs(low_pass);
  }
  // The errors' sum is 1 more than the band pass's.
  return std::max({errors, damping * errors, tuning * (errors - 1), lows, tuning * lows});
}

TEST(FilterBank, NoInputCanOverflowItsThreeBitsOfHeadroom) {
  for (std::size_t bands = 4; bands <= 32; ++bands) {
    for (const double top : {3000, 5000, 6500}) {
      for (std::size_t band = 0; band < bands; ++band)
        ASSERT_LT(worst_gain(LiteralBand(band, bands, top)), 7) << band << " of " << bands << " to " << top;
    }
  }
}

TEST(FilterBank, AClearForgetsAllAndAPrimeNothing) {
  const Samples first = with_noise(Samples(960), 9000, 1);
  const Samples second = with_noise(Samples(960), 200, 2);
  const Spectrogram unbroken = BankRig().hear(first + second);
  BankRig rig;
  rig.hear(first);
  EXPECT_EQ(rig.hear(Samples{0x1234} + Samples(319, 7), Mode::prime), Spectrogram{Bands(16, 0x34)});
  EXPECT_EQ(rig.hear(second, Mode::learn), Spectrogram(unbroken.begin() + 3, unbroken.end()));
  rig.bank.take({Mode::clear});
  EXPECT_EQ(rig.hear(second), BankRig().hear(second));
}

class EitherBands : public ::testing::TestWithParam<std::string> {
 protected:
  static Spectrogram hear(const Samples& samples) {
    if (GetParam() == "filter_bank") return BankRig().hear(samples);
    HopBands bands(stream_mel, {});
    return by_hops(samples, [&](const sound::Hop& hop) { return bands.add(hop); });
  }

  /// Half a second of noise, and then a tone in it.
  static Samples tone_in_noise(double hertz, double gain) {
    return with_noise(Samples(8000) + tone(hertz, 8 * gain, 200, 16000), 10 * gain);
  }
};

TEST_P(EitherBands, AToneRisesMostInItsOwnBand) {
  for (std::size_t band = 0; band < 16; ++band) {
    const Spectrogram with = hear(tone_in_noise(hertz_at(band + 1), 100));
    const Spectrogram without = hear(with_noise(Samples(8000 + 3200), 1000));
    Bands rise(16);
    for (std::size_t frame = 25; frame < 30; ++frame) {
      for (std::size_t at = 0; at < 16; ++at) rise[at] += with[frame][at] - without[frame][at];
    }
    EXPECT_EQ(std::ranges::max_element(rise) - rise.begin(), band) << ::testing::PrintToString(rise);
  }
}

TEST_P(EitherBands, FortyDecibelsOfLoudnessHardlyMatter) {
  const Spectrogram loud = hear(tone_in_noise(1000, 1800));
  const Spectrogram quiet = hear(tone_in_noise(1000, 18));
  for (std::size_t frame = 0; frame < loud.size(); ++frame) {
    for (std::size_t band = 0; band < 16; ++band) EXPECT_NEAR(quiet[frame][band], loud[frame][band], 4);
  }
}

TEST_P(EitherBands, SilenceHumAndNoiseAllBecomeOneLevel) {
  EXPECT_EQ(hear(Samples(3200)), Spectrogram(10, Bands(16, steady)));
  for (const Samples& samples : {tone(50, 30000, 2000, 16000), with_noise(Samples(32000, 5000), 20),
                                 with_noise(Samples(32000), 30000)}) {
    const Spectrogram frames = hear(Samples(3200) + samples);
    for (std::size_t band = 0; band < 16; ++band) {
      const Bands pixels = band_of(frames, band);
      EXPECT_NEAR(std::accumulate(pixels.end() - 40, pixels.end(), 0.0) / 40, steady, 4) << band;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Sound, EitherBands, ::testing::Values("filter_bank", "host"),
                         [](const auto& each) { return each.param; });

/// The power in each band, straight from the definitions of the transform and of the triangles.
std::vector<double> literal_powers(std::span<const float> samples, const sound::SpectrumPlan& plan,
                                   double rate) {
  const auto size = static_cast<double>(plan.turns.size());
  const auto length = static_cast<double>(plan.window.size());
  std::vector<double> powers(plan.bands);
  for (std::size_t bin = 0; 2 * bin <= plan.turns.size(); ++bin) {
    const double hertz = rate * static_cast<double>(bin) / size;
    if (hertz > 4000) break;
    std::complex<double> sum;
    for (std::size_t at = 0; at < std::min(samples.size(), plan.window.size()); ++at) {
      const double hann = (1 - std::cos(2 * std::numbers::pi * (static_cast<double>(at) + 0.5) / length)) / 2;
      sum +=
          hann * samples[at] * std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(bin * at) / size);
    }
    const double place = std::log(1 + hertz / 700) / std::log(1 + 4000.0 / 700) * 25;
    for (std::size_t band = 0; band < 24; ++band)
      powers[band] += std::norm(sum) * std::max(0.0, 1 - std::abs(place - static_cast<double>(band + 1)));
  }
  return powers;
}

TEST(Spectra, AreThoseOfTheLiteralTransformAndTheSameWithEveryInstructionSet) {
  const Samples noise = with_noise(Samples(1200), 1);
  const std::vector<float> samples(noise.begin(), noise.end());
  const std::vector<std::size_t> starts{0, 1, 2, 3, 50, 100, 150, 200, 1150};
  for (const double rate : {100, 3750, 8000, 11025, 12000, 16000}) {  // Sizes with factors of 2, 3, 5 and 11.
    const sound::SpectrumPlan plan = mel_plan(rate, {});
    const std::vector<double> powers = band_powers(plan, samples, starts);
    for (const std::size_t window : {1, 8}) {
      const std::vector<double> wanted =
          literal_powers(std::span{samples}.subspan(starts[window]), plan, rate);
      for (std::size_t band = 0; band < 24; ++band)
        EXPECT_NEAR(powers[window * 24 + band], wanted[band], 1e-9 * wanted[band])
            << rate << " Hz, band " << band;
    }
    frame_tests::on_every_target(
        [&](const char* target) { EXPECT_EQ(band_powers(plan, samples, starts), powers) << target; });
  }
}

}  // namespace
}  // namespace tapline::testing
