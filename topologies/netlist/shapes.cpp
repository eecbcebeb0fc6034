#include "topologies/netlist/shapes.hpp"

#include <boost/pending/disjoint_sets.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace tapline {
namespace {

/// Sets of ports that must carry frames of one size.
class SizeClasses {
 public:
  SizeClasses(const Netlist& netlist, Shape cs, Shape us) : netlist_(netlist), shapes_{cs, us} {
    for (const Instance& module : netlist.modules) {
      firsts_.push_back(shapes_.size());
      shapes_.resize(shapes_.size() + module.kind->ports.size());
    }
    sets_ = boost::disjoint_sets_with_storage<>{shapes_.size()};
  }

  std::optional<Shape> shape_at(const Endpoint& end) { return shapes_[class_of(end)]; }

  void unite(const Endpoint& a, const Endpoint& b) {
    const std::optional<Shape> shape = shape_at(a) ? shape_at(a) : shape_at(b);
    sets_.union_set(class_of(a), class_of(b));
    shapes_[class_of(a)] = shape;
  }

 private:
  /// Every terminal but `cs` has the size of the US. A module's first port with a label stands for them all.
  std::size_t class_of(const Endpoint& end) {
    if (!end.module) return sets_.find_set(std::size_t{end.port == "cs" ? 0U : 1U});
    const Kind& kind = *netlist_.modules[*end.module].kind;
    const auto first = std::ranges::find(kind.ports, find_port(kind, end.port)->size, &PortSpec::size);
    return sets_.find_set(firsts_[*end.module] + static_cast<std::size_t>(first - kind.ports.begin()));
  }

  const Netlist& netlist_;
  std::vector<std::optional<Shape>> shapes_;
  std::vector<std::size_t> firsts_;
  boost::disjoint_sets_with_storage<> sets_;
};

}  // namespace

void infer_shapes(Draft& draft, Shape cs, Shape us) {
  Netlist& netlist = draft.netlist;
  SizeClasses classes{netlist, cs, us};
  for (const Link& link : draft.links) {
    const Net& net = netlist.nets[link.net];
    const auto given = classes.shape_at(net.driver);
    const auto taken = classes.shape_at(link.sink);
    if (!given || !taken) {
      classes.unite(net.driver, link.sink);
    } else if (given->pixels() != taken->pixels()) {
      throw InputError(link.where, fmt::format("'{}' carries frames of {}x{}, but '{}' takes frames of {}x{}",
                                               net.name, given->width, given->height,
                                               netlist.name_of(link.sink), taken->width, taken->height));
    }
  }
  for (Net& net : netlist.nets) {
    const auto shape = classes.shape_at(net.driver);
    if (!shape) {
      throw InputError(netlist.modules[*net.driver.module].where,
                       fmt::format("'{}' has no frame size, since nothing ties it to a terminal", net.name));
    }
    net.shape = *shape;
  }
}

}  // namespace tapline
