#pragma once

#include <map>
#include <string>
#include <vector>

#include "topologies/netlist/netlist.hpp"
#include "topologies/netlist/settings.hpp"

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

/// A netlist while it is built. The stages below fill it in, in this order.
struct Draft {
  Netlist netlist;
  std::map<std::string, Group> groups;  ///< Each member of an array is here too, under its own name.
  std::vector<Link> links;
  std::vector<std::size_t> order;  ///< Each module comes after its drivers, but for feedback.
};

/// Expands the arrays. Parameters hold only what the user gave.
void add_modules(Draft& draft, const Node& topology, const Settings& settings, const Variables& variables,
                 const Registry& registry);
void add_connections(Draft& draft, const Node& connections, const Variables& variables);
void order_modules(Draft& draft);
void fill_in_defaults(Draft& draft);
void check_needs(const Draft& draft);
void measure_delays(Draft& draft);
void infer_shapes(Draft& draft, Shape cs, Shape us);

/// Null if the kind has no such port.
const PortSpec* find_port(const Kind& kind, std::string_view name);
/// The modules that drive a module's inputs.
std::vector<std::size_t> drivers_of(const Netlist& netlist, const Instance& module);

}  // namespace tapline
