#pragma once

#include <string>
#include <vector>

#include "topologies/netlist/netlist.hpp"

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

}  // namespace tapline
