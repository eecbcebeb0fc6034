#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "topologies/config/inputs.hpp"
#include "topologies/netlist/netlist.hpp"
#include "topologies/netlist/variables.hpp"

namespace tapline {

struct Scope;

/// A module, by its number, or else a whole topology.
struct Member {
  std::optional<std::size_t> module{};
  const Scope* scope = nullptr;
};

/// The module or array that one key under `modules` declares.
struct Group {
  std::vector<Member> members;
  bool is_array = false;
};

/// A setting that is being passed down through nested topologies to the parameter that it sets.
struct PendingSetting {
  const Node* written = nullptr;
  const Node* value = written;  ///< With `$name` expanded, once outside the topology that wrote it.
  /// 0 for the user's, 1 for those of the outermost topology, and so on. The lowest wins.
  std::size_t level = 0;
  bool may_be_left_over = false;  ///< Written for a kind or topology that a setting has since replaced.
};
using PendingSettings = std::map<std::string, PendingSetting>;

/// One use of a topology: the whole design, or a block in it.
struct Scope {
  std::string path{};  ///< Empty for the design.
  std::string topology;
  const Node* text = nullptr;
  Location where;
  Location chosen_at{};
  std::size_t depth = 0;
  std::size_t block = 0;              ///< Its number among the netlist's blocks.
  const Scope* parent = nullptr;      ///< The scope that has this one as a module.
  const Scope* written_in = nullptr;  ///< The scope whose YAML contains this one's.
  PendingSettings settings{};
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
struct Connection {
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
  std::deque<Node> values{};  ///< Owns the nodes that pending settings point to.
  std::size_t parameter_values = 0;
  std::set<const Node*> used_settings{};  ///< The settings, as written, that had an effect.
  std::vector<Connection> connections{};
  std::map<std::string, std::size_t> first_connections{};  ///< By the name of the sink.
  std::vector<Link> links{};
};

// The stages. They are defined in instances.cpp, connections.cpp, graph.cpp and inference.cpp.

/// Adds the modules and connections of the draft's top scope, with arrays and blocks expanded. The modules'
/// parameters hold only what the user gave.
void expand_design(Draft& draft, const Registry& registry, Inputs& inputs);

/// Reads one topology's `connections`, and refuses an input that has no driver or two.
void add_connections(Draft& draft, Scope& scope, const Registry& registry);
/// Follows the connections through the ports of blocks, to make the nets and links.
void make_nets(Draft& draft);
/// Refuses answers that lack the extra data, such as places, that their comparator needs. Parameters must be
/// complete.
void check_needs(const Draft& draft);

/// Fills in `Netlist::order`.
void order_modules(Draft& draft);
/// Gives each net its delay, and refuses a loop that has none. Parameters must be complete.
void measure_delays(Draft& draft);

/// Completes each module's parameters, some from those of its drivers, and refuses any that conflict.
void fill_in_defaults(Draft& draft);

/// Gives each net its shape, from those at the terminals.
void infer_shapes(Draft& draft, Shape cs, Shape us);

/// Marks the nets that carry each dictionary's codes. Refuses codes where frames are needed, and the reverse.
void trace_codes(Netlist& netlist);

}  // namespace tapline
