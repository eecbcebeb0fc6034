#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "topologies/netlist/blocks.hpp"
#include "topologies/netlist/draft.hpp"
#include "topologies/netlist/settings.hpp"

namespace tapline {
namespace {

/// A module's name becomes a scope in a waveform and an instance in Verilog.
void check_module_name(const Scope& scope, const Node& entry) {
  const auto refuse = [&](std::string_view cause) {
    throw InputError(entry.key_where,
                     fmt::format("{} cannot name a module: {}", in_quotes(entry.key), cause));
  };
  if (!is_identifier(entry.key))
    refuse("waveforms and Verilog need up to 64 letters, digits and '_', starting with a letter");
  if (entry.key == "clk" || find_port(terminal_ports(), entry.key))
    refuse("a terminal or the clock has that name");
  if (find_port(scope.ports, entry.key)) refuse("a port has that name");
}

ParameterValue read_parameter(const ParameterSpec& spec, const Node& value) {
  const bool word_or_whole = std::holds_alternative<std::string>(spec.fallback) && spec.maximum > 0;
  const bool has_digit = value.text.find_first_of("0123456789") != std::string::npos;
  if (word_or_whole && !has_digit && std::ranges::count(spec.choices, lower_case(value.text)) == 0)
    value.fail(fmt::format("expected {}, or a whole number", joined(spec.choices)));
  if (std::holds_alternative<std::uint64_t>(spec.fallback) || (word_or_whole && has_digit)) {
    const auto maximum =
        spec.maximum >= 0x1p64 ? ~std::uint64_t{0} : static_cast<std::uint64_t>(spec.maximum);
    return value.as_whole(static_cast<std::uint64_t>(spec.minimum), maximum);
  }
  if (std::holds_alternative<bool>(spec.fallback)) return value.as_switch();
  if (std::holds_alternative<std::string>(spec.fallback)) return value.as_choice(spec.choices);
  const double real = value.as_real(spec.minimum, spec.maximum);
  return std::holds_alternative<double>(spec.fallback) ? ParameterValue{real} : value.as_fraction();
}

bool has_parameter(const Kind& kind, const std::string& name) {
  return std::ranges::count(kind.parameters, name, &ParameterSpec::name) > 0;
}

/// One module declared by an entry under `modules`. An array has one per member.
struct DeclaredModule {
  const Node& entry;
  std::string name;
  const Node* each = nullptr;
};

class Expander {
 public:
  Expander(Draft& draft, const Registry& registry, Inputs& inputs)
      : draft_(draft), registry_(registry), finder_(inputs) {}

  void expand(Scope& scope) {
    const Node& text = *scope.text;
    text.allow_keys({"parameters", "ports", "topologies", "modules", "connections", "search"});
    check_local_names(text);
    scope.ports = ports_of(scope);
    bind_parameters(draft_, scope);
    for (const Node& entry : text.at("modules").as_map()) add_group(scope, entry);
    refuse_stray_settings(draft_, scope);
    add_connections(draft_, scope, registry_);
    note_used_settings(draft_, scope);
  }

 private:
  void add_group(Scope& scope, const Node& entry) {
    check_module_name(scope, entry);
    if (!scope.variables.allows(entry)) return;
    const auto setting = scope.settings.find(entry.key + ".for_each");
    const Node* for_each =
        setting == scope.settings.end() ? entry.find("for_each") : &use(scope, setting->second);
    if (for_each) scope.variables.use(*for_each);
    const std::vector<Node> items = for_each ? scope.variables.members(*for_each) : std::vector<Node>(1);
    counted_ += items.size();
    if (counted_ > limits::modules) {
      throw InputError(for_each ? items.back().where : entry.key_where,
                       fmt::format("'{}' takes the design past the limit of {} modules",
                                   scope.path_of(entry.key), limits::modules));
    }
    Group& group = claim(scope, entry.key, entry);
    group.is_array = for_each != nullptr;
    if (!for_each) group.members.push_back(add_member(scope, {entry, entry.key}));
    for (std::size_t position = 0; for_each && position < items.size(); ++position) {
      const std::string name = fmt::format("{}_{}", entry.key, position + 1);
      Group& alone = claim(scope, name, entry);
      alone.members.push_back(add_member(scope, {entry, name, &items[position]}));
      group.members.push_back(alone.members.front());
    }
  }

