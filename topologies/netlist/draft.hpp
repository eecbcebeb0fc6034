#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "topologies/netlist/netlist.hpp"
#include "topologies/netlist/variables.hpp"

namespace tapline {

struct Scope;

/// A module by its number or, without one, a whole topology.
struct Member {
  std::optional<std::size_t> module{};
  const Scope* scope = nullptr;
};

/// What one key under `modules` stands for.
struct Group {
  std::vector<Member> members;
  bool is_array = false;
};

/// A setting on its way to what it sets.
struct Given {
  const Node* written = nullptr;
  const Node* value = written;  ///< With `$name` replaced, if the topology that wrote it has been left.
  /// 0 for the user's, 1 for those of the outermost topology, and so on. The lowest wins.
  std::size_t level = 0;
  bool may_be_left_over = false;  ///< Written for a kind or topology that a setting has since replaced.
};
using Givens = std::map<std::string, Given>;

/// A topology in use: the design, or one of its blocks.
struct Scope {
  std::string path{};  ///< Empty for the design.
  std::string topology;
  const Node* text = nullptr;
  Location where;
  Location chosen_at{};
  std::size_t depth = 0;
  std::size_t block = 0;              ///< Its number among the netlist's blocks.
  const Scope* holder = nullptr;      ///< It is a module of this one.
  const Scope* written_in = nullptr;  ///< Its text is part of this one's.
  Givens settings{};
  Kind ports{};  ///< As the modules inside see them.
  Variables variables{};
  std::map<std::string, Group> groups{};  ///< Each member of an array is here too, under its own name.

  std::string path_of(const std::string& name) const { return path.empty() ? name : path + "." + name; }
};

/// A port of a module or of a topology.
struct Pin {
  Member owner;
  std::string port;
};

/// A connection as one topology wrote it.
struct Wire {
  Pin driver;
  Pin sink;
  Location where;
  std::size_t depth = 0;
};

/// One driver joined to one sink, through any number of blocks' ports.
struct Link {
  std::size_t net = 0;
  Endpoint sink;
  Location where;
};

/// A netlist while it is built. `build_netlist` calls the stages that fill it in.
struct Draft {
  Netlist netlist;
  std::deque<Scope> scopes{};
  std::deque<Node> values{};  ///< Keeps what a `Given` points to.
  std::size_t parameter_values = 0;
  std::set<const Node*> heard{};  ///< The settings, as written, that had an effect.
  std::vector<Wire> wires{};
  std::map<std::string, std::size_t> first_wires{};  ///< By the name of the sink.
  std::vector<Link> links{};
  /// Each module comes after its drivers, but for feedback. One with several halves comes once for each.
  std::vector<std::size_t> order{};
};

}  // namespace tapline
