#pragma once

#include <map>
#include <string>
#include <vector>

#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// The modules that one key under `modules` stands for.
struct Group {
  std::size_t first = 0;
  std::size_t size = 1;
  bool is_array = false;
};

/// One driver joined to one sink.
struct Link {
  std::size_t net = 0;
  Endpoint sink;
  Location where;
};

/// A netlist while it is built. `build_netlist` calls the stages that fill it in.
struct Draft {
  Netlist netlist;
  std::map<std::string, Group> groups;  ///< Each member of an array is here too, under its own name.
  std::vector<Link> links;
  std::vector<std::size_t> order;  ///< Each module comes after its drivers, but for feedback.
};

}  // namespace tapline
