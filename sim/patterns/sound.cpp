#include <unsupported/Eigen/FFT>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <map>
#include <numbers>
#include <numeric>

#include "modules/core/limits.hpp"
#include "sim/patterns/media.hpp"
#include "sim/patterns/sound_bands.hpp"
#include "sim/patterns/sound_samples.hpp"

namespace tapline {
namespace {

constexpr double hop_seconds = 0.020;

/// Takes out the microphone's constant offset.
std::span<float> centred_sound(std::span<float> samples) {
  const double sum = std::reduce(samples.begin(), samples.end(), 0.0, std::plus<double>{});
  const auto mean = static_cast<float>(sum / static_cast<double>(std::max<std::size_t>(samples.size(), 1)));
  for (float& sample : samples) sample -= mean;
  return samples;
}

std::span<float> part_to_analyse(std::span<float> samples, int rate, const MelOptions& options) {
  if (!options.trim) return centred_sound(samples);
  // Zeros that pad the sound go first, so that they shift neither the frames nor the offset.
  const auto sounds = [](float sample) { return sample != 0; };
  samples = {samples.begin(), std::ranges::find_if(samples.rbegin(), samples.rend(), sounds).base()};
  samples = {std::ranges::find_if(samples, sounds), samples.end()};
  constexpr int least_rate_for_clicks = 2000;
  if (options.version == 1 || rate < least_rate_for_clicks)
    return without_silence(centred_sound(samples), rate);
  return centred_sound(without_background(samples, rate));
}

/// The nearest size for which the FFT is quick. Its bins then lie at the same frequencies at every sample
/// rate, which matters in the lowest bands, as they hold only a few.
std::size_t fft_size_near(std::size_t window) {
  const auto is_quick = [](std::size_t size) {
    if (size % 4 != 0) return false;
    if (size % 11 == 0) size /= 11;  // For 44.1 kHz, its halves and its multiples.
    for (const std::size_t factor : {2, 3, 5}) {
      while (size % factor == 0) size /= factor;
    }
    return size == 1;
  };
  for (std::size_t distance = 0;; ++distance) {
    if (is_quick(window + distance)) return window + distance;
    if (is_quick(window - distance)) return window - distance;
  }
}

/// The first bins of a Fourier transform. Eigen is slow at a factor of 11, so such a size is split into 11
/// interleaved parts, whose transforms are joined only for those bins.
class LowSpectrum {
 public:
  LowSpectrum() = default;
  LowSpectrum(std::size_t size, std::size_t bins)
      : parts_(size % 11 == 0 ? 11 : 1), part_(size / parts_), bins_(bins) {
    for (std::size_t part = 0; parts_ > 1 && part < parts_; ++part) {
      for (std::size_t bin = 0; bin < bins; ++bin)
        turns_.push_back(std::polar(
            1.0, -2 * std::numbers::pi * static_cast<double>(part * bin) / static_cast<double>(size)));
    }
    part_bins_.resize(part_.size());
    if (parts_ == 1) fft_.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  }

  const std::complex<double>* of(const std::vector<double>& samples) {
    if (parts_ == 1) {
      fft_.fwd(part_bins_.data(), samples.data(), std::ssize(samples));
      return part_bins_.data();
    }
    std::ranges::fill(bins_, 0);
    for (std::size_t part = 0; part < parts_; ++part) {
      for (std::size_t at = 0; at < part_.size(); ++at) part_[at] = samples[at * parts_ + part];
      fft_.fwd(part_bins_.data(), part_.data(), std::ssize(part_));
      for (std::size_t bin = 0, wrapped = 0; bin < bins_.size(); ++bin) {
        bins_[bin] += turns_[part * bins_.size() + bin] * part_bins_[wrapped];
        if (++wrapped == part_.size()) wrapped = 0;
      }
    }
    return bins_.data();
  }

