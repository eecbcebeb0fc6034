#include "topologies/netlist/settings.hpp"

#include <fmt/core.h>

#include "topologies/config/text.hpp"

namespace tapline {
namespace {

bool in_one_source(const Node& a, const Node& b) {
  return !a.where.file || !b.where.file || *a.where.file == *b.where.file;
}

/// Setting `delays` replaces its default, `1..$networks`, and would leave a setting of `networks` unheard.
void check_replaced_range(const Node& fallback, const Node& setting, const Settings& settings,
                          const Variables& variables, std::vector<std::string>& warnings) {
  if (fallback.text.find("..") == std::string::npos) return;
  for (const std::string& name : variables_in(fallback.text)) {
    const Node* count = settings.find(name);
    if (!count) continue;
    const std::size_t asked = variables.members(fallback).size();
    const std::size_t given = variables.members(setting).size();
    if (asked == given) continue;
    // The command line and a sweep may overrule the config, as they do for any one key.
    if (count < &setting && !in_one_source(*count, setting)) {
      warnings.push_back(fmt::format("{}: '{}: {}' is overruled by '{}', which lists {}", count->where.text(),
                                     name, count->text, setting.key, given));
    } else {
      setting.fail(
          fmt::format("this lists {}, but '{}: {}' ({}) asks for {}; set only one, or make them agree", given,
                      name, count->text, count->where.text(), asked));
    }
  }
}

std::string hint_for_setting(const Draft& draft, const Variables& variables, const std::string& key) {
  std::vector<std::string> keys = variables.names();
  for (const auto members : groups_of(draft.netlist)) {
    for (const ParameterSpec& spec : members[0].kind->parameters) {
      keys.push_back(members[0].group + "." + spec.name);
      if (spec.name == key) return fmt::format("did you mean '{}'?", keys.back());
    }
  }
  if (draft.groups.contains(key)) return fmt::format("name one of its parameters, as {}.PARAMETER", key);
  const auto array = draft.groups.find(key.substr(0, key.rfind('_', key.find('.'))));
  if (array != draft.groups.end() && array->second.is_array)
    return fmt::format("the members of '{0}' are {0}_1 to {0}_{1}", array->first, array->second.size);
  return suggest(key, keys);
}

}  // namespace

Settings::Settings(const Node& settings) {
  if (!settings.is_null()) add(settings, "");
}

void Settings::add(const Node& map, const std::string& prefix) {
  for (const Node& entry : map.as_map()) {
    const std::string key = prefix + entry.key;
    if (entry.is_map() && !entry.children.empty() && is_identifier(key)) {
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
  const std::string prefix = owner + ".";
  std::map<std::string, const Node*> found;
  for (auto at = positions_.lower_bound(prefix); at != positions_.end() && at->first.starts_with(prefix);
       ++at)
    found[at->first.substr(prefix.size())] = &values_[at->second];
  return found;
}

Variables bind_parameters(const Node& topology, const Settings& settings,
                          std::vector<std::string>& warnings) {
  Variables variables;
  const Node* parameters = topology.find("parameters");
  if (!parameters || parameters->is_null()) return variables;
  for (const Node& parameter : parameters->as_map()) {
    if (!is_identifier(parameter.key) || parameter.key == "each") {
      throw InputError(parameter.key_where,
                       fmt::format("{} cannot name a parameter: use letters, digits and '_', but not 'each'",
                                   in_quotes(parameter.key)));
    }
    const Node* setting = settings.find(parameter.key);
    if (setting) check_replaced_range(parameter, *setting, settings, variables, warnings);
    variables.define(parameter.key, setting ? *setting : parameter);
  }
  return variables;
}

void refuse_stray_settings(const Draft& draft, const Settings& settings, const Variables& variables) {
  for (const Node& setting : settings.all()) {
    const std::string& key = setting.key;
    const std::size_t dot = key.find('.');
    if (dot == std::string::npos ? variables.has(key) : draft.groups.contains(key.substr(0, dot))) continue;
    throw InputError(setting.key_where, fmt::format("the topology has no setting {}; {}", in_quotes(key),
                                                    hint_for_setting(draft, variables, key)));
  }
}

void warn_of_unused_settings(Draft& draft, const Settings& settings, const Variables& variables) {
  for (const Node& setting : settings.all()) {
    if (!variables.has(setting.key) || variables.is_used(setting.key)) continue;
    draft.netlist.warnings.push_back(fmt::format(
        "{0}: setting '{1}' has no effect, since nothing here uses ${1}", setting.where.text(), setting.key));
  }
}

}  // namespace tapline
