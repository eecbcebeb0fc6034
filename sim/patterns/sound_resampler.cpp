#include "sim/patterns/sound_resampler.hpp"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "modules/sound/hops.hpp"

namespace tapline {
namespace {

constexpr std::uint64_t output_rate = sound::sample_rate;

/// A sinc under a Blackman window, which reaches from -1 to 1.
double low_pass_weight(double place) {
  constexpr double zero_crossings = 15;  // In 16 samples, so it cuts off just below half the rate.
  const double angle = std::numbers::pi * place;
  const double sinc = place == 0 ? 1 : std::sin(zero_crossings * angle) / (zero_crossings * angle);
  return sinc * (0.42 + 0.5 * std::cos(angle) + 0.08 * std::cos(2 * angle));
}

}  // namespace

Resampler::Resampler(int rate, std::size_t channels) : rate_(rate), channels_(channels) {
  if (rate_ == output_rate) return;
  constexpr std::uint64_t most_phases = 1024;
  const double reach = 16 * std::max(1.0, static_cast<double>(rate) / output_rate);
  taps_ = static_cast<std::size_t>(std::ceil(2 * reach));
  phases_ = std::min(output_rate / std::gcd(rate_, output_rate), most_phases);
  kernels_.resize(phases_ * taps_);
  for (std::size_t phase = 0; phase < phases_; ++phase) {
    const std::span kernel = std::span{kernels_}.subspan(phase * taps_, taps_);
    for (std::size_t tap = 0; tap < taps_; ++tap) {
      const double age =
          static_cast<double>(taps_ - 1 - tap) + static_cast<double>(phase) / static_cast<double>(phases_);
      kernel[tap] = static_cast<float>(low_pass_weight(std::min(age / reach - 1, 1.0)));
    }
    const float sum = std::accumulate(kernel.begin(), kernel.end(), 0.0F);
    for (float& weight : kernel) weight /= sum;
  }
  inputs_.resize(taps_ - 1);
}

void Resampler::mix(std::span<const float> interleaved) {
  for (const float sample : interleaved) {
    Channel& channel = channels_[next_channel_];
    channel.change = sample - channel.last;
    channel.last = sample;
    channel.variance += channel.change * channel.change;
    channel.covariance += channel.change * channels_[0].change;
    // A channel that is wired the other way round would cancel the first.
    const bool is_inverted = channel.covariance < 0 &&
                             channel.covariance < -0.8 * std::sqrt(channel.variance * channels_[0].variance);
    channel_sum_ += is_inverted ? -sample : sample;
    if (++next_channel_ < channels_.size()) continue;
    inputs_.push_back(channel_sum_ / static_cast<float>(channels_.size()));
    next_channel_ = 0;
    channel_sum_ = 0;
  }
}

std::span<const float> Resampler::add(std::span<const float> interleaved) {
  if (channels_.size() > 1) {
    mix(interleaved);
  } else {
    inputs_.insert(inputs_.end(), interleaved.begin(), interleaved.end());
  }
  outputs_.clear();
  if (rate_ == output_rate) {
    outputs_.swap(inputs_);
    return outputs_;
  }
  using Taps = Eigen::Map<const Eigen::VectorXf>;
  const auto taps = static_cast<Eigen::Index>(taps_);
  // An output waits until its whole period has come, so that n seconds give exactly n x 16,000.
  for (; position_ + rate_ <= (inputs_.size() - (taps_ - 1)) * output_rate; position_ += rate_) {
    const std::size_t phase = position_ % output_rate * phases_ / output_rate;
    outputs_.push_back(
        Taps(&inputs_[position_ / output_rate], taps).dot(Taps(&kernels_[phase * taps_], taps)));
  }
  inputs_.erase(inputs_.begin(), inputs_.begin() + static_cast<std::ptrdiff_t>(position_ / output_rate));
  position_ %= output_rate;
  return outputs_;
}

}  // namespace tapline
