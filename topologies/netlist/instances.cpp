#include "topologies/netlist/instances.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "modules/core/limits.hpp"
#include "topologies/config/text.hpp"

namespace tapline {
namespace {

using Values = std::map<std::string, const Node*>;

/// A module's name becomes a scope in a waveform and an instance in Verilog.
void check_module_name(const Node& entry) {
  const auto refuse = [&](std::string_view cause) {
    throw InputError(entry.key_where,
                     fmt::format("{} cannot name a module: {}", in_quotes(entry.key), cause));
  };
  if (!is_identifier(entry.key))
    refuse("waveforms and Verilog need up to 64 letters, digits and '_', starting with a letter");
  if (entry.key == "clk" || find_port(terminal_ports(), entry.key))
    refuse("a terminal or the clock has that name");
}

ParameterValue read_parameter(const ParameterSpec& spec, const Node& value) {
  if (std::holds_alternative<std::uint64_t>(spec.fallback)) {
    const auto maximum =
        spec.maximum >= 0x1p64 ? ~std::uint64_t{0} : static_cast<std::uint64_t>(spec.maximum);
    return value.as_whole(static_cast<std::uint64_t>(spec.minimum), maximum);
  }
  if (std::holds_alternative<bool>(spec.fallback)) return value.as_switch();
  if (std::holds_alternative<std::string>(spec.fallback)) return value.as_choice(spec.choices);
  const double real = value.as_real(spec.minimum, spec.maximum);
  return std::holds_alternative<double>(spec.fallback) ? ParameterValue{real} : value.as_fraction();
}

class Expander {
 public:
  Expander(Draft& draft, const Settings& settings, const Variables& variables, const Registry& registry)
      : draft_(draft), settings_(settings), variables_(variables), registry_(registry) {}

  void add_group(const Node& entry) {
    check_module_name(entry);
    const Node* for_each = settings_.find(entry.key + ".for_each");
    if (!for_each) for_each = entry.find("for_each");
    const std::vector<Node> members = for_each ? variables_.members(*for_each) : std::vector<Node>(1);
    std::vector<Instance>& modules = draft_.netlist.modules;
    if (modules.size() + members.size() > limits::modules) {
      throw InputError(
          for_each ? members.back().where : entry.key_where,
          fmt::format("'{}' takes the design past the limit of {} modules", entry.key, limits::modules));
    }
    claim(entry.key, {modules.size(), members.size(), for_each != nullptr}, entry);
    if (!for_each) modules.push_back(make(entry, entry.key, nullptr));
    for (std::size_t position = 0; for_each && position < members.size(); ++position) {
      const std::string name = fmt::format("{}_{}", entry.key, position + 1);
      claim(name, {modules.size()}, entry);
      modules.push_back(make(entry, name, &members[position]));
    }
  }

 private:
  void claim(const std::string& name, Group group, const Node& entry) {
    if (!draft_.groups.emplace(name, group).second)
      throw InputError(entry.key_where,
                       fmt::format("'{}' names both a module and a member of an array", name));
  }

  /// The topology's values, overruled by the group's settings, overruled by the member's.
  Values values_of(const Node& entry, const std::string& name) const {
    Values values = settings_.of(name);
    if (name != entry.key && values.contains("for_each"))
      values["for_each"]->fail("set this on the whole array");
    values.merge(settings_.of(entry.key));
    for (const Node& value : entry.as_map()) values.emplace(value.key, &value);
    values.erase("for_each");
    return values;
  }

  const Kind& kind_of(const Node& value, const Node* each) const {
    return *registry_.find(variables_.expand(value, each).as_choice(kind_names_));
  }

  /// Whether the topology wrote this value for its own kind, which a setting has since replaced.
  bool is_left_over(const Node& entry, const Node& value, const Node* each) const {
    return entry.find(value.key) == &value && std::ranges::count(kind_of(entry.at("kind"), each).parameters,
                                                                 value.key, &ParameterSpec::name) > 0;
  }

  Instance make(const Node& entry, const std::string& name, const Node* each) const {
    Values values = values_of(entry, name);
    if (!values.contains("kind")) {
      for (const Node& value : entry.children) {
        if (suggest(value.key, {"kind"}).ends_with('?')) value.fail("unknown key; did you mean 'kind'?");
      }
      entry.at("kind");
    }
    const Kind& kind = kind_of(*values.extract("kind").mapped(), each);
    Instance module{.name = name, .group = entry.key, .kind = &kind, .where = entry.key_where};
    for (const auto& [key, value] : values) {
      const auto spec = std::ranges::find(kind.parameters, key, &ParameterSpec::name);
      if (spec != kind.parameters.end()) {
        Node expanded = variables_.expand(*value, each);
        if (expanded.key != value->key) expanded.key += fmt::format(" (as {}.{})", name, key);
        module.parameters.values[key] = read_parameter(*spec, expanded);
      } else if (!is_left_over(entry, *value, each)) {
        std::vector<std::string> known = names_of(kind.parameters);
        known.insert(known.end(), {"kind", "for_each"});
        throw InputError(value->key_where, fmt::format("'{}' ({}) has no parameter {}; {}", name, kind.name,
                                                       in_quotes(key), suggest(key, known)));
      }
    }
    return module;
  }

  Draft& draft_;
  const Settings& settings_;
  const Variables& variables_;
  const Registry& registry_;
  std::vector<std::string> kind_names_ = keys_of(registry_.kinds());
};

}  // namespace

void add_modules(Draft& draft, const Node& modules, const Settings& settings, const Variables& variables,
                 const Registry& registry) {
  Expander expander{draft, settings, variables, registry};
  for (const Node& entry : modules.as_map()) expander.add_group(entry);
}

}  // namespace tapline