  static Group& claim(Scope& scope, const std::string& name, const Node& entry) {
    const auto [group, fresh] = scope.groups.try_emplace(name);
    if (!fresh)
      throw InputError(entry.key_where,
                       fmt::format("'{}' names both a module and a member of an array", name));
    return group->second;
  }

  const Node& use(Scope& scope, const PendingSetting& given) {
    draft_.used_settings.insert(given.written);
    scope.variables.use(*given.value);
    return *given.value;
  }

  const Kind& kind_of(const Scope& scope, const Node& value, const Node* each) const {
    return *registry_.find(scope.variables.expand(value, each).as_choice(kind_names_));
  }

  /// A member's settings override its group's, which override the topology's own values. The strongest to
  /// give a `kind` or a `topology` decides whether this is a module or a block.
  Member add_member(Scope& scope, const DeclaredModule& declared) {
    PendingSettings values = settings_of(scope, declared.name);
    if (declared.name != declared.entry.key && values.contains("for_each"))
      values["for_each"].written->fail("set this on the whole array");
    PendingSettings own;
    for (const Node& value : declared.entry.as_map())
      own[value.key] = {.written = &value, .level = scope.depth + 1};
    own.erase("if");
    std::array layers{std::move(values), settings_of(scope, declared.entry.key), std::move(own)};

    values.clear();
    for (PendingSettings& layer : layers) {
      if (values.contains("kind") && !takes_topology(scope, values["kind"], declared))
        layer.erase("topology");
      if (values.contains("topology") && layer.contains("kind") &&
          !takes_topology(scope, layer["kind"], declared))
        layer.erase("kind");
      values.merge(layer);
    }
    values.erase("for_each");
    if (values.contains("kind")) return add_module(scope, declared, std::move(values));
    if (values.contains("topology")) return add_block(scope, declared, std::move(values));
    for (const Node& value : declared.entry.children) {
      const std::string hint = suggest(value.key, {"kind", "topology"});
      if (hint.ends_with('?')) value.fail("unknown key; " + hint);
    }
    declared.entry.fail("the key 'kind' is missing; a module needs that or 'topology'");
  }

  /// A user's kind may have a parameter of that name.
  bool takes_topology(const Scope& scope, const PendingSetting& kind, const DeclaredModule& declared) const {
    return has_parameter(kind_of(scope, *kind.value, declared.each), "topology");
  }

  /// Whether the value was written for a kind or topology that a setting has since replaced.
  bool is_left_over(const Scope& scope, const DeclaredModule& declared, const std::string& key,
                    const PendingSetting& given, std::size_t kind_level) const {
    if (given.may_be_left_over) return true;
    if (given.level <= kind_level) return false;
    const Node* kind = declared.entry.find("kind");
    return kind ? has_parameter(kind_of(scope, *kind, declared.each), key)
                : declared.entry.find("topology") != nullptr;
  }

