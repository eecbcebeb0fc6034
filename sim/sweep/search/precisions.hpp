#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace tapline::sweeps {

/// A position in the values of each setting that trades accuracy for area.
using Precisions = std::vector<std::size_t>;

struct PrecisionTrial {
  bool is_accurate = false;
  double overflow = 1;  ///< How many times too large it is for the part; 1 if it fits. It counts before area.
  double area = 0;
};

/// The accurate precisions of the smallest design that it finds. It lowers each in turn, and then trades one
/// for another. If there is a `rival`, it looks only at precisions of which some are lower than the rival's.
/// `trial` may be asked about the same precisions again.
std::optional<Precisions> lowest_precisions(const Precisions& highest, const std::optional<Precisions>& rival,
                                            const std::function<PrecisionTrial(const Precisions&)>& trial);

}  // namespace tapline::sweeps
