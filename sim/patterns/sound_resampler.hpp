#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tapline {

/// Makes any sound mono at 16 kHz, as it comes. The result does not depend on how it is cut into chunks.
/// Another rate is delayed by 16 samples of the lower of the two rates.
class Resampler {
 public:
  Resampler(int rate, std::size_t channels);

  /// The samples that these complete, valid until the next call. The channels take turns, and a chunk may end
  /// after any of them.
  std::span<const float> add(std::span<const float> interleaved);

 private:
  /// The sums are over its changes from sample to sample, so that an offset does not count.
  struct Channel {
    float last = 0;
    double change = 0;
    double variance = 0;
    double covariance = 0;  ///< With the first channel.
  };

  void mix(std::span<const float> interleaved);

  std::uint64_t rate_;
  std::vector<Channel> channels_;
  std::size_t next_channel_ = 0;
  float channel_sum_ = 0;
  std::size_t taps_ = 1;
  std::size_t phases_ = 1;      ///< The places between two inputs at which an output can lie.
  std::vector<float> kernels_;  ///< By phase, then tap.
  std::vector<float> inputs_;   ///< In mono.
  std::uint64_t position_ = 0;  ///< Of the next output's first tap, in 16,000ths of an input.
  std::vector<float> outputs_;
};

}  // namespace tapline