  Member add_module(Scope& scope, const DeclaredModule& declared, PendingSettings values) {
    const PendingSetting choice = values.extract("kind").mapped();
    const Kind& kind = kind_of(scope, use(scope, choice), declared.each);
    if (values.contains("topology") && !has_parameter(kind, "topology"))
      values["topology"].written->fail("a module has a 'kind' or a 'topology', but not both");
    Instance module{.name = scope.path_of(declared.name),
                    .group = scope.path_of(declared.entry.key),
                    .kind = &kind,
                    .where = declared.entry.key_where};
    for (const auto& [key, given] : values) {
      const auto spec = std::ranges::find(kind.parameters, key, &ParameterSpec::name);
      if (spec != kind.parameters.end()) {
        Node expanded = scope.variables.expand(use(scope, given), declared.each);
        if (expanded.key != given.written->key) expanded.key += fmt::format(" (as {}.{})", module.name, key);
        module.parameters.values[key] = read_parameter(*spec, expanded);
      } else if (!is_left_over(scope, declared, key, given, choice.level)) {
        std::vector<std::string> known = names_of(kind.parameters);
        known.insert(known.end(), {"kind", "for_each"});
        throw InputError(given.written->key_where,
                         fmt::format("'{}' ({}) has no parameter {}; {}", module.name, kind.name,
                                     in_quotes(key), suggest(key, known)));
      }
    }
    draft_.netlist.modules.push_back(std::move(module));
    return {draft_.netlist.modules.size() - 1};
  }

  /// The settings from outside, and then the entry's own, with its nested maps as dotted keys.
  PendingSettings block_settings(const Scope& scope, const DeclaredModule& declared, PendingSettings values,
                                 bool is_replaced) {
    Node own{.type = Node::Type::map};
    for (const Node& value : declared.entry.children) {
      if (value.key != "topology" && value.key != "kind" && value.key != "for_each" && value.key != "if")
        own.children.push_back(value);
    }
    std::erase_if(values, [&](const auto& value) { return value.second.level > scope.depth; });
    const Settings dotted{own};
    for (const Node& value : dotted.all()) {
      values.emplace(value.key, PendingSetting{.written = &draft_.values.emplace_back(value),
                                               .level = scope.depth + 1,
                                               .may_be_left_over = is_replaced});
    }
    return values;
  }

  Member add_block(Scope& scope, const DeclaredModule& declared, PendingSettings values) {
    const PendingSetting choice = values.extract("topology").mapped();
    const bool is_replaced = choice.level <= scope.depth;
    use(scope, choice);
    Scope& block = draft_.scopes.emplace_back(Scope{.path = scope.path_of(declared.name),
                                                    .where = declared.entry.key_where,
                                                    .depth = scope.depth + 1,
                                                    .block = draft_.netlist.blocks.size(),
                                                    .parent = &scope});
    auto file = finder_.choose(block, *choice.value, declared.each, is_replaced);
    draft_.netlist.blocks.push_back(
        {block.path, scope.path_of(declared.entry.key), block.topology, std::move(file)});

    // This topology expands `$name` in the values that it wrote, and in the block's parameters. The block
    // itself expands outside settings for its modules, and also `$each` unless the block is in an array.
    static const Node inner_each = Node::scalar("$each");
    std::vector<PendingSetting> handed_on;
    block.settings = block_settings(scope, declared, std::move(values), is_replaced);
    for (auto& [key, given] : block.settings) {
      const bool is_parameter = key.find('.') == std::string::npos;
      if ((!is_parameter && given.level <= scope.depth) || variables_in(*given.value).empty()) continue;
      handed_on.push_back(given);
      const Node* each = declared.each || is_parameter ? declared.each : &inner_each;
      given.value = &draft_.values.emplace_back(scope.variables.expand(*given.value, each));
    }
    expand(block);
    for (const PendingSetting& given : handed_on) {
      if (draft_.used_settings.contains(given.written)) scope.variables.use(*given.value);
    }
    return {.scope = &block};
  }

  Draft& draft_;
  const Registry& registry_;
  BlockFinder finder_;
  std::vector<std::string> kind_names_ = keys_of(registry_.kinds());
  std::size_t counted_ = 0;  ///< Modules and blocks.
};

}  // namespace

void expand_design(Draft& draft, const Registry& registry, Inputs& inputs) {
  Expander{draft, registry, inputs}.expand(draft.scopes.front());
}

}  // namespace tapline
