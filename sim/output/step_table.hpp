#pragma once

#include <string>
#include <vector>

#include "sim/output/frame_names.hpp"
#include "sim/output/step_recorder.hpp"

namespace tapline {

/// The modules whose work explains a step, found by the types of their ports alone.
struct Voters {
  struct Network {
    std::string name;
    std::vector<std::size_t> inputs;  ///< Its nets, without the `us` terminal.
    std::size_t out = 0;
  };
  struct Comparator {
    std::string name;
    std::size_t out = 0;
    bool votes_on_places = false;  ///< Then its winner is a place.
  };

  std::vector<Network> networks;
  std::vector<Comparator> comparators;

  static Voters of(const Netlist& netlist);
};

/// Steps as rows of printable cells, after Tables I to III of Wang (1999).
class StepTable {
 public:
  StepTable(const Netlist& netlist, FrameNames& names);

  std::vector<std::string> headings(Mode mode) const;
  std::vector<std::string> row(const StepRecord& step) const;

 private:
  std::string token_cell(const StepRecord& step, std::size_t net) const;
  std::string vote_cell(const StepRecord& step, const Voters::Comparator& comparator) const;
  std::string network_cell(const StepRecord& step, const Voters::Network& network) const;
  std::string offer_text(const Offer& offer, std::size_t net) const;

  const Netlist& netlist_;
  FrameNames& names_;
  Voters voters_;
};

}  // namespace tapline
