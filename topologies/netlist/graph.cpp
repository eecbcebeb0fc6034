#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "modules/core/text.hpp"
#include "topologies/netlist/draft.hpp"

namespace tapline {
namespace {

/// Numbers the halves of all modules. A half is a set of ports that works independently of the others, such
/// as a dictionary's encoder or decoder. Most modules have only one.
class Halves {
 public:
  explicit Halves(const Netlist& netlist) : netlist_(netlist) {
    for (std::size_t module = 0; module < netlist.modules.size(); ++module) {
      for (const PortSpec& port : netlist.modules[module].kind->ports) {
        if (numbers_.try_emplace({module, port.half}, modules_.size()).second) modules_.push_back(module);
      }
    }
  }

  std::size_t size() const { return modules_.size(); }
  std::size_t module_of(std::size_t half) const { return modules_[half]; }
  /// `size()` for a terminal.
  std::size_t at(const Endpoint& end) const {
    if (!end.module) return size();
    return numbers_.at({*end.module, find_port(*netlist_.modules[*end.module].kind, end.port)->half});
  }

 private:
  const Netlist& netlist_;
  std::map<std::pair<std::size_t, std::string>, std::size_t> numbers_;
  std::vector<std::size_t> modules_;
};

/// A vertex for each half, then one for the inputs. An edge holds the number of its link.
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

/// Which edge of a loop counts as feedback depends on where the walk enters the loop, and it must enter along
/// the CS. So `cs` is visited before `us`, and the outputs of a half in the order of their ports.
std::size_t visit_order(const Netlist& netlist, const Link& link) {
  const Endpoint& driver = netlist.nets[link.net].driver;
  if (!driver.module) return link.net == netlist.us ? 1 : 0;
  return find_port(*netlist.modules[*driver.module].kind, driver.port)->half.empty() ? 0 : link.net;
}

/// Walks from the inputs, then from any half that is left, along the nets that `follows` accepts.
void walk_nets(const Draft& draft, const Halves& halves, Walk& walk,
               const std::function<bool(const Net&)>& follows) {
  const Netlist& netlist = draft.netlist;
  std::multimap<std::size_t, std::size_t> ordered;
  for (std::size_t index = 0; index < draft.links.size(); ++index)
    ordered.emplace(visit_order(netlist, draft.links[index]), index);
  const std::size_t inputs = halves.size();
  Graph graph{inputs + 1};
  for (const auto& [order, index] : ordered) {
    const Link& link = draft.links[index];
    const Net& net = netlist.nets[link.net];
    if (link.sink.module && follows(net))
      boost::add_edge(halves.at(net.driver), halves.at(link.sink), index, graph);
  }
  std::vector<boost::default_color_type> colours(inputs + 1);
  boost::depth_first_search(graph, WalkVisitor{{}, &walk}, colours.data(), inputs);
  std::erase(walk.finished, inputs);
}

/// Each half comes after its drivers, ignoring feedback.
std::vector<std::size_t> ordered_halves(const Draft& draft, const Halves& halves) {
  Walk walk;
  walk_nets(draft, halves, walk, [](const Net&) { return true; });
  return {walk.finished.rbegin(), walk.finished.rend()};
}

Steps delay_of(const Instance& module) {
  return module.kind->delay ? module.kind->delay(module.parameters) : Steps{};
}

[[noreturn]] void refuse_loop(const Netlist& netlist, const Halves& halves, const Link& closing,
                              const std::vector<std::size_t>& path) {
  constexpr std::size_t most_named = 20;
  std::vector<std::string> loop;
  for (auto at = std::ranges::find(path, halves.at(closing.sink)); at != path.end(); ++at)
    loop.push_back(netlist.modules[halves.module_of(*at)].name);
  throw InputError(closing.where,
                   fmt::format("a loop with no delay would wait on itself: {} -> {}; put a delay_line in it",
                               joined(at_most(most_named, loop), " -> "), loop.front()));
}

void refuse_zero_delay_loops(const Draft& draft, const Halves& halves) {
  Walk walk;
  walk.on_loop = [&](std::size_t link) { refuse_loop(draft.netlist, halves, draft.links[link], walk.path); };
  walk_nets(draft, halves, walk, [&](const Net& net) {
    return !net.driver.module || delay_of(draft.netlist.modules[*net.driver.module]) == Steps{};
  });
}

}  // namespace

void order_modules(Draft& draft) {
  const Halves halves{draft.netlist};
  for (const std::size_t half : ordered_halves(draft, halves))
    draft.netlist.order.push_back(halves.module_of(half));
}

void measure_delays(Draft& draft) {
  Netlist& netlist = draft.netlist;
  const Halves halves{netlist};
  refuse_zero_delay_loops(draft, halves);
  std::vector<std::vector<std::size_t>> drivers(halves.size() + 1);
  for (const Link& link : draft.links)
    drivers[halves.at(link.sink)].push_back(halves.at(netlist.nets[link.net].driver));
  // A driver across a feedback connection has not been reached yet, so it counts as 0, as the inputs do.
  std::vector<Steps> steps(drivers.size());
  std::vector<std::size_t> lines(drivers.size());
  for (const std::size_t half : ordered_halves(draft, halves)) {
    for (const std::size_t driver : drivers[half]) {
      steps[half] = std::max(steps[half], steps[driver]);
      lines[half] = std::max(lines[half], lines[driver]);
    }
    const Steps own = delay_of(netlist.modules[halves.module_of(half)]);
    steps[half] += own;
    lines[half] += own == Steps{} ? 0 : 1;
    netlist.longest_delay = std::max(netlist.longest_delay, steps[half]);
    netlist.delays_in_line = std::max(netlist.delays_in_line, lines[half]);
  }
  for (Net& net : netlist.nets) net.delay = steps[halves.at(net.driver)];
}

}  // namespace tapline
