#pragma once

#include <functional>
#include <memory>

#include "modules/core/behaviour.hpp"
#include "modules/core/kind.hpp"
#include "modules/core/signals.hpp"

namespace tapline {

struct Shift {
  FrameId next = no_frame;  ///< The output for the next step; `no_frame` is a blank.
  Cycles cycles{1};
};

/// A memory of recent frames. It offers a step's output before it receives that step's input, so a loop
/// through it cannot deadlock. Its ports in `Setup` are `in` and `out`.
class Delay : public Behaviour {
 public:
  /// Takes this step's input. After a token in the mode `clear`, it must hold only blanks.
  virtual Shift shift(const Token& input) = 0;
};

using DelayFactory = std::function<std::unique_ptr<Delay>(const Setup&)>;

/// Completes `kind`, which must set `delay`, with the ports and the SystemC wrapper that all delays share.
Kind delay_kind(Kind kind, DelayFactory make);

}  // namespace tapline
