#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/sweep/plan/checker.hpp"
#include "sim/sweep/search/dimensions.hpp"

namespace tapline::sweeps {

/// Designs of one topology and method. Settings are spelt `KEY=VALUE`.
struct Variant {
  std::vector<std::string> settings;
  /// The first of the topology's own parameters that change answers. More need not be more accurate.
  Dimension networks{};
  /// The other settings that change answers. Lowering one is taken to make a design no better.
  std::vector<Dimension> precisions{};
  /// The settings, such as `lanes`, that change a design's size and speed but none of its answers.
  std::vector<Dimension> knobs{};

  std::vector<Dimension> dimensions() const;
};

/// One design: a position in each dimension of its variant.
struct SearchDesign {
  std::size_t variant = 0;
  std::size_t networks = 0;
  std::vector<std::size_t> precisions{};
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
  /// `topology`, and the topologies' parameters that choose a method.
  const std::vector<std::string>& topology_keys() const { return topology_keys_; }
  std::uint64_t size() const;
  /// The smallest of a variant's designs, with each knob at its start.
  SearchDesign first_of(std::size_t variant) const;

  /// The settings that all designs share, and the further settings of one design.
  const std::vector<std::string>& fixed() const { return fixed_; }
  std::vector<std::string> settings_of(const SearchDesign& design) const;
  /// The config's data is read only once.
  Experiment experiment(std::vector<std::string> settings);

  const PointChecker& checker() const { return checker_; }
  const Target& target() const { return *checker_.targets().begin()->second; }
  std::vector<std::string> warnings() const;
  /// Lines on any topologies that were left out, and on data that is held out.
  const std::string& notes() const { return notes_; }

  /// The keys `base`, `set` and `vary` of a sweep over all the designs.
  std::string as_sweep() const;

 private:
  void add_all(const std::vector<SearchedTopology>& topologies);
  void add(const SearchedTopology& topology, std::vector<std::string> settings);
  void hold_out_if_needed(const Experiment& sample);
  void carry_over(std::vector<std::string>& settings, const Netlist& netlist);
  std::vector<Dimension> unpinned(std::vector<Dimension> dimensions) const;
  std::vector<Dimension> usable(const std::vector<Dimension>& dimensions,
                                const std::vector<std::string>& settings);

  std::string config_;
  Node file_;
  std::vector<Node> own_settings_;  ///< Those under the config's `set`.
  std::vector<std::string> fixed_;
  std::set<std::string> pinned_;  ///< The keys of the user's settings.
  PointChecker checker_;
  bool holds_out_ = false;
  std::set<std::string> topology_parameters_;  ///< Those that any topology varies.
  std::set<std::string> carried_;  ///< The keys of the config's settings that some variant takes or varies.
  std::map<std::vector<std::string>, std::vector<Dimension>> analyzed_;  ///< By the declared networks.
  std::vector<std::string> topology_keys_{"topology"};
  std::vector<Variant> variants_;
  std::string notes_;
};

}  // namespace tapline::sweeps
