#include <dlfcn.h>
#include <fmt/format.h>
#include <sndfile.h>
#include <unsupported/Eigen/FFT>

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <memory>
#include <numbers>
#include <numeric>

#include "modules/core/limits.hpp"
#include "sim/patterns/media.hpp"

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

/// libsndfile would give what is left of a WAV file as if it were all.
void refuse_cut_wav(std::string_view bytes, const Location& where) {
  if (!bytes.starts_with("RIFF")) return;
  const std::uint64_t claimed = little_endian(bytes.substr(4, 4));
  // A program that writes to a pipe cannot know the length, and claims a huge one. Others miscount the
  // header.
  constexpr std::uint64_t unknown_length = 0x7f000000;
  constexpr std::uint64_t header_bytes = 44;
  if (claimed < unknown_length && claimed > bytes.size() + header_bytes)
    throw InputError(where, fmt::format("the file is cut short: its header claims {} bytes", claimed + 8));
}

Sound decode_sound(std::string_view bytes, const Location& where) {
  static auto* const open = sndfile_function<decltype(sf_open_virtual)>("sf_open_virtual");
  static auto* const read = sndfile_function<decltype(sf_readf_float)>("sf_readf_float");
  static auto* const close = sndfile_function<decltype(sf_close)>("sf_close");
  static auto* const error = sndfile_function<decltype(sf_error)>("sf_error");
  static auto* const cause = sndfile_function<decltype(sf_strerror)>("sf_strerror");
  refuse_cut_wav(bytes, where);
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
  constexpr std::size_t block_frames = 2048;
  std::vector<float>& samples = sound.samples;
  const auto channels = static_cast<std::size_t>(info.channels);
  for (std::size_t count = 1; count > 0;) {
    const std::size_t first = samples.size();
    samples.resize(first + block_frames * channels);
    count = read(file.get(), &samples[first], block_frames);
    check();
    for (std::size_t at = 0; channels > 1 && at < count; ++at) {
      const float* frame = &samples[first + at * channels];
      samples[first + at] = std::accumulate(frame, frame + channels, 0.0F);
    }
    samples.resize(first + count);
    if (samples.size() * sizeof(float) > limits::data_bytes)
      throw InputError(where, fmt::format("the sound is past the limit of {} bytes", limits::data_bytes));
  }
  if (std::ranges::count_if(samples, [](float sample) { return !std::isfinite(sample); }) > 0)
    throw InputError(where, "a sample of this sound is NaN or infinite");
  return sound;
}

/// Drops the zeros that pad a sound, if it is to be trimmed, and then the microphone's constant offset.
void centre(std::vector<float>& samples, bool trim) {
  const auto sounds = [](float sample) { return sample != 0; };
  if (trim) {
    samples.erase(std::ranges::find_if(samples.rbegin(), samples.rend(), sounds).base(), samples.end());
    samples.erase(samples.begin(), std::ranges::find_if(samples, sounds));
  }
  if (samples.empty()) return;
  const double mean = std::reduce(samples.begin(), samples.end(), 0.0, std::plus<double>{}) /
                      static_cast<double>(samples.size());
  for (float& sample : samples) sample -= static_cast<float>(mean);
}

/// From the first 10 ms to the last that are within 40 dB of the loudest.
std::span<const float> without_silence(std::span<const float> samples, double rate) {
  const auto width = static_cast<std::size_t>(rate / 100);
  std::vector<double> energies((samples.size() + width - 1) / width);
  if (energies.empty()) return samples;
  for (std::size_t block = 0; block < energies.size(); ++block) {
    const std::span part = samples.subspan(block * width, std::min(width, samples.size() - block * width));
    energies[block] = std::transform_reduce(part.begin(), part.end(), part.begin(), 0.0, std::plus{},
                                            std::multiplies<double>{});
  }
  const auto is_loud = [least = std::ranges::max(energies) * 1e-4](double energy) { return energy >= least; };
  const std::size_t first = width * (std::ranges::find_if(energies, is_loud) - energies.begin());
  const std::size_t end =
      width * (energies.rend() - std::ranges::find_if(energies.rbegin(), energies.rend(), is_loud));
  return samples.subspan(first, std::min(end, samples.size()) - first);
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
    const double band_width =
        std::log1p(options.top_frequency / 700) / static_cast<double>(bands_.size() + 1);
    std::size_t size = std::bit_ceil(window_.size());
    while (rate / static_cast<double>(size) > 700 * std::expm1(band_width)) size *= 2;  // No band is empty.
    samples_.resize(size);
    spectrum_.resize(size / 2 + 1);
    for (std::size_t bin = 0; bin < spectrum_.size(); ++bin) {
      // Band b rises from position b to b + 1, and falls to b + 2.
      const double position =
          std::log1p(rate * static_cast<double>(bin) / static_cast<double>(size) / 700) / band_width;
      const auto rising = static_cast<std::size_t>(position);
      const double share = position - static_cast<double>(rising);
      if (rising < bands_.size()) bands_[rising].add(bin, share);
      if (rising > 0 && rising <= bands_.size()) bands_[rising - 1].add(bin, 1 - share);
    }
    fft_.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  }

  std::size_t window_size() const { return window_.size(); }

  /// Appends the power in each band. Samples that are missing from the window count as 0.
  void measure(std::span<const float> samples, std::vector<double>& powers) {
    const auto end =
        std::ranges::transform(samples, window_, samples_.begin(), std::multiplies<double>{}).out;
    std::fill(end, samples_.end(), 0);
    fft_.fwd(spectrum_.data(), samples_.data(), std::ssize(samples_));
    const auto weighed = [](double weight, std::complex<double> bin) {
      return weight * (bin.real() * bin.real() + bin.imag() * bin.imag());
    };
    for (const Band& band : bands_) {
      powers.push_back(std::inner_product(band.weights.begin(), band.weights.end(),
                                          &spectrum_[band.first_bin], 0.0, std::plus{}, weighed));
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
  std::vector<std::complex<double>> spectrum_;
  Eigen::FFT<double> fft_;
};

/// Keeps the last filters. The files of a collection nearly always share them, and making them takes as long
/// as analysing a spoken word.
MelBands& mel_bands(double rate, const MelOptions& options) {
  thread_local std::map<std::tuple<double, std::size_t, double>, MelBands> made;
  return made.try_emplace({rate, options.bands, options.top_frequency}, rate, options).first->second;
}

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
  MelBands& bands = mel_bands(sound.rate, options);
  std::vector<double> powers;
  for (std::size_t frame = 0;; ++frame) {
    const auto start =
        static_cast<std::size_t>(std::llround(static_cast<double>(frame) * hop_seconds * sound.rate));
    if (frame > 0 && start + bands.window_size() > samples.size()) break;
    bands.measure(samples.subspan(start), powers);
  }
  const double peak = std::ranges::max(powers);
  if (peak == 0) throw InputError(where, "this sound is empty, or holds only silence");
  for (double& power : powers)
    power = std::max(10 / std::numbers::ln10 * std::log(power / peak), -mel_decibels);
  return {ArrayLayout{{'f', sizeof(double)}, {powers.size() / options.bands, options.bands}},
          std::string(reinterpret_cast<const char*>(powers.data()), powers.size() * sizeof(double))};
}

}  // namespace tapline
