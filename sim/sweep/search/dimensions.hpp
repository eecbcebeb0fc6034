#pragma once

#include <string>
#include <vector>

#include "sim/experiment/experiment.hpp"

/// What a search may vary, as topologies and kinds declare it.
namespace tapline::sweeps {

/// Settings that all take the same value, and the values to try, from the smallest design to the largest.
struct Dimension {
  std::vector<std::string> keys;
  std::vector<std::string> values{""};
  std::size_t start = 0;  ///< A value that keeps the design small.

  /// `KEY=VALUE` for each key.
  std::vector<std::string> settings(std::size_t position) const;
};

struct Dimensions {
  std::vector<Dimension> method{};    ///< Each value is searched in full.
  std::vector<Dimension> accuracy{};  ///< These trade accuracy for area.
  std::vector<Dimension> speed{};     ///< These change no answer.
};

struct SearchedTopology {
  std::string name;  ///< As `--set topology=` takes it. Empty for the config's own.
  Dimensions dimensions{};
  /// Whether `analyze` suggests values for its `networks` and `delays`.
  bool is_analyzed = false;
};

/// The topology that the user chose, if any. Otherwise those with a `search` key, among the shipped ones and
/// the config's own. Throws InputError.
std::vector<SearchedTopology> searched_topologies(const Node* chosen, const Node* own);

/// What the kinds of a design declare. Pixel bits come first under `accuracy`.
Dimensions dimensions_of_modules(const Experiment& sample);

/// `networks`, with more values if the analysis of the script asks for them. Then the smallest set of delays
/// that it found, unless those are consecutive.
std::vector<Dimension> analyzed_networks(Dimension networks, const Experiment& sample);

}  // namespace tapline::sweeps
