#pragma once

#include <span>

#include "sim/cost/calibration/samples.hpp"
#include "sim/text/columns.hpp"

namespace tapline {

/// Fits every coefficient of the target. If `kinds` are given, fits only those that no other kind uses.
void fit_target(Target& target, std::span<const Sample> samples, const std::vector<std::string>& kinds);

/// Scales all delays by one factor, for a part that is a faster or slower one of its family.
void fit_speed(Target& target, std::span<const Sample> samples);

/// How far the target's estimates are from the samples: for each kind, for whole designs and for the clock.
TextRows residuals(const Target& target, std::span<const Sample> samples);

}  // namespace tapline
