#include "sim/experiment/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/text.hpp"
#include "topologies/config/yaml.hpp"
#include "topologies/netlist/settings.hpp"

namespace tapline {
namespace {

bool is_any_of(const std::string& key, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

Node& script_of(Node& config) {
  config.at("script").as_list();
  return *config.find("script");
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

std::vector<std::string> keys_in(const Node& map) {
  std::vector<std::string> keys(map.children.size());
  std::ranges::transform(map.children, keys.begin(), &Node::key);
  return keys;
}

/// `path` is `NAME` or `NAME.KEY`.
void set_in_data(Node& data, const std::string& path, const Node& value) {
  data.as_map();
  const std::size_t dot = path.rfind('.');
  if (dot == std::string::npos) {
    data.set(path, value);
    return;
  }
  Node* options = data.find(path.substr(0, dot));
  if (!options)
    value.fail(fmt::format("no data has that name; {}", suggest(path.substr(0, dot), keys_in(data))));
  options->as_map();
  options->set(path.substr(dot + 1), value);
}

/// The setting's keys go last, so that they override the config even where it spells them differently.
void add_under_set(Node& config, const Setting& setting) {
  if (!config.find("set")) config.set("set", {.where = setting.value.where});
  Node& set = *config.find("set");
  if (!set.is_null()) set.as_map();
  // Flattened, so that `--set core=tracker` leaves the config's `core: {net.lanes: 8}` alone.
  set.children = Settings{set}.all();
  Node given;
  given.set(setting.key, setting.value);
  const Settings dotted{given};
  for (const Node& value : dotted.all()) {
    std::erase_if(set.children, [&](const Node& old) { return old.key == value.key; });
    set.set(value.key, value);
  }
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
  if (is_any_of(key, {"topology", "set", "seed", "clock", "patterns", "us_patterns", "data", "energy",
                      "pixel_bits", "word_bits", "target", "hold_out"})) {
    config.set(key, setting.value);
  } else if (key == "noise") {
    set_noise(script_of(config), setting.value);
  } else if (key.starts_with("data.") && config.find("data")) {
    set_in_data(*config.find("data"), key.substr(key.find('.') + 1), setting.value);
  } else if (key.starts_with("script.")) {
    set_in_entry(script_of(config), key.substr(key.find('.') + 1), setting.value);
  } else {
    add_under_set(config, setting);
  }
}

bool changes_sources(const Setting& setting) {
  return is_any_of(setting.key, {"patterns", "us_patterns", "data"}) || setting.key.starts_with("data.");
}

bool changes_workload(const Setting& setting) {
  return changes_sources(setting) || is_any_of(setting.key, {"seed", "noise", "hold_out"}) ||
         setting.key.starts_with("script.");
}

}  // namespace tapline
