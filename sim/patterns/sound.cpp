#include <dlfcn.h>
#include <fmt/core.h>
#include <sndfile.h>
#include <unsupported/Eigen/FFT>

#include <algorithm>
#include <cmath>
#include <complex>
#include <memory>
#include <numbers>
#include <numeric>

#include "modules/core/limits.hpp"
#include "sim/patterns/media.hpp"
#include "sim/patterns/numbers.hpp"

namespace tapline {
namespace {

constexpr double window_seconds = 0.032;
constexpr double hop_seconds = 0.020;

/// libsndfile and its codecs are loaded on first use, since linking them would slow the start of every
/// command.
template <typename Function>
Function* sndfile_function(const char* name) {
  static void* const library = ::dlopen("libsndfile.so.1", RTLD_LAZY);
  void* const function = library == nullptr ? nullptr : ::dlsym(library, name);
  if (function == nullptr)
    throw std::runtime_error("cannot load libsndfile; install the package libsndfile1");
  return reinterpret_cast<Function*>(function);
}

/// A file in memory, as libsndfile reads one.
struct SoundBytes {
  std::string_view bytes;
  sf_count_t position = 0;

  static SoundBytes& of(void* self) { return *static_cast<SoundBytes*>(self); }
  static sf_count_t length(void* self) { return std::ssize(of(self).bytes); }
  static sf_count_t tell(void* self) { return of(self).position; }
  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    const sf_count_t from = whence == SEEK_END ? length(self) : tell(self);
    return of(self).position = std::max<sf_count_t>(whence == SEEK_SET ? offset : from + offset, 0);
  }
  static sf_count_t read(void* target, sf_count_t count, void* self) {
    if (tell(self) >= length(self)) return 0;
    const auto copied =
        static_cast<sf_count_t>(of(self).bytes.copy(static_cast<char*>(target), count, tell(self)));
    of(self).position += copied;
    return copied;
  }
};

struct Sound {
  double rate = 0;
  std::vector<float> samples;  ///< The sum of the file's channels.
};

Sound decode_sound(std::string_view bytes, const Location& where) {
  static auto* const open = sndfile_function<decltype(sf_open_virtual)>("sf_open_virtual");
  static auto* const read = sndfile_function<decltype(sf_readf_float)>("sf_readf_float");
  static auto* const close = sndfile_function<decltype(sf_close)>("sf_close");
  static auto* const error = sndfile_function<decltype(sf_error)>("sf_error");
  static auto* const cause = sndfile_function<decltype(sf_strerror)>("sf_strerror");
  SoundBytes source{bytes};
  SF_VIRTUAL_IO access{SoundBytes::length, SoundBytes::seek, SoundBytes::read, nullptr, SoundBytes::tell};
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, decltype(&sf_close)> file{open(&access, SFM_READ, &info, &source), close};
  const auto check = [&] {
    if (!file || error(file.get()) != 0)
      throw InputError(where, fmt::format("cannot read this sound: {}", cause(file.get())));
  };
  check();
  if (info.samplerate < 100 || info.samplerate > 1'000'000)
    throw InputError(where,
                     fmt::format("the sample rate is {} Hz; expected 100 Hz to 1 MHz", info.samplerate));
  Sound sound{static_cast<double>(info.samplerate)};
  constexpr sf_count_t block_frames = 4096;
  std::vector<float> block(block_frames * info.channels);
  for (sf_count_t count = block_frames; count > 0;) {
    count = read(file.get(), block.data(), block_frames);
    check();
    for (const float* first = block.data(); first < block.data() + count * info.channels;
         first += info.channels)
      sound.samples.push_back(std::accumulate(first, first + info.channels, 0.0F));
    if (sound.samples.size() * sizeof(float) > limits::data_bytes)
      throw InputError(where, fmt::format("the sound is past the limit of {} bytes", limits::data_bytes));
  }
  if (!std::ranges::all_of(sound.samples, [](float sample) { return std::isfinite(sample); }))
    throw InputError(where, "a sample of this sound is NaN or infinite");
  return sound;
}

/// Drops the zeros that pad a sound, if it is to be trimmed, and then the microphone's constant offset.
void centre(std::vector<float>& samples, bool trim) {
  const auto sounds = [](float sample) { return sample != 0; };
  if (trim) {
    samples.erase(std::find_if(samples.rbegin(), samples.rend(), sounds).base(), samples.end());
    samples.erase(samples.begin(), std::ranges::find_if(samples, sounds));
  }
  if (samples.empty()) return;
  const double mean =
      std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
  for (float& sample : samples) sample -= static_cast<float>(mean);
}

/// From the first 10 ms to the last that are within 40 dB of the loudest.
std::span<const float> without_silence(std::span<const float> samples, double rate) {
  const std::size_t width = std::min(static_cast<std::size_t>(rate / 100), samples.size());
  const auto for_each_window = [&](auto use) {
    double energy = 0;
    for (std::size_t at = 0; at < samples.size(); ++at) {
      energy += std::norm(static_cast<double>(samples[at]));
      if (at >= width) energy -= std::norm(static_cast<double>(samples[at - width]));
      if (at + 1 >= width) use(at + 1, energy);
    }
  };
  double peak = 0;
  for_each_window([&](std::size_t /*end*/, double energy) { peak = std::max(peak, energy); });
  std::size_t first = samples.size();
  std::size_t last = 0;
  for_each_window([&](std::size_t end, double energy) {
    if (energy < peak * 1e-4) return;
    first = std::min(first, end - width);
    last = end;
  });
  return samples.subspan(first, last - first);
}

/// Triangular bands, evenly spaced in mels, over the power spectrum of a Hann window.
class MelBands {
 public:
  MelBands(double rate, const MelOptions& options)
      : window_(static_cast<std::size_t>(std::lround(rate * window_seconds))), bands_(options.bands) {
    for (std::size_t at = 0; at < window_.size(); ++at) {
      const double phase = (static_cast<double>(at) + 0.5) / static_cast<double>(window_.size());
      window_[at] = std::norm(std::sin(std::numbers::pi * phase));
    }
    // Mels are proportional to log(1 + hertz / 700).
    const double band_width = std::log1p(options.top_frequency / 700) / static_cast<double>(bands_ + 1);
    std::size_t size = std::bit_ceil(window_.size());
    while (rate / static_cast<double>(size) > 700 * std::expm1(band_width)) size *= 2;  // No band is empty.
    samples_.resize(size);
    spectrum_.resize(size / 2 + 1);
    for (std::size_t bin = 0; bin < spectrum_.size(); ++bin) {
      const double hertz = rate * static_cast<double>(bin) / static_cast<double>(size);
      const double position = std::log1p(hertz / 700) / band_width;
      if (position < static_cast<double>(bands_ + 1)) positions_.push_back(position);
    }
    fft_.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  }

