#pragma once

#include <span>
#include <vector>

#include "sim/patterns/scale.hpp"

namespace tapline {

/// The least and the greatest value of one channel in one labelled recording.
struct Peaks {
  double low = 0;
  double high = 0;
  std::size_t label = 0;  ///< Counted from 0.
};

/// Whether each value says next to nothing about the one after it, or about that one's size.
bool is_white_noise(std::vector<double> values);

/// The scale of one channel, which holds all its values. Rare values that would flatten the others go to the
/// tails, unless `peaks` show that they tell the labels apart. With `may_curve`, the scale is curved if a
/// straight one would leave most values only a few levels. docs/data.md lists the cases.
Scale channel_scale(std::vector<double> values, bool may_curve, std::span<const Peaks> peaks = {});

}  // namespace tapline
