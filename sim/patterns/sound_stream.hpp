#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "modules/core/error.hpp"
#include "modules/sound/adaptation.hpp"
#include "modules/sound/hops.hpp"
#include "modules/sound/spectrum_kernels.hpp"
#include "sim/patterns/encoding.hpp"
#include "sim/patterns/sound_resampler.hpp"

namespace tapline {

/// The defaults of a stream's bands.
constexpr MelOptions stream_mel{sound::default_bands, sound::default_top_frequency};

/// The host's spectrogram of a stream: mel bands over the last 32 ms, which adapt to loudness and noise as a
/// filter bank's do. They are pixels already, and need no scale.
class HopBands {
 public:
  /// Throws an InputError at `where` if the top frequency is more than hops hold.
  HopBands(const MelOptions& options, const Location& where);

  /// Valid until the next call.
  Pixels add(const sound::Hop& hop);

 private:
  sound::SpectrumPlan plan_;
  std::vector<float> window_;
  std::vector<std::uint32_t> amplitudes_;
  sound::Adaptation adaptation_;
};

/// Turns sound into a frame for every 20 ms, as it comes. Frame k depends only on the samples before
/// (k + 1) x 20 ms, and not on how they were cut into chunks.
class SoundFramer {
 public:
  /// With `bands`, a frame is that of `HopBands`. Without, it is a hop of samples. Throws an InputError at
  /// `where` for an absurd rate or number of channels.
  SoundFramer(int rate, std::size_t channels, const std::optional<MelOptions>& bands, Location where);

  Shape shape() const { return shape_; }
  /// Appends the frames that these samples complete. The channels take turns, and full scale is 1. Throws an
  /// InputError, and takes none, if a sample is not a number.
  void add(std::span<const float> interleaved, std::vector<std::uint8_t>& frames);
  /// The same for samples that are in mono at 16 kHz already.
  void add_ready(std::span<const std::int16_t> samples, std::vector<std::uint8_t>& frames);

 private:
  Location where_;
  Shape shape_;
  Resampler resampler_;
  std::optional<HopBands> bands_;
  std::vector<std::int16_t> rounded_;
  sound::Hop hop_{};
  std::size_t filled_ = 0;
};

/// Reads a sound file as a `SoundFramer`'s frames. WAV, FLAC and AIFF files are read piece by piece, and
/// others are decoded whole. Each call throws an InputError if the file is no sound, or is damaged.
class SoundFileFrames {
 public:
  SoundFileFrames(const std::string& path, const std::optional<MelOptions>& bands);
  ~SoundFileFrames();

  Shape shape() const;
  double seconds() const;
  /// In the whole file. What is left of a last hop is dropped.
  std::uint64_t frames() const;
  /// Valid until the next call, and empty after the last frame.
  Pixels next();

 private:
  struct Reading;
  std::unique_ptr<Reading> reading_;
};

}  // namespace tapline
