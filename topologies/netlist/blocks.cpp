#include "topologies/netlist/blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "modules/core/text.hpp"

namespace tapline {
namespace {

const std::vector<Node>& local_topologies(const Node& topology) {
  static const std::vector<Node> none;
  const Node* locals = topology.find("topologies");
  return locals && !locals->is_null() ? locals->as_map() : none;
}

/// Searches for a local topology, from the block's parent outwards along `next`. Adds the names that do not
/// match to `passed`.
bool choose_local(Scope& block, const std::string& name, const Scope* Scope::* next,
                  std::vector<std::string>& passed) {
  for (const Scope* scope = block.parent; scope; scope = scope->*next) {
    for (const Node& local : local_topologies(*scope->text)) {
      if (lower_case(local.key) != lower_case(name)) {
        passed.push_back(local.key);
        continue;
      }
      block.topology = local.key;
      block.text = &local;
      block.written_in = scope;
      return true;
    }
  }
  return false;
}

/// A topology may contain itself if a parameter ends the recursion. The recursion is endless once the same
/// text is chosen from the same location twice.
void refuse_endless_nesting(const Scope& block) {
  std::vector<std::string> chain{block.topology};
  for (const Scope* outer = block.parent; outer; outer = outer->parent) {
    chain.insert(chain.begin(), outer->topology);
    if (outer->text != block.text || outer->chosen_at.text() != block.chosen_at.text()) continue;
    throw InputError(block.chosen_at, fmt::format("the topology {} contains itself: {}",
                                                  in_quotes(block.topology), joined(chain, " -> ")));
  }
  if (block.depth > most_block_levels) {
    throw InputError(block.where, fmt::format("'{}' nests topologies past the limit of {} levels", block.path,
                                              most_block_levels));
  }
}

void add_ports(Kind& ports, const Node* names, Direction inside) {
  if (!names || names->is_null()) return;
  for (const Node& name : names->is_scalar() ? std::span{names, 1} : std::span{names->as_list()}) {
    if (!is_identifier(name.as_text())) {
      name.fail(fmt::format("{} cannot name a port: use letters, digits and '_', starting with a letter",
                            in_quotes(name.text)));
    }
    if (find_port(ports, name.text)) name.fail(fmt::format("there are two ports named '{}'", name.text));
    ports.ports.push_back({name.text, inside});
  }
}

}  // namespace

std::shared_ptr<const Node> BlockFinder::choose(Scope& block, const Node& choice, const Node* each,
                                                bool is_setting) {
  std::shared_ptr<const Node> file;
  if (choice.is_map()) {
    block.topology = "inline";
    block.text = &choice;
    block.chosen_at = choice.where;
    block.written_in = is_setting ? nullptr : block.parent;
  } else {
    const Node name = block.parent->variables.expand(choice, each);
    block.chosen_at = name.where;
    // A name from a parameter or a setting may have been written in any topology further out.
    const bool from_outside = is_setting || !variables_in(choice).empty();
    std::vector<std::string> locals;
    if (!choose_local(block, name.text, &Scope::written_in, locals) &&
        !(from_outside && choose_local(block, name.text, &Scope::parent, locals))) {
      const bool is_shipped = is_shipped_topology(name.text);
      block.topology = is_shipped ? lower_case(name.text) : stem_of(name.text);
      std::error_code unreadable;  // Reading the file says why.
      auto& text = texts_[is_shipped || !name.is_scalar()
                              ? block.topology
                              : std::filesystem::weakly_canonical(name.as_path(), unreadable).string()];
      if (!text) text = std::make_shared<const Node>(find_topology(name, inputs_, locals).text);
      block.text = text.get();
      if (!is_shipped) file = text;
    }
  }
  if (!block.text->is_map())
    block.text->fail("expected a topology, with the keys `modules` and `connections`");
  refuse_endless_nesting(block);
  return file;
}

Kind ports_of(const Scope& scope) {
  const Node* declared = scope.text->find("ports");
  if (!declared) return terminal_ports();
  declared->allow_keys({"inputs", "outputs"});
  Kind ports;
  add_ports(ports, declared->find("inputs"), Direction::output);
  add_ports(ports, declared->find("outputs"), Direction::input);
  if (scope.parent) return ports;
  for (PortSpec& port : ports.ports) {
    const PortSpec* terminal = find_port(terminal_ports(), port.name);
    if (!terminal || terminal->direction != port.direction) {
      declared->fail(
          fmt::format("a whole system has no {} '{}', so this topology can only be a module of another",
                      port.direction == Direction::output ? "input" : "output", port.name));
    }
  }
  return ports;
}

void check_local_names(const Node& topology) {
  std::set<std::string> names;
  for (const Node& local : local_topologies(topology)) {
    if (!is_identifier(local.key)) {
      throw InputError(local.key_where, fmt::format("{} cannot name a topology: use letters, digits and '_'",
                                                    in_quotes(local.key)));
    }
    if (!names.insert(lower_case(local.key)).second)
      throw InputError(local.key_where,
                       fmt::format("'{}' differs from another name only in case", local.key));
  }
}

}  // namespace tapline
