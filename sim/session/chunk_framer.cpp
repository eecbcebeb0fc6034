#include "sim/session/chunk_framer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "modules/core/heartbeat.hpp"

namespace tapline {
namespace {

constexpr std::size_t samples_at_a_time = 1U << 14U;
/// Mixing and lossy formats leave some samples beyond full scale, but not this far.
constexpr double loudest_sample = 16;

/// As sound files hold them. Python's own integers have 64 bits, and count as 16-bit samples.
Scale full_scale_of(const ArrayView& samples) {
  const char kind = samples.layout.type.kind;
  const std::size_t bytes = samples.layout.type.bytes;
  if (kind == 'f') return {-1, 1};
  if (kind == 'u' && bytes == 1) return {0, 256};
  if (kind == 'i' && bytes == 4) return {-0x1p31, 0x1p31};
  if (kind == 'i' && bytes > 1) return {-0x1p15, 0x1p15};
  throw InputError(Location::in(samples.name), "samples must be floats, int16, int32 or uint8");
}

/// Calls `take` with each block of the samples, at a full scale of 1.
void for_each_block(const ArrayView& samples, std::size_t channels, const auto& take) {
  const Scale full = full_scale_of(samples);
  const Numbers all = samples.numbers();
  const std::size_t size = samples_at_a_time * channels;
  std::vector<double> values;
  std::vector<float> block;
  for (std::size_t first = 0; first < all.size(); first += size) {
    heartbeat();
    decode_numbers(all.type, all.part(first, std::min(size, all.size() - first)).bytes, values);
    block.resize(values.size());
    const double middle = (full.low + full.high) / 2;
    const double gain = 2 / (full.high - full.low);
    std::ranges::transform(values, block.begin(),
                           [=](double value) { return static_cast<float>((value - middle) * gain); });
    take(block);
  }
}

}  // namespace

ChunkFramer::ChunkFramer(Shape shape, const Encoding& encoding)
    : shape_(shape), converter_(Converter::of_memory(shape, encoding)) {}

void ChunkFramer::add(const ArrayView& chunk, std::optional<int> rate, const Sink& sink,
                      std::vector<std::string>& warnings) {
  const Encoding& encoding = converter_.encoding();
  const bool is_sound = encoding.sound || encoding.stream->takes_samples;
  if (rate && !is_sound)
    throw InputError("rate: this is for sound, and the system has learned rows; remove it");
  if (chunk.layout.axes.empty())
    throw InputError(Location::in(chunk.name),
                     "expected an array whose first axis is time, found a single number");
  if (chunk.bytes.empty()) return;
  const Sink counting = [&](Pixels pixels) {
    ++frames_;
    sink(pixels);
  };
  if (is_sound) {
    add_samples(chunk, rate.value_or(sound_ ? rate_ : sound::sample_rate), counting);
  } else {
    add_rows(chunk, counting, warnings);
  }
}

void ChunkFramer::add_rows(ArrayView rows, const Sink& sink, std::vector<std::string>& warnings) {
  std::vector<std::uint64_t>& axes = rows.layout.axes;
  if (axes.size() == 1 && shape_.pixels() > 1) axes.insert(axes.begin(), 1);
  rows = rows.by_headings(converter_.encoding(), warnings);
  converter_.check_cue(rows);
  const bool has_warned = clipping_.count > 0;
  FrameScaler scaler(converter_.scales(), rows.name, clipping_);
  for (std::size_t row = 0; row < rows.frames(); ++row)
    sink(rows.is_gap(row) ? Pixels{} : scaler.pixels_of(rows.frame(row), frames_));
  if (clipping_.count > 0 && !has_warned)
    warnings.push_back(clipping_.first + "; the rest of this stream will not warn of this");
}

void ChunkFramer::add_samples(const ArrayView& samples, int rate, const Sink& sink) {
  const Location where = Location::in(samples.name);
  const std::size_t channels = samples.numbers().size() / samples.frames();
  if (samples.layout.axes.size() > 2 || channels > 64)
    throw InputError(where, "expected samples of sound, of shape (time,) or (time, channels)");
  if (sound_ && (rate != rate_ || channels != channels_)) {
    throw InputError(where,
                     fmt::format("this has a rate of {} and {} channels, and the stream began with {} and "
                                 "{}; call `clear` to start a new stream",
                                 rate, channels, rate_, channels_));
  }
  for_each_block(samples, channels, [&](const std::vector<float>& block) {
    if (!std::ranges::all_of(block, [](float sample) { return std::abs(sample) <= loudest_sample; })) {
      throw InputError(
          where,
          "a sample is NaN or far beyond full scale, which is 1 for floats; divide 16-bit values by "
          "32768, or give them as int16");
    }
  });
  if (!sound_) {
    const Encoding& encoding = converter_.encoding();
    sound_.emplace(rate, channels, encoding.stream->takes_samples ? std::nullopt : encoding.sound, where);
    rate_ = rate;
    channels_ = channels;
  }
  std::vector<std::uint8_t> frames;
  for_each_block(samples, channels, [&](const std::vector<float>& block) {
    frames.clear();
    sound_->add(block, frames);
    const std::size_t size = sound_->shape().bytes();
    for (std::size_t first = 0; first < frames.size(); first += size)
      sink(Pixels{frames}.subspan(first, size));
  });
}

}  // namespace tapline
