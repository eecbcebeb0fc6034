#include "modules/tally/vote_window.hpp"

#include <bit>

namespace tapline::tally {

VoteTable::VoteTable(std::span<const std::int16_t> votes, std::size_t columns) : stride_(stride(columns)) {
  const std::size_t lookups = votes.size() / columns / rows_per_lookup;
  sums_.resize(lookups * sums_per_lookup * stride_);
  for (std::size_t lookup = 0; lookup < lookups; ++lookup) {
    std::int16_t* sums = &sums_[lookup * sums_per_lookup * stride_];
    for (std::size_t voters = 1; voters < sums_per_lookup; ++voters) {
      const auto lowest = static_cast<std::size_t>(std::countr_zero(voters));
      const std::size_t others = voters & (voters - 1);
      for (std::size_t column = 0; column < columns; ++column) {
        const std::int16_t vote = votes[(column * lookups + lookup) * rows_per_lookup + lowest];
        sums[voters * stride_ + column] = static_cast<std::int16_t>(sums[others * stride_ + column] + vote);
      }
    }
  }
}

}  // namespace tapline::tally
