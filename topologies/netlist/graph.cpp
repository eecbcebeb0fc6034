#include "topologies/netlist/graph.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "topologies/config/text.hpp"

namespace tapline {
namespace {

/// A vertex for each module, then one for the inputs. An edge holds the number of its link.
using Graph =
    boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, std::size_t>;

/// A depth-first walk, which reports each edge that closes a loop. `path` leads to the current vertex.
struct Walk {
  std::function<void(std::size_t link)> on_loop{};
  std::vector<std::size_t> path{};
  std::vector<std::size_t> finished{};
};

struct WalkVisitor : boost::default_dfs_visitor {
  Walk* walk = nullptr;

  void discover_vertex(std::size_t vertex, const Graph& /*graph*/) const { walk->path.push_back(vertex); }
  void back_edge(Graph::edge_descriptor edge, const Graph& graph) const {
    if (walk->on_loop) walk->on_loop(graph[edge]);
  }
  void finish_vertex(std::size_t vertex, const Graph& /*graph*/) const {
    walk->path.pop_back();
    walk->finished.push_back(vertex);
  }
};

/// Walks from `cs`, then from `us`, then from any module that is left, along the nets that `follows` accepts.
void walk_nets(const Draft& draft, Walk& walk, const std::function<bool(const Net&)>& follows) {
  const Netlist& netlist = draft.netlist;
  const std::size_t inputs = netlist.modules.size();
  Graph graph{inputs + 1};
  for (const bool from_us : {false, true}) {
    for (std::size_t index = 0; index < draft.links.size(); ++index) {
      const Link& link = draft.links[index];
      const Net& net = netlist.nets[link.net];
      if ((link.net == netlist.us) == from_us && link.sink.module && follows(net))
        boost::add_edge(net.driver.module.value_or(inputs), *link.sink.module, index, graph);
    }
  }
  std::vector<boost::default_color_type> colours(inputs + 1);
  boost::depth_first_search(graph, WalkVisitor{{}, &walk}, colours.data(), inputs);
  std::erase(walk.finished, inputs);
}

Steps delay_of(const Instance& module) {
  return module.kind->delay ? module.kind->delay(module.parameters) : Steps{};
}

[[noreturn]] void refuse_loop(const Netlist& netlist, const Link& closing,
                              const std::vector<std::size_t>& path) {
  constexpr std::size_t most_named = 20;
  std::vector<std::string> loop;
  for (auto at = std::ranges::find(path, *closing.sink.module); at != path.end(); ++at)
    loop.push_back(netlist.modules[*at].name);
  throw InputError(closing.where,
                   fmt::format("a loop with no delay would wait on itself: {} -> {}; put a delay_line in it",
                               joined(at_most(most_named, loop), " -> "), loop.front()));
}

void refuse_zero_delay_loops(const Draft& draft) {
  Walk walk;
  walk.on_loop = [&](std::size_t link) { refuse_loop(draft.netlist, draft.links[link], walk.path); };
  walk_nets(draft, walk, [&](const Net& net) {
    return !net.driver.module || delay_of(draft.netlist.modules[*net.driver.module]) == Steps{};
  });
}

}  // namespace

void order_modules(Draft& draft) {
  Walk walk;
  walk_nets(draft, walk, [](const Net&) { return true; });
  draft.order.assign(walk.finished.rbegin(), walk.finished.rend());
}

void measure_delays(Draft& draft) {
  refuse_zero_delay_loops(draft);
  Netlist& netlist = draft.netlist;
  // A driver across a feedback connection has not been reached yet, so it counts as 0.
  std::vector<Steps> steps(netlist.modules.size());
  std::vector<std::size_t> lines(netlist.modules.size());
  for (const std::size_t index : draft.order) {
    for (const std::size_t driver : drivers_of(netlist, netlist.modules[index])) {
      steps[index] = std::max(steps[index], steps[driver]);
      lines[index] = std::max(lines[index], lines[driver]);
    }
    const Steps own = delay_of(netlist.modules[index]);
    steps[index] += own;
    lines[index] += own == Steps{} ? 0 : 1;
    netlist.longest_delay = std::max(netlist.longest_delay, steps[index]);
    netlist.delays_in_line = std::max(netlist.delays_in_line, lines[index]);
  }
  for (Net& net : netlist.nets) net.delay = net.driver.module ? steps[*net.driver.module] : Steps{};
}

}  // namespace tapline
