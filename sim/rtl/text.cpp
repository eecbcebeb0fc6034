#include "sim/rtl/text.hpp"

#include <fmt/format.h>

#include "modules/core/text.hpp"

namespace tapline::rtl {

std::string connection(std::string_view port, std::string_view value) {
  return fmt::format(".{}({})", port, value);
}

std::string connection(std::string_view port, std::uint64_t value) {
  return connection(port, std::to_string(value));
}

std::string instantiation(std::string_view module, const std::vector<std::string>& parameters,
                          std::string_view name, std::vector<std::string> ports) {
  ports.insert(ports.begin(), {connection("clk", "clk"), connection("rst", "rst")});
  const auto list = [](const std::vector<std::string>& items) {
    return "(\n      " + joined(items, ",\n      ") + "\n  )";
  };
  return fmt::format("  {} {}{} {};\n", module, parameters.empty() ? "" : "#" + list(parameters) + " ", name,
                     list(ports));
}

std::string instance_path(std::string_view module) {
  std::string path = "m_";
  for (const char letter : module) path += letter == '.' ? ".m_" : std::string{letter};
  return path;
}

}  // namespace tapline::rtl