  std::size_t window_size() const { return window_.size(); }

  /// Appends the power in each band. Samples that are missing from the window count as 0.
  void measure(std::span<const float> samples, std::vector<double>& powers) {
    for (std::size_t at = 0; at < window_.size(); ++at)
      samples_[at] = at < samples.size() ? samples[at] * window_[at] : 0;
    fft_.fwd(spectrum_.data(), samples_.data(), std::ssize(samples_));
    const std::size_t first = powers.size();
    powers.resize(first + bands_);
    for (std::size_t bin = 0; bin < positions_.size(); ++bin) {
      const auto rising = static_cast<std::size_t>(positions_[bin]);
      const double share = positions_[bin] - static_cast<double>(rising);
      const double power = std::norm(spectrum_[bin].real()) + std::norm(spectrum_[bin].imag());
      if (rising < bands_) powers[first + rising] += share * power;
      if (rising > 0) powers[first + rising - 1] += (1 - share) * power;
    }
  }

 private:
  std::vector<double> window_;
  std::size_t bands_;
  std::vector<double> positions_;  ///< Of each bin. Band b rises from b to b + 1, and falls to b + 2.
  std::vector<double> samples_;
  std::vector<std::complex<double>> spectrum_;
  Eigen::FFT<double> fft_;
};

}  // namespace

MelOptions mel_options(const Node& options) {
  MelOptions result;
  if (const Node* bands = options.find("bands")) result.bands = bands->as_whole(1, 256);
  if (const Node* top = options.find("top_frequency")) result.top_frequency = top->as_real(100, 500'000);
  if (const Node* trim = options.find("trim")) result.trim = trim->as_switch();
  return result;
}

DecodedArray mel_spectrogram(std::string_view file, const MelOptions& options, const Location& where) {
  Sound sound = decode_sound(file, where);
  centre(sound.samples, options.trim);
  const std::span<const float> samples =
      options.trim ? without_silence(sound.samples, sound.rate) : sound.samples;
  MelBands bands(sound.rate, options);
  std::vector<double> powers;
  for (std::size_t frame = 0;; ++frame) {
    const auto start =
        static_cast<std::size_t>(std::llround(static_cast<double>(frame) * hop_seconds * sound.rate));
    if (frame > 0 && start + bands.window_size() > samples.size()) break;
    bands.measure(samples.subspan(start), powers);
  }
  const double peak = std::ranges::max(powers);
  if (peak == 0) throw InputError(where, "this sound is empty, or holds only silence");
  DecodedArray array{ArrayLayout{.axes = {powers.size() / options.bands, options.bands}}};
  for (const double power : powers)
    append_number(array, std::max(10 * std::log10(power / peak), -mel_decibels));
  return array;
}

}  // namespace tapline
