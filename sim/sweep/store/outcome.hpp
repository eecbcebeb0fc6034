#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/sweep/plan/measures.hpp"

namespace tapline::sweeps {

/// How a point ended.
struct Outcome {
  std::string status = "pending";  ///< Or `ok`, `timeout`, `crashed`, `error`, `stale`.
  std::string message{};           ///< Why it failed, or else its warnings.
  Measurements values = no_measurements;
  std::string target{};
  std::string evaluated_on{};  ///< `stored`, `unseen` or `mixed` data; empty without an `evaluate` entry.
  std::string misfit{};        ///< What the part has too little of.
  std::vector<std::pair<std::string, double>>
      areas{};  ///< Of the largest groups of modules, and of the rest.

  bool ok() const { return status == "ok"; }
  bool pending() const { return status == "pending"; }
};

/// What place and route measured, by the point that stood for its design.
using Routes = std::map<std::size_t, Outcome>;

}  // namespace tapline::sweeps