 private:
  std::size_t parts_ = 1;
  std::vector<double> part_;
  std::vector<std::complex<double>> part_bins_;
  std::vector<std::complex<double>> turns_;
  std::vector<std::complex<double>> bins_;
  Eigen::FFT<double> fft_;
};

/// Triangular bands, evenly spaced in mels, over the power spectrum of a Hann window.
class MelBands {
 public:
  MelBands(double rate, const MelOptions& options)
      : window_(mel_window_samples(static_cast<int>(rate))), bands_(options.bands) {
    std::size_t size = options.version == 1 ? std::bit_ceil(window_.size()) : fft_size_near(window_.size());
    window_.resize(std::min(window_.size(), size));
    for (std::size_t at = 0; at < window_.size(); ++at) {
      const double phase = (static_cast<double>(at) + 0.5) / static_cast<double>(window_.size());
      window_[at] = std::norm(std::sin(std::numbers::pi * phase));
    }
    // Mels are proportional to log(1 + hertz / 700).
    const double band_width =
        std::log1p(options.top_frequency / 700) / static_cast<double>(bands_.size() + 1);
    while (rate / static_cast<double>(size) > 700 * std::expm1(band_width)) size *= 2;  // No band is empty.
    samples_.resize(size);
    std::size_t bin = 0;
    for (; bin <= size / 2; ++bin) {
      // Band b rises from position b to b + 1, and falls to b + 2.
      const double position =
          std::log1p(rate * static_cast<double>(bin) / static_cast<double>(size) / 700) / band_width;
      const auto rising = static_cast<std::size_t>(position);
      const double share = position - static_cast<double>(rising);
      if (rising > bands_.size()) break;
      if (rising < bands_.size()) bands_[rising].add(bin, share);
      if (rising > 0) bands_[rising - 1].add(bin, 1 - share);
    }
    spectrum_ = LowSpectrum(size, bin);
  }

  std::size_t window_size() const { return window_.size(); }

  /// Appends the power in each band. Samples that are missing from the window count as 0.
  void measure(std::span<const float> samples, std::vector<double>& powers) {
    const auto end =
        std::ranges::transform(samples, window_, samples_.begin(), std::multiplies<double>{}).out;
    std::fill(end, samples_.end(), 0);
    const std::complex<double>* const spectrum = spectrum_.of(samples_);
    const auto weighed = [](double weight, std::complex<double> bin) {
      return weight * (bin.real() * bin.real() + bin.imag() * bin.imag());
    };
    for (const Band& band : bands_) {
      powers.push_back(std::inner_product(band.weights.begin(), band.weights.end(), spectrum + band.first_bin,
                                          0.0, std::plus{}, weighed));
    }
  }

 private:
  struct Band {
    std::size_t first_bin = 0;
    std::vector<double> weights;

    void add(std::size_t bin, double weight) {
      if (weights.empty()) first_bin = bin;
      weights.push_back(weight);
    }
  };

  std::vector<double> window_;
  std::vector<Band> bands_;
  std::vector<double> samples_;
  LowSpectrum spectrum_;
};

/// Keeps the last filters. The files of a collection nearly always share them, and making them takes as long
/// as analysing a spoken word.
MelBands& mel_bands(double rate, const MelOptions& options) {
  thread_local std::map<std::tuple<double, std::size_t, double, std::uint8_t>, MelBands> made;
  if (made.size() > 8) made.clear();
  return made.try_emplace({rate, options.bands, options.top_frequency, options.version}, rate, options)
      .first->second;
}

}  // namespace

void add_mel_powers(std::span<const float> window, int rate, const MelOptions& options,
                    std::vector<double>& powers) {
  mel_bands(rate, options).measure(window, powers);
}

MelOptions mel_options(const Node& options, const MelOptions& defaults) {
  MelOptions result = defaults;
  if (const Node* bands = options.find("bands")) result.bands = bands->as_whole(1, 256);
  if (const Node* top = options.find("top_frequency")) result.top_frequency = top->as_real(100, 500'000);
  if (const Node* trim = options.find("trim")) result.trim = trim->as_switch();
  return result;
}

DecodedArray mel_spectrogram(std::string_view file, const MelOptions& options, const Location& where) {
  const std::uint64_t most_frames =
      std::min(limits::sequence_frames, limits::data_bytes / sizeof(double) / options.bands);
  Sound sound(static_cast<double>(most_frames) * hop_seconds, where);
  decode_sound(file, options.version, sound);
  const std::span<const float> samples = part_to_analyse(sound.samples(), sound.rate(), options);
  MelBands& bands = mel_bands(sound.rate(), options);
  std::vector<double> powers;
  for (std::size_t frame = 0;; ++frame) {
    const auto start =
        static_cast<std::size_t>(std::llround(static_cast<double>(frame) * hop_seconds * sound.rate()));
    if (frame > 0 && start + bands.window_size() > samples.size()) break;
    bands.measure(samples.subspan(start), powers);
  }
  const double peak = std::ranges::max(powers);
  if (peak == 0) throw InputError(where, "this sound holds only silence");
  for (double& power : powers)
    power = std::max(10 / std::numbers::ln10 * std::log(power / peak), -mel_decibels);
  return {ArrayLayout{{'f', sizeof(double)}, {powers.size() / options.bands, options.bands}},
          std::string(reinterpret_cast<const char*>(powers.data()), powers.size() * sizeof(double))};
}

}  // namespace tapline
