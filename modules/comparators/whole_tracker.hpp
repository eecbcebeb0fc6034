#pragma once

#include "modules/comparators/comparator.hpp"

namespace tapline {

/// A comparator that also learns. In each step it takes `cs`, `us` and any answers at `in`, works, and offers
/// its outputs.
class WholeTracker : public Behaviour {
 public:
  struct Step {
    Token out;
    Token answer{};  ///< For a kind that also has the port `answer`.
    Token shown{};   ///< Likewise.
    std::optional<std::uint32_t> winner;
    Phase phase;
    Cycles cycles;
  };

  virtual Step step(const Token& cs, const Token& us) = 0;
};

using WholeTrackerFactory = std::function<std::unique_ptr<WholeTracker>(const Setup&)>;

/// Completes `kind`, which lists its own ports, with the SystemC wrapper.
Kind whole_tracker_kind(Kind kind, WholeTrackerFactory make);

}  // namespace tapline
