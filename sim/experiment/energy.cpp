#include "sim/experiment/energy.hpp"

#include <limits>

namespace tapline {

double EnergyTable::access(Bits size) const {
  const auto fitting = sram.lower_bound(ceil_div(size.count, 8));
  return fitting == sram.end() ? sram.rbegin()->second : fitting->second;
}

EnergyTable read_energy(const Node& source, Inputs& inputs) {
  constexpr double most = 1e9;
  const Node node = source.is_scalar() ? inputs.read_yaml(source.as_path(), source.where) : source;
  if (source.is_scalar() && node.is_null()) source.fail("the file is empty");
  node.allow_keys({"add", "multiply", "sram"});
  EnergyTable table;
  if (const Node* add = node.find("add")) table.add = add->as_real(0, most);
  if (const Node* multiply = node.find("multiply")) table.multiply = multiply->as_real(0, most);
  if (const Node* sram = node.find("sram")) {
    if (sram->as_map().empty()) sram->fail("expected at least one size, such as {8192: 10}");
    table.sram.clear();
    for (const Node& size : sram->as_map()) {
      const std::uint64_t bytes =
          Node::scalar(size.key, size.key_where).as_whole(1, std::numeric_limits<std::int64_t>::max());
      if (!table.sram.emplace(bytes, size.as_real(0, most)).second) size.fail("this size is given twice");
    }
  }
  return table;
}

}  // namespace tapline
