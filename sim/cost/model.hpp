#pragma once

#include <span>
#include <string>
#include <vector>

#include "modules/core/hardware.hpp"
#include "sim/cost/targets/target.hpp"

/// The formulas whose coefficients `tapline calibrate` fits.
namespace tapline {

/// An amount of one sort of logic, which a target prices by this name.
struct Term {
  std::string name;
  double amount = 0;
};

/// A module's parts, as the formulas see them.
struct Outline {
  std::string kind;
  std::vector<Term> terms{};
  std::vector<Path> paths{};
  double bulk = 0;  ///< Roughly its gates, whatever the target. Wires and fan-out grow with it.
};

Outline outline_of(const std::string& kind, const Hardware& parts, Family family);
Term term_of(const Lanes& lanes);

double priced(std::span<const Term> terms, const Coefficients& prices);

/// The shortest clock period that these paths allow, in a design of this much bulk.
double period_ns(std::span<const Path> paths, double bulk, const Coefficients& delay);

}  // namespace tapline
