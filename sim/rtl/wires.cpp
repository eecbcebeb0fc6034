#include "sim/rtl/wires.hpp"

#include <fmt/core.h>

#include "topologies/config/text.hpp"

namespace tapline::rtl {

std::string Field::type() const {
  return width == Bits{1} ? "wire " : fmt::format("wire [{}:0] ", width.count - 1);
}

std::vector<Field> fields_of(const Net& net, Bits pixel_bits) {
  std::vector<Field> fields{{"valid"}, {"ready", Bits{1}, false}};
  if (net.type == ChannelType::answer) fields.insert(fields.end(), {{"fixate", Bits{1}, false}, {"last"}});
  fields.insert(fields.end(),
                {{"mode", Bits{3}}, {"content", Bits{3}}, {"frame", net.shape.pixels() * pixel_bits}});
  return fields;
}

std::string instance_name(const Instance& instance) { return "m_" + instance.name; }

std::string wire_name(const Netlist& netlist, const Net& net, std::string_view field) {
  // Each kind that has Verilog has one output, so the driver's name is enough.
  const Endpoint& driver = net.driver;
  return fmt::format("c_{}_{}", driver.module ? netlist.modules[*driver.module].name : driver.port, field);
}

std::string connection(std::string_view port, std::string_view value) {
  return fmt::format(".{}({})", port, value);
}

std::string instantiation(std::string_view module, const std::vector<std::string>& parameters,
                          std::string_view name, std::vector<std::string> ports) {
  ports.insert(ports.begin(), {connection("clk", "clk"), connection("rst", "rst")});
  const auto list = [](const std::vector<std::string>& items) {
    return "(\n      " + joined(items, ",\n      ") + "\n  )";
  };
  return fmt::format("  tapline_{} {}{} {};\n", module,
                     parameters.empty() ? "" : "#" + list(parameters) + " ", name, list(ports));
}

}  // namespace tapline::rtl
