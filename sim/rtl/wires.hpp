#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "topologies/netlist/netlist.hpp"

namespace tapline::rtl {

/// One of the wires that make up a channel.
struct Field {
  std::string name;
  Bits width{1};
  bool from_driver = true;

  /// `wire [2:0] `, ready for a name.
  std::string type() const;
};

std::vector<Field> fields_of(const Net& net, Bits pixel_bits);

// A prefix keeps a user's name from being a keyword, and an instance's name from being a wire's.
std::string instance_name(const Instance& instance);
std::string wire_name(const Netlist& netlist, const Net& net, std::string_view field);

/// `.port(value)`
std::string connection(std::string_view port, std::string_view value);
/// An instance, with `clk` and `rst` connected beside `ports`.
std::string instantiation(std::string_view module, const std::vector<std::string>& parameters,
                          std::string_view name, std::vector<std::string> ports);

}  // namespace tapline::rtl
