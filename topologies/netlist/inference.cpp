// What follows from the connections: default parameters, frame sizes, and which nets carry codes.
#include <boost/pending/disjoint_sets.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "modules/core/limits.hpp"
#include "topologies/netlist/draft.hpp"

namespace tapline {
namespace {

std::optional<double> magnitude(const ParameterValue& value) {
  if (const auto* whole = std::get_if<std::uint64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (const auto* share = std::get_if<Fraction>(&value))
    return static_cast<double>(share->numerator) / static_cast<double>(share->denominator);
  if (const auto* on = std::get_if<bool>(&value)) return *on ? 1 : 0;
  return std::nullopt;
}

/// The least value among the module's drivers. Words have no order, so the first driver's is taken.
const ParameterValue* least_upstream(const Netlist& netlist, const Instance& module,
                                     const ParameterSpec& spec) {
  const ParameterValue* least = nullptr;
  for (const std::size_t driver : drivers_of(netlist, module)) {
    const auto& values = netlist.modules[driver].parameters.values;
    const auto found = values.find(spec.follows_upstream);
    if (found == values.end() || found->second.index() != spec.fallback.index()) continue;
    if (least == nullptr || magnitude(found->second) < magnitude(*least)) least = &found->second;
  }
  return least;
}

/// Sets of ports that must carry frames of one size.
class SizeClasses {
 public:
  SizeClasses(const Netlist& netlist, Shape cs, Shape us) : netlist_(netlist), shapes_{cs, us} {
    for (const Instance& module : netlist.modules) {
      firsts_.push_back(shapes_.size());
      for (const PortSpec& port : module.kind->ports)
        shapes_.push_back(port.size.empty() ? std::optional{Shape{}} : std::nullopt);
    }
    sets_ = boost::disjoint_sets_with_storage<>{shapes_.size()};
  }

  std::optional<Shape> shape_at(const Endpoint& end) { return shapes_[class_of(end)]; }

  void set(const Endpoint& end, Shape shape) { shapes_[class_of(end)] = shape; }

  void unite(const Endpoint& a, const Endpoint& b) {
    const std::optional<Shape> shape = shape_at(a) ? shape_at(a) : shape_at(b);
    sets_.union_set(class_of(a), class_of(b));
    shapes_[class_of(a)] = shape;
  }

 private:
  /// Every terminal but `cs` has the size of the US. Ports of a module with one size label share the class of
  /// the first.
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

std::string frames_of(Shape shape) {
  if (shape.pixels() == 0) return "no frames";
  return fmt::format("frames of {}x{}{}", shape.width, shape.height,
                     shape.sample_bits > 8 ? " 16-bit samples" : "");
}

bool have_one_size(Shape a, Shape b) { return a.pixels() == b.pixels() && a.sample_bits == b.sample_bits; }

/// Gives their shapes to the outputs that a module works out from its first port.
void derive_shapes(const Netlist& netlist, std::size_t number, SizeClasses& classes) {
  const Instance& module = netlist.modules[number];
  for (const PortSpec& port : module.kind->ports) {
    const auto first =
        port.shape ? classes.shape_at({number, module.kind->ports.front().name}) : std::nullopt;
    if (!first) continue;
    const Endpoint end{number, port.name};
    const Shape shape = port.shape(module.parameters, *first);
    if (shape.pixels() == 0 || shape.pixels() > limits::frame_pixels) {
      throw InputError(module.where,
                       fmt::format("'{}' would give {}; a frame has 1 to {} pixels", netlist.name_of(end),
                                   frames_of(shape), limits::frame_pixels));
    }
    if (const auto needed = classes.shape_at(end); needed && !have_one_size(*needed, shape)) {
      throw InputError(module.where, fmt::format("'{}' gives {}, but is wired to a port that takes {}",
                                                 netlist.name_of(end), frames_of(shape), frames_of(*needed)));
    }
    classes.set(end, shape);
  }
}

void refuse_wide_samples(const Netlist& netlist, const Link& link) {
  const Net& net = netlist.nets[link.net];
  if (net.shape.sample_bits == 8 || !link.sink.module) return;
  if (find_port(*netlist.modules[*link.sink.module].kind, link.sink.port)->wide) return;
  throw InputError(link.where, fmt::format("'{}' carries 16-bit samples, but '{}' takes only those of 8 bits",
                                           net.name, netlist.name_of(link.sink)));
}

bool is_dictionary(const Kind& kind) { return std::ranges::any_of(kind.ports, &PortSpec::code); }

/// The nets that must carry codes if this endpoint does: those at its module's ports with the same size
/// label.
std::vector<std::size_t> nets_beside(const Netlist& netlist, const Endpoint& end,
                                     const Instance& dictionary) {
  const Instance* module = end.module ? &netlist.modules[*end.module] : nullptr;
  const PortSpec* port = module ? find_port(*module->kind, end.port) : nullptr;
  if (port == nullptr || (is_dictionary(*module->kind) && !port->code)) {
    throw InputError(dictionary.where, fmt::format("'{}' is for frames, but is wired to the codes of '{}'",
                                                   netlist.name_of(end), dictionary.name));
  }
  std::vector<std::size_t> nets;
  for (const PortSpec& other : module->kind->ports) {
    if (!port->code && other.size == port->size)
      std::ranges::copy(module->ports.at(other.name), std::back_inserter(nets));
  }
  return nets;
}

void spread_codes(Netlist& netlist, std::size_t dictionary) {
  const Instance& owner = netlist.modules[dictionary];
  std::vector<std::size_t> waiting;
  for (const PortSpec& port : owner.kind->ports) {
    if (port.code) std::ranges::copy(owner.ports.at(port.name), std::back_inserter(waiting));
  }
  while (!waiting.empty()) {
    Net& net = netlist.nets[waiting.back()];
    waiting.pop_back();
    if (net.dictionary == dictionary) continue;
    if (net.dictionary) {
      throw InputError(owner.where, fmt::format("'{}' would carry the codes of both '{}' and '{}'", net.name,
                                                netlist.modules[*net.dictionary].name, owner.name));
    }
    net.dictionary = dictionary;
    std::vector<Endpoint> ends = net.sinks;
    ends.push_back(net.driver);
    for (const Endpoint& end : ends)
      std::ranges::copy(nets_beside(netlist, end, owner), std::back_inserter(waiting));
  }
}

std::string conflict_with_codes(const Kind& kind, const Parameters& parameters, bool on_codes) {
  if (!on_codes)
    return kind.codes == Codes::needed ? fmt::format("a {} needs a dictionary's codes", kind.name) : "";
  if (kind.codes == Codes::refused)
    return fmt::format("a {} works on pixels, so it cannot take a dictionary's codes", kind.name);
  return kind.conflict_on_codes ? kind.conflict_on_codes(parameters) : "";
}

}  // namespace

void fill_in_defaults(Draft& draft) {
  Netlist& netlist = draft.netlist;
  // A driver across a feedback connection comes later in the order, so every module first gets its plain
  // defaults.
  std::vector<Parameters> given;
  given.reserve(netlist.modules.size());
  for (Instance& module : netlist.modules) {
    given.push_back(module.parameters);
    for (const ParameterSpec& spec : module.kind->parameters) {
      if (!module.parameters.values.contains(spec.name)) module.defaulted.insert(spec.name);
    }
    module.parameters = Parameters::of(module.kind->parameters, module.parameters);
  }
  for (const std::size_t index : netlist.order) {
    Instance& module = netlist.modules[index];
    Parameters values = given[index];
    for (const ParameterSpec& spec : module.kind->parameters) {
      if (spec.follows_upstream.empty()) continue;
      if (const auto* least = least_upstream(netlist, module, spec)) values.values.emplace(spec.name, *least);
    }
    module.parameters = Parameters::of(module.kind->parameters, values);
  }
  for (const Instance& module : netlist.modules) {
    const std::string conflict = module.kind->conflict ? module.kind->conflict(module.parameters) : "";
    if (!conflict.empty()) throw InputError(module.where, fmt::format("{}: {}", module.name, conflict));
  }
}

void infer_shapes(Draft& draft, Shape cs, Shape us) {
  Netlist& netlist = draft.netlist;
  SizeClasses classes{netlist, cs, us};
  for (const Link& link : draft.links) {
    const Net& net = netlist.nets[link.net];
    const auto given = classes.shape_at(net.driver);
    const auto taken = classes.shape_at(link.sink);
    if (!given || !taken) {
      classes.unite(net.driver, link.sink);
    } else if (!have_one_size(*given, *taken)) {
      throw InputError(link.where,
                       fmt::format("'{}' carries {}, but '{}' takes {}", net.name, frames_of(*given),
                                   netlist.name_of(link.sink), frames_of(*taken)));
    }
  }
  for (const std::size_t module : netlist.order) derive_shapes(netlist, module, classes);
  for (Net& net : netlist.nets) {
    const auto shape = classes.shape_at(net.driver);
    if (!shape) {
      throw InputError(netlist.modules[*net.driver.module].where,
                       fmt::format("'{}' has no frame size, since nothing ties it to a terminal", net.name));
    }
    net.shape = *shape;
  }
  for (const Link& link : draft.links) refuse_wide_samples(netlist, link);
}

void trace_codes(Netlist& netlist) {
  for (std::size_t number = 0; number < netlist.modules.size(); ++number) {
    if (is_dictionary(*netlist.modules[number].kind)) spread_codes(netlist, number);
  }
  for (const Instance& module : netlist.modules) {
    if (is_dictionary(*module.kind)) continue;
    const std::string cause =
        conflict_with_codes(*module.kind, module.parameters, is_on_codes(netlist, module));
    if (!cause.empty()) throw InputError(module.where, fmt::format("{}: {}", module.name, cause));
  }
}

}  // namespace tapline
