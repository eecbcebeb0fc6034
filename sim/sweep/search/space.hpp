#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/sweep/plan/checker.hpp"

namespace tapline::sweeps {

/// A knob is a parameter, such as `lanes`, that changes a design's size and speed but none of its answers.
struct Knob {
  std::vector<std::string> keys;  ///< All take the same value.
  std::vector<std::uint64_t> values;
  std::size_t start = 0;  ///< A value that keeps the design small.
};

/// Designs that differ only in their networks, precision and knobs. Settings are spelt `KEY=VALUE`.
struct Variant {
  std::vector<std::string> settings;
  /// From the smallest design to the largest. An empty setting leaves the design as it is.
  std::vector<std::string> networks{""};
  std::vector<std::string> precisions{""};
  std::vector<Knob> knobs{};
};

/// One design: a position in each list of its variant.
struct SearchDesign {
  std::size_t variant = 0;
  std::size_t networks = 0;
  std::size_t precision = 0;
  std::vector<std::size_t> knobs{};

  bool operator==(const SearchDesign&) const = default;
  bool operator<(const SearchDesign& other) const;
};

/// The designs with Verilog that can run a config's script.
class SearchSpace {
 public:
  /// `settings` are the user's, and hold for every design. Throws InputError.
  SearchSpace(const std::string& config, const std::vector<std::string>& settings, const Registry& registry);

  const std::vector<Variant>& variants() const { return variants_; }
  std::uint64_t size() const;
  /// The smallest of a variant's designs, with each knob at its start.
  SearchDesign first_of(std::size_t variant) const;

  /// The settings that all designs share, and the further settings of one design.
  const std::vector<std::string>& fixed() const { return fixed_; }
  std::vector<std::string> settings_of(const SearchDesign& design) const;
  /// The config's data is read only once.
  Experiment experiment(const std::vector<std::string>& settings);

  const PointChecker& checker() const { return checker_; }
  const Target& target() const { return *checker_.targets().begin()->second; }
  std::vector<std::string> warnings() const;
  /// A line that names any topologies that cannot run the config or have no Verilog for it.
  const std::string& left_out() const { return left_out_; }

  /// The keys `base`, `set` and `vary` of a sweep over all the designs.
  std::string as_sweep() const;

 private:
  struct SearchedTopology;

  void add(const SearchedTopology& topology);
  void carry_over(std::vector<std::string>& settings, const std::string& store);
  std::vector<Knob> knobs_of(const SearchedTopology& topology, const Experiment& sample) const;

  std::string config_;
  std::vector<Node> own_settings_;  ///< Those under the config's `set`.
  std::vector<std::string> fixed_;
  std::map<std::string, std::string> pinned_;  ///< The user's settings.
  PointChecker checker_;
  std::set<std::string> carried_;  ///< The keys of the config's settings that some variant has taken.
  std::vector<std::vector<std::string>> networks_;  ///< Each is one `Variant::networks`.
  std::vector<Variant> variants_;
  std::string left_out_;
};

}  // namespace tapline::sweeps
