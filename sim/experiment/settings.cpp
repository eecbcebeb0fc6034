#include <fmt/core.h>

#include <algorithm>

#include "sim/experiment/experiment.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {
namespace {

bool is_any_of(const std::string& key, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

void set_noise(Node& script, const Node& noise) {
  bool used = false;
  for (Node& entry : script.children) {
    if (!entry.is_map() || entry.find("learn")) continue;
    entry.set("noise", noise);
    used = true;
  }
  if (!used) noise.fail("`noise` applies to cues, and the script has none");
}

/// `path` is `N.KEY`.
void set_in_entry(Node& script, const std::string& path, const Node& value) {
  const std::size_t dot = path.find('.');
  if (dot == std::string::npos) value.fail("expected script.N.KEY, such as script.2.noise");
  Node number = Node::scalar(path.substr(0, dot), value.where);
  number.key = "script." + path;
  Node& entry = script.children[number.as_whole(1, script.children.size()) - 1];
  entry.as_map();
  entry.set(path.substr(dot + 1), value);
}

}  // namespace

Setting parse_setting(const std::string& key_and_value) {
  const std::size_t equals = key_and_value.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError(fmt::format("--set {}: expected KEY=VALUE, such as networks=5", key_and_value));
  }
  const std::string key = key_and_value.substr(0, equals);
  Node value = parse_yaml(key_and_value.substr(equals + 1), "--set");
  value.key = key;
  value.key_where = value.where;
  return {key, std::move(value)};
}

void apply_setting(Node& config, const Setting& setting) {
  config.as_map();
  const std::string& key = setting.key;
  if (is_any_of(key, {"topology", "seed", "clock", "patterns", "us_patterns", "energy"})) {
    config.set(key, setting.value);
  } else if (key == "noise" || key.starts_with("script.")) {
    Node script = config.at("script");
    script.as_list();
    if (key == "noise") {
      set_noise(script, setting.value);
    } else {
      set_in_entry(script, key.substr(key.find('.') + 1), setting.value);
    }
    config.set("script", std::move(script));
  } else {
    const Node* old = config.find("set");
    Node settings = old ? *old : Node{.where = setting.value.where};
    if (!settings.is_null()) settings.as_map();
    settings.set(key, setting.value);
    config.set("set", std::move(settings));
  }
}

bool changes_workload(const Setting& setting) {
  return is_any_of(setting.key, {"seed", "patterns", "us_patterns", "noise"}) ||
         setting.key.starts_with("script.");
}

}  // namespace tapline
