#pragma once

#include <map>
#include <memory>
#include <string>

#include "topologies/netlist/draft.hpp"
#include "topologies/netlist/topology.hpp"

namespace tapline {

/// The deepest nesting of blocks. A block is a topology used as a module.
constexpr std::size_t most_block_levels = 16;

/// Finds the topologies that blocks name, and reads each file once.
class BlockFinder {
 public:
  explicit BlockFinder(Inputs& inputs) : inputs_(inputs) {}

  /// Gives `block` the topology that `choice` names, and returns it if it came from a user's file.
  /// `is_setting` means that `choice` came from outside the block's parent. Refuses endless or too deep
  /// nesting.
  std::shared_ptr<const Node> choose(Scope& block, const Node& choice, const Node* each, bool is_setting);

 private:
  Inputs& inputs_;
  std::map<std::string, std::shared_ptr<const Node>> texts_;  ///< By shipped name or whole path.
};

/// The ports that a topology declares, or else the terminals.
Kind ports_of(const Scope& scope);
/// Refuses a name under `topologies` that could be taken for a path.
void check_local_names(const Node& topology);

}  // namespace tapline
