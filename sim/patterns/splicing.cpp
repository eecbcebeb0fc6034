#include "sim/patterns/splicing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>

#include "modules/core/heartbeat.hpp"
#include "modules/core/limits.hpp"
#include "modules/core/random.hpp"
#include "modules/sound/hops.hpp"
#include "sim/patterns/sound_samples.hpp"

namespace tapline {
namespace {

// How much the copies of an example vary, either way.
constexpr double speed_octaves = 0.15;
constexpr double level_decibels = 6;

/// The pause that is looped under and around a sound, and the least stretch in which it is sought.
constexpr std::size_t pause_hops = 10;
constexpr std::size_t searched_hops = 150;

/// Each label's examples are spread over the whole list, and the first of each keep their order.
std::vector<const CutExample*> spread_by_label(std::span<const CutExample> examples) {
  std::map<std::string, double> counts;
  for (const CutExample& example : examples) ++counts[example.label];
  std::map<std::string, double> seen;
  std::multimap<double, const CutExample*> by_share;
  for (const CutExample& example : examples)
    by_share.emplace(seen[example.label]++ / counts[example.label], &example);
  std::vector<const CutExample*> spread;
  spread.reserve(by_share.size());
  for (const auto& entry : by_share) spread.push_back(entry.second);
  return spread;
}

/// Rows of `width` values, interpolated as if they came `speed` times as fast.
std::vector<float> at_speed(const std::vector<float>& values, std::size_t width, double speed) {
  const std::size_t rows = values.size() / width;
  std::vector<float> paced;
  for (std::size_t step = 0; static_cast<double>(step) * speed <= static_cast<double>(rows - 1); ++step) {
    const double place = static_cast<double>(step) * speed;
    const auto row = static_cast<std::size_t>(place);
    const auto part = static_cast<float>(place - std::floor(place));
    for (std::size_t at = 0; at < width; ++at)
      paced.push_back(
          std::lerp(values[row * width + at], values[std::min(row + 1, rows - 1) * width + at], part));
  }
  return paced;
}

std::vector<float> samples_in(Pixels hops) {
  std::vector<float> samples(hops.size() / 2);
  for (std::size_t at = 0; at < samples.size(); ++at)
    samples[at] = static_cast<std::int16_t>(hops[2 * at] | hops[2 * at + 1] << 8U);
  return samples;
}

class Splicer {
 public:
  Splicer(Pixels background, Shape shape, std::uint64_t seed)
      : background_(background),
        is_sound_(shape == sound::hop_shape),
        bytes_(shape.bytes()),
        random_{seed, text_key("splice")} {}

  /// Adds slot `slot` of `slots` equal parts of the background, with the example in it.
  void add(const CutExample& example, bool varies, std::size_t slot, std::size_t slots) {
    const std::size_t begin = background_frames() * slot / slots;
    const std::size_t end = background_frames() * (slot + 1) / slots;
    // Away from the slot's ends, so that two examples do not touch.
    const std::size_t earliest = begin + (end - begin) / 8;
    const std::size_t latest = end - (end - begin) / 8;
    const std::size_t best = is_sound_ ? quietest(earliest, latest) : nearest(example, earliest, latest);
    const std::size_t cut = std::clamp(best, begin, end);
    const double speed = varies ? std::exp2(either_way(speed_octaves)) : 1;
    append(between(begin, cut));
    if (is_sound_) {
      const double gain = varies ? std::pow(10, either_way(level_decibels) / 20) : 1;
      add_sound(example, speed, gain,
                samples_in(between(best, std::min(best + pause_hops, background_frames()))));
    } else {
      add_rows(example, speed, end - begin);
    }
    append(between(cut, end));
  }

  SplicedStream take() { return std::move(stream_); }

 private:
  std::size_t background_frames() const { return background_.size() / bytes_; }
  Pixels between(std::size_t begin, std::size_t end) const {
    return background_.subspan(begin * bytes_, (end - begin) * bytes_);
  }
  double either_way(double most) { return most * (2 * random_.unit() - 1); }
  std::size_t frames_so_far() const { return stream_.frames.size() / bytes_; }

  void append(Pixels frames) {
    if (stream_.frames.size() + frames.size() > limits::data_bytes)
      throw InputError(fmt::format("the examples' copies and their background pass the limit of {} bytes",
                                   limits::data_bytes));
    stream_.frames.insert(stream_.frames.end(), frames.begin(), frames.end());
  }

