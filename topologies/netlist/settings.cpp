#include "topologies/netlist/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "modules/core/text.hpp"

namespace tapline {
namespace {

bool in_one_source(const Node& a, const Node& b) {
  return !a.where.file || !b.where.file || *a.where.file == *b.where.file;
}

/// Whether a map under this key holds more settings. One under `core.topology` is a topology.
bool holds_settings(std::string_view key) {
  if (key.ends_with(".topology")) return false;
  for (; key.find('.') != std::string_view::npos; key = block_of(key)) {
    if (!is_identifier(local_name(key))) return false;
  }
  return is_identifier(key);
}

/// Calls `take` with the rest of each key that starts with `owner` and a dot, and its value.
template <typename Map, typename Take>
void each_of(const Map& map, const std::string& owner, Take take) {
  const std::string prefix = owner + ".";
  for (auto at = map.lower_bound(prefix); at != map.end() && at->first.starts_with(prefix); ++at)
    take(at->first.substr(prefix.size()), at->second);
}

void warn_once(Netlist& netlist, std::string warning) {
  if (std::ranges::count(netlist.warnings, warning) == 0) netlist.warnings.push_back(std::move(warning));
}

/// Setting `delays` replaces its default, `1..$networks`, so a setting of `networks` would be silently
/// ignored. This resolves such a conflict, and returns false if the setting of `delays` must be dropped.
bool may_replace_range(Draft& draft, Scope& scope, const Node& fallback, const PendingSetting& range) {
  if (!is_series(fallback)) return true;
  for (const std::string& name : variables_in(fallback)) {
    const auto found = scope.settings.find(name);
    if (found == scope.settings.end()) continue;
    const PendingSetting& count = found->second;
    const std::size_t asked = scope.variables.members(fallback).size();
    const std::size_t given = scope.variables.members(*range.value).size();
    if (asked != given) {
      if (count.level < range.level) return false;
      // A topology that passes on its own parameters has already resolved any conflict between them.
      const bool handed_on = !variables_in(*count.written).empty() || !variables_in(*range.written).empty();
      if (count.level > range.level || (count.level > 0 && handed_on)) continue;
      const Node& number = *count.written;
      // The command line and a sweep may overrule the config, as they do for any one key.
      if (in_one_source(number, *range.written) || count.written > range.written) {
        range.written->fail(
            fmt::format("this lists {}, but '{}: {}' ({}) asks for {}; set only one, or make them agree",
                        given, number.key, number.text, number.where.text(), asked));
      }
      warn_once(draft.netlist,
                fmt::format("{}: '{}: {}' is overruled by '{}', which lists {}", number.where.text(),
                            number.key, number.text, range.written->key, given));
    }
    scope.variables.add_source(fallback.key, name);
  }
  return true;
}

std::string hint_for_setting(const Draft& draft, const Scope& scope, const std::string& key) {
  std::vector<std::string> keys = scope.variables.names();
  const std::string prefix = scope.path_of("");
  const auto offer = [&](const std::string& owner, const std::vector<std::string>& names) {
    if (!owner.starts_with(prefix)) return;
    for (const std::string& name : names) keys.push_back(owner.substr(prefix.size()) + "." + name);
  };
  for (const Scope& block : draft.scopes) {
    if (block.parent) offer(block.path, block.variables.names());
  }
  for (const auto members : groups_of(draft.netlist))
    offer(members[0].group, names_of(members[0].kind->parameters));
  for (const std::string& known : keys) {
    if (known.ends_with("." + key)) return fmt::format("did you mean '{}'?", known);
  }
  const std::string owner = key.substr(0, key.find('.'));
  if (const Node* entry = scope.text->at("modules").find(owner); entry && !scope.groups.contains(owner))
    return fmt::format("'{}' is left out, since {} is false", owner, entry->at("if").text);
  if (scope.groups.contains(key)) return fmt::format("name one of its parameters, as {}.PARAMETER", key);
  const auto array = scope.groups.find(key.substr(0, key.rfind('_', key.find('.'))));
  if (array != scope.groups.end() && array->second.is_array)
    return fmt::format("the members of '{0}' are {0}_1 to {0}_{1}", array->first,
                       array->second.members.size());
  return suggest(key, keys);
}

}  // namespace

Settings::Settings(const Node& settings) {
  if (!settings.is_null()) add(settings, "");
}

void Settings::add(const Node& map, const std::string& prefix) {
  for (const Node& entry : map.as_map()) {
    const std::string key = prefix + entry.key;
    if (entry.is_map() && !entry.children.empty() && holds_settings(key)) {
      add(entry, key + ".");
      continue;
    }
    const auto [position, fresh] = positions_.emplace(key, values_.size());
    if (fresh) values_.emplace_back();
    Node& value = values_[position->second];
    if (!fresh && in_one_source(value, entry)) {
      throw InputError(entry.key_where, fmt::format("{} is set twice, on line {} and line {}", in_quotes(key),
                                                    value.where.line, entry.where.line));
    }
    value = entry;
    value.key = key;
  }
}

const Node* Settings::find(const std::string& key) const {
  const auto found = positions_.find(key);
  return found == positions_.end() ? nullptr : &values_[found->second];
}

std::map<std::string, const Node*> Settings::of(const std::string& owner) const {
  std::map<std::string, const Node*> found;
  each_of(positions_, owner, [&](const std::string& key, std::size_t at) { found[key] = &values_[at]; });
  return found;
}

PendingSettings settings_of(const Scope& scope, const std::string& owner) {
  PendingSettings found;
  each_of(scope.settings, owner,
          [&](const std::string& key, const PendingSetting& given) { found[key] = given; });
  return found;
}

void bind_parameters(Draft& draft, Scope& scope) {
  const Node* parameters = scope.text->find("parameters");
  if (!parameters || parameters->is_null()) return;
  for (const Node& parameter : parameters->as_map()) {
    if (!is_identifier(parameter.key) || parameter.key == "each") {
      throw InputError(parameter.key_where,
                       fmt::format("{} cannot name a parameter: use letters, digits and '_', but not 'each'",
                                   in_quotes(parameter.key)));
    }
    Node fallback = parameter;
    if (is_conditional(parameter)) {
      parameter.at("else");
      fallback = *scope.variables.branch_of(parameter);
      fallback.key = parameter.key;
    }
    const Node* value = &fallback;
    if (const auto setting = scope.settings.find(parameter.key); setting != scope.settings.end()) {
      if (may_replace_range(draft, scope, fallback, setting->second)) {
        value = setting->second.value;
      } else {
        scope.settings.erase(setting);
      }
    }
    scope.variables.define(parameter.key, *value, draft.parameter_values);
  }
}

void refuse_stray_settings(const Draft& draft, const Scope& scope) {
  for (const auto& [key, setting] : scope.settings) {
    const std::size_t dot = key.find('.');
    const bool known =
        dot == std::string::npos ? scope.variables.has(key) : scope.groups.contains(key.substr(0, dot));
    if (known || setting.may_be_left_over) continue;
    throw InputError(
        setting.written->key_where,
        fmt::format("{} has no setting {}; {}",
                    scope.parent ? fmt::format("'{}' ({})", scope.path, scope.topology) : "the topology",
                    in_quotes(key), hint_for_setting(draft, scope, key)));
  }
}

void note_used_settings(Draft& draft, const Scope& scope) {
  for (const auto& [key, setting] : scope.settings) {
    if (scope.variables.is_used(key)) draft.used_settings.insert(setting.written);
  }
}

void warn_of_unused_settings(Draft& draft) {
  for (const Scope& scope : draft.scopes) {
    for (const auto& [key, setting] : scope.settings) {
      if (setting.level > 0 || !scope.variables.has(key) ||
          !draft.used_settings.insert(setting.written).second)
        continue;
      draft.netlist.warnings.push_back(
          fmt::format("{}: setting '{}' has no effect, since nothing here uses ${}",
                      setting.written->where.text(), setting.written->key, key));
    }
  }
}

}  // namespace tapline
