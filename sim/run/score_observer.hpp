#pragma once

#include "modules/core/observer.hpp"

namespace tapline {

class Detecting;

/// An observer that shows scores, and so needs their unit.
class ScoreObserver : public Observer {
 public:
  /// `simulate` sets it for the length of the run, if the design has one.
  const Detecting* detector = nullptr;
};

}  // namespace tapline
