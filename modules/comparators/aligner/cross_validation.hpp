#pragma once

#include <cmath>
#include <functional>

#include "modules/comparators/aligner/fitting.hpp"

/// What the fits of labelled recordings and of series share.
namespace tapline::fitting {

/// Places whose keys are shown as a cue. They and their neighbours are *barred*: the cue cannot match them.
struct Stretch {
  Place first = 0;
  Place end = 0;
  Place barred_first = 0;
  Place barred_end = 0;
};

/// A left-out cue that should have been declined.
struct Impostor {
  double cost = 0;
  double reference = 0;  ///< The rival's cost, or the cue's motion.
  double frames = 0;     ///< Older ones count less, by `forget`.

  void add_frame(std::uint64_t forget, std::uint64_t motion = 0) {
    const double keep = forget == 0 ? 1 : 1 - std::ldexp(1, -static_cast<int>(forget));
    frames = frames * keep + 1;
    reference = reference * keep + static_cast<double>(motion);
  }
};

constexpr std::array<std::size_t, 4> neighbour_counts{1, 2, 4, 8};

struct Candidate {
  AlignerSettings settings;
  std::array<double, neighbour_counts.size()> losses{};  ///< For each of `neighbour_counts`, in a series.
  double loss = 0;
  /// In a series: the error of the nearest place's changes over many steps, and that of repeating the last
  /// frame.
  double far_loss = 0;
  double far_repeating_loss = 0;
};

/// Called after each frame, with the place whose key it was.
using AfterFrame = std::function<void(Candidate&, Alignment&, const Distances&, const Stretch&, Place)>;

/// Shows every stretch to every candidate. Adjacent candidates with the same measure share their distances.
void try_candidates(const LearnedPlaces& places, std::span<Candidate> candidates,
                    std::span<const Stretch> stretches, const AfterFrame& after_frame);
/// Applies the given settings to it, and skips it if it is there already.
void add_candidate(std::vector<Candidate>& candidates, const FitRequest& request, AlignerSettings settings);
/// The largest `share`, up to `most_share`, and then the largest `limit`, that accept no more than `rate` of
/// the impostors. Noise alone costs half the reference, so a larger share is never needed.
void set_acceptance(AlignerSettings& settings, const GivenSettings& given,
                    std::span<const Impostor> impostors, double rate, std::uint64_t most_share);

}  // namespace tapline::fitting
