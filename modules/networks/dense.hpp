#pragma once

#include <algorithm>

#include "modules/core/frame_port.hpp"
#include "modules/networks/levels.hpp"
#include "modules/networks/matrix.hpp"

namespace tapline {

/// Neurons with dense weights run from -1 for background to 1 for ink.
inline float activity_of(double level) { return static_cast<float>(level / half_level - 1); }
inline double level_of(float activity) { return (static_cast<double>(activity) + 1) * half_level; }

/// Of the pixels, then the end flag.
inline Vector activities_of(const FrameStore& frames, FrameId frame) {
  const Target target(frames, frame);
  Vector activities(target.size());
  for (std::size_t at = 0; at < target.size(); ++at) activities[at] = activity_of(target[at]);
  return activities;
}

/// Of the pixels alone.
inline Vector input_activities_of(const FrameStore& frames, FrameId frame) {
  Vector activities = activities_of(frames, frame);
  activities.pop_back();
  return activities;
}

inline Levels levels_of(std::span<const float> activities) {
  Levels levels(activities.size());
  std::ranges::transform(activities, levels.begin(), level_of);
  return levels;
}

/// The hardware that works through dense weights: `engines` rows at a time, `lanes` weights of each in a
/// cycle.
class MultiplierArray {
 public:
  static constexpr Bits float_bits{32};

  explicit MultiplierArray(const Parameters& parameters)
      : lanes_(parameters.whole("lanes")),
        engines_(parameters.whole("engines")),
        pipeline_(parameters.whole("pipeline")) {}

  static std::vector<ParameterSpec> after(std::vector<ParameterSpec> parameters) {
    parameters.insert(parameters.end(),
                      {free_on_load(whole_parameter("lanes", 16, 1, limits::frame_pixels, "weights",
                                                    "Of one neuron, in one cycle.")),
                       free_on_load(whole_parameter("engines", 1, 1, 1'000'000, "engines",
                                                    "Neurons that are worked on at once.")),
                       free_on_load(whole_parameter("pipeline", 8, 4, 28, "cycles",
                                                    "Stages from a neuron's last weight to its output."))});
    return parameters;
  }

  Cycles multiply(std::size_t rows, std::size_t columns, std::uint64_t times = 1) {
    read_ += times * rows * columns;
    return times * (Cycles{ceil_div(rows, engines_) * ceil_div(columns, lanes_)} + pipeline_);
  }
  Cycles multiply(const Matrix& matrix, std::uint64_t times = 1) {
    return multiply(matrix.rows(), matrix.columns(), times);
  }
  Cycles update(const Matrix& matrix, std::uint64_t times = 1) {
    written_ += times * matrix.weights().size();
    return multiply(matrix, times);
  }

  Cost cost(std::uint64_t weights, Bits each) const {
    return {weights * each, read_ * each, written_ * each, read_, read_};
  }

 private:
  std::uint64_t lanes_;
  std::uint64_t engines_;
  Cycles pipeline_;
  std::uint64_t read_ = 0;
  std::uint64_t written_ = 0;
};

}  // namespace tapline
