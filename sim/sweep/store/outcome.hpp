#pragma once

#include <string>

#include "sim/sweep/plan/measures.hpp"

namespace tapline::sweeps {

/// How a point ended.
struct Outcome {
  std::string status = "pending";  ///< Or `ok`, `timeout`, `crashed`, `error`, `stale`.
  std::string message{};           ///< Why it failed, or else its warnings.
  Measurements values = no_measurements;

  bool ok() const { return status == "ok"; }
  bool pending() const { return status == "pending"; }
};

}  // namespace tapline::sweeps
