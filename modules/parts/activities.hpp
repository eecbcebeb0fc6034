#pragma once

#include <algorithm>
#include <array>

#include "modules/parts/levels.hpp"
#include "modules/parts/matrix.hpp"

namespace tapline {

/// Neurons with dense weights run from -1 for background to 1 for ink.
constexpr float activity_of(double level) { return static_cast<float>(level / half_level - 1); }
inline double level_of(float activity) { return (static_cast<double>(activity) + 1) * half_level; }

/// Of the pixels, then the end flag.
inline Vector activities_of(const FrameStore& frames, FrameId frame) {
  static constexpr auto of_shade = [] {
    std::array<float, all_shades> table{};
    for (unsigned shade = 0; shade < all_shades; ++shade) table[shade] = activity_of(shade);
    return table;
  }();
  Vector activities(frames.pixels() + 1, activity_of(0));
  if (frame == no_frame) {
    activities.back() = activity_of(full_level);
  } else {
    std::ranges::transform(frames[frame], activities.begin(),
                           [](std::uint8_t pixel) { return of_shade[pixel]; });
  }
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

}  // namespace tapline
