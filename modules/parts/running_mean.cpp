#include "modules/parts/running_mean.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "modules/parts/dense_kernels.hpp"

namespace tapline {
namespace {

constexpr std::uint32_t most_merges = std::numeric_limits<std::uint32_t>::max() / 256;

}  // namespace

Precision::Precision(FrameStore& frames, Bits bits) : frames_(&frames), lossless_(bits >= Bits{8}) {
  const std::size_t top = (std::size_t{1} << bits.count) - 1;
  for (std::size_t value = 0; value < shade_.size(); ++value) {
    const std::size_t level = (2 * value * top + 255) / 510;
    shade_[value] = static_cast<std::uint8_t>((510 * level + top) / (2 * top));
  }
}

FrameId Precision::round(Pixels frame) const {
  if (lossless_) return frames_->intern_temporary(frame);
  std::vector<std::uint8_t> rounded(frame.size());
  std::ranges::transform(frame, rounded.begin(), [this](std::uint8_t value) { return shade_[value]; });
  return frames_->intern_temporary(rounded);
}

RunningMean RunningMean::copy() const {
  RunningMean twin{frame_};
  twin.count_ = count_;
  if (sums_) twin.sums_ = std::make_unique<Sums>(*sums_);
  return twin;
}

void RunningMean::merge(FrameId frame, const Precision& precision) {
  if (!sums_ && frame == frame_) {
    ++count_;
    return;
  }
  if (count_ >= most_merges) throw std::overflow_error("a running mean holds at most 16,777,215 frames");
  const FrameStore& frames = precision.frames();
  if (!sums_) {
    sums_ = std::make_unique<Sums>(frames.pixels());
    std::ranges::transform(frames[frame_], sums_->begin(),
                           [this](std::uint8_t value) { return value * count_; });
  }
  std::vector<std::uint8_t> mean(frames.pixels());
  kernels::add_to_mean(*sums_, frames[frame].data(), ++count_, mean.data());
  frame_ = precision.round(mean);
}

Hardware RunningMean::hardware(std::string name, const FramePort& port, std::uint64_t rows,
                               std::uint64_t largest_count, std::uint64_t merges) {
  const Bits sums = sum_bits(port.pixels(), port.pixel_bits(), largest_count);
  const Bits sum = port.pixel_bits() + link_bits(largest_count);
  return {.rams = {{std::move(name), rows, sums, merges * sums, merges * sums}},
          .lanes = {{"merge", Operation::add, port.word_pixels(), sum, merges * port.pixels()},
                    {"mean", Operation::multiply, port.word_pixels(), sum, merges * port.pixels()}}};
}

void RunningMean::save(State& state, const std::string& prefix, std::size_t pixels,
                       const std::vector<const RunningMean*>& means) {
  FrameList frames{pixels, {}};
  Wholes counts;
  Wholes summed;
  Wholes sums;
  for (const RunningMean* mean : means) {
    if (mean->sums_) {
      summed.push_back(counts.size());
      sums.insert(sums.end(), mean->sums_->begin(), mean->sums_->end());
    }
    frames.frames.push_back(mean->frame_);
    counts.push_back(mean->count_);
  }
  state.arrays[prefix + "_frames"] = std::move(frames);
  state.arrays[prefix + "_counts"] = std::move(counts);
  state.arrays[prefix + "_summed"] = std::move(summed);
  state.arrays[prefix + "_sums"] = std::move(sums);
}

std::vector<RunningMean> RunningMean::load(const State& state, const std::string& prefix,
                                           std::size_t pixels) {
  const auto& frames = state.get<FrameList>(prefix + "_frames");
  const auto& counts = state.get<Wholes>(prefix + "_counts");
  const auto& summed = state.get<Wholes>(prefix + "_summed");
  const auto& sums = state.get<Wholes>(prefix + "_sums");
  State::require(frames.pixels == pixels && counts.size() == frames.frames.size() &&
                 sums.size() == summed.size() * pixels);
  std::vector<RunningMean> means;
  means.reserve(counts.size());
  for (std::size_t index = 0; index < counts.size(); ++index) {
    State::require(counts[index] > 0 && counts[index] <= std::numeric_limits<std::uint32_t>::max() / 2);
    means.emplace_back(frames.frames[index]).count_ = static_cast<std::uint32_t>(counts[index]);
  }
  const std::uint64_t* next = sums.data();
  for (const std::uint64_t index : summed) {
    State::require(index < means.size() && means[index].frame_ != no_frame);
    means[index].sums_ = std::make_unique<Sums>(next, next + pixels);
    next += pixels;
  }
  return means;
}

}  // namespace tapline
