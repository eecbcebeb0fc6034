#pragma once

#include <string>

#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// The netlist in Graphviz's language. The middle of a long array is folded into one box.
std::string netlist_dot(const Netlist& netlist);

/// One `<svg>` element, which is also a whole SVG file. Throws if Graphviz's `dot` is missing or fails.
std::string netlist_svg(const Netlist& netlist);
std::string netlist_png(const Netlist& netlist);

}  // namespace tapline