  /// Where the quietest pause starts.
  std::size_t quietest(std::size_t begin, std::size_t end) const {
    end = std::min(std::max(end, begin + searched_hops), background_frames());
    begin = std::min(begin, end - std::min(end, searched_hops));
    std::vector<double> energy_before{0};
    for (std::size_t hop = begin; hop < end; ++hop) {
      const std::vector<float> samples = samples_in(between(hop, hop + 1));
      energy_before.push_back(
          std::inner_product(samples.begin(), samples.end(), samples.begin(), energy_before.back()));
    }
    const auto energy = [&](std::size_t at) { return energy_before[at + pause_hops] - energy_before[at]; };
    std::size_t best = 0;
    for (std::size_t at = 1; at + pause_hops < energy_before.size(); ++at)
      best = energy(at) < energy(best) ? at : best;
    return begin + best;
  }

  /// Where the background is most like the example's start, so that the stream jumps least.
  std::size_t nearest(const CutExample& example, std::size_t begin, std::size_t end) const {
    std::pair<int, std::size_t> best{INT32_MAX, begin};
    for (std::size_t frame = begin; frame < end; ++frame) {
      int distance = 0;
      for (std::size_t at = 0; at < bytes_; ++at)
        distance += std::abs(background_[frame * bytes_ + at] - example.frames[at]);
      best = std::min(best, {distance, frame});
    }
    return best.second;
  }

  void add_rows(const CutExample& example, double speed, std::size_t background_rows) {
    std::vector<std::uint8_t> rows;
    for (const float value : at_speed({example.frames.begin(), example.frames.end()}, bytes_, speed))
      rows.push_back(static_cast<std::uint8_t>(std::lround(value)));
    const std::size_t count = rows.size() / bytes_;
    stream_.events.push_back({frames_so_far(), frames_so_far() + count - 1, example.label});
    append(rows);
    // With too little background, the sensor stays where the gesture left it.
    for (std::size_t held = background_rows; held <= count / 2; ++held) append(Pixels{rows}.last(bytes_));
  }

  void add_sound(const CutExample& example, double speed, double gain, const std::vector<float>& pause) {
    std::vector<float> samples = at_speed(samples_in(example.frames), 1, speed);
    std::vector<float> scratch = samples;
    std::span<float> word =
        example.trim ? without_background(scratch, sound::sample_rate) : std::span{scratch};
    if (word.empty()) word = scratch;
    const auto gap = [&] { return sound::sample_rate / 10 + random_.below(sound::sample_rate / 2); };
    const std::size_t lead = gap();
    const std::size_t start = lead + static_cast<std::size_t>(word.data() - scratch.data());
    stream_.events.push_back({frames_so_far() + start / sound::hop_samples,
                              frames_so_far() + (start + word.size() - 1) / sound::hop_samples,
                              example.label});
    samples.insert(samples.begin(), lead, 0);
    samples.resize((samples.size() + gap()) / sound::hop_samples * sound::hop_samples);
    std::vector<std::uint8_t> hops;
    for (std::size_t at = 0; at < samples.size(); ++at) {
      double sample = gain * samples[at];
      if (!pause.empty()) {
        // Played forwards and backwards in turn, the pause loops without a click.
        const std::size_t turn = at % (2 * pause.size());
        sample += pause[std::min(turn, 2 * pause.size() - 1 - turn)];
      }
      const auto bits = static_cast<std::uint16_t>(std::clamp(std::lround(sample), -32768L, 32767L));
      hops.insert(hops.end(), {static_cast<std::uint8_t>(bits), static_cast<std::uint8_t>(bits >> 8U)});
    }
    append(hops);
  }

  Pixels background_;
  bool is_sound_;
  std::size_t bytes_;  ///< Of a frame.
  Random random_;
  SplicedStream stream_;
};

}  // namespace

SplicedStream splice(std::span<const CutExample> examples, Pixels background, Shape shape,
                     std::uint64_t copies, std::uint64_t seed) {
  if (examples.empty()) return {{background.begin(), background.end()}, {}};
  Splicer splicer(background, shape, seed);
  std::size_t slot = 0;
  for (const CutExample* example : spread_by_label(examples)) {
    if (example->frames.empty()) throw InputError("an example is shorter than one frame");
    for (std::uint64_t copy = 0; copy < copies; ++copy) {
      heartbeat();
      splicer.add(*example, copy > 0, slot++, examples.size() * copies);
    }
  }
  return splicer.take();
}

}  // namespace tapline
