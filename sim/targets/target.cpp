#include "sim/targets/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <mutex>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {
namespace {

constexpr std::array text_keys{
    std::pair{"description", &Target::description}, std::pair{"device", &Target::device},
    std::pair{"package", &Target::package},         std::pair{"liberty", &Target::liberty},
    std::pair{"timed_as", &Target::timed_as},       std::pair{"tools", &Target::tools}};
constexpr std::array count_keys{
    std::pair{"logic_cells", &Target::logic_cells}, std::pair{"ram_blocks", &Target::ram_blocks},
    std::pair{"dsp_blocks", &Target::dsp_blocks}, std::pair{"pins", &Target::pins}};
constexpr std::array table_keys{std::pair{"technology", &Target::technology},
                                std::pair{"delay", &Target::delay}, std::pair{"logic", &Target::logic},
                                std::pair{"flip_flops", &Target::flip_flops}};

std::vector<std::string> shipped_names() {
  std::vector<std::string> names;
  for (const Resource& resource : shipped_targets()) names.push_back(stem_of(resource.name));
  return names;
}

/// Checks what the family needs, of which the base may have given some.
void read_device(const Node& file, Target& target) {
  const auto own = [&](std::string_view key) { return target.base ? file.find(key) : &file.at(key); };
  if (!target.is_fpga()) {
    if (const Node* liberty = own("liberty")) target.liberty = std::filesystem::absolute(liberty->as_path());
  } else {
    if (const Node* cells = own("logic_cells")) cells->as_whole(1, UINT32_MAX);
    own("ram_blocks");
  }
  if (const std::optional<Router>& router = target.family->router) {
    if (const Node* device = own("device")) target.device = device->as_choice(router->devices);
    own("package");
  } else if (const Node* device = file.find("device")) {
    device->fail(fmt::format("the family {} has no router, so it needs no `device`", target.family->name));
  }
  if (const Node* timed_as = file.find("timed_as")) target.timed_as = timed_as->as_choice(shipped_names());
}

const Family& read_family(const Node& name) {
  std::vector<std::string> names;
  for (const Family& family : families()) names.push_back(family.name);
  return family_named(name.as_choice(names));
}

void read_tables(const Node& file, bool calibrated, Target& target) {
  for (const auto& [key, member] : table_keys) {
    if (const Node* table = file.find(key)) {
      for (const Node& value : table->as_map()) (target.*member)[value.key] = value.as_real(0, 1e9);
    } else if (calibrated && !target.base) {
      file.fail(fmt::format("this target has no `{}`; `tapline calibrate --target` measures it", key));
    }
  }
  if (calibrated && coefficient_of(target.delay, "base") < 1e-6)
    file.at("delay").at("base").as_real(1e-6, 1e9);
}

/// Reads a file over `target`, which is empty or a copy of its base.
Target read_target(Target target, const Node& file, bool calibrated) {
  std::vector<std::string> keys{"family", "based_on", "kinds", "clock_margin"};
  for (const auto& key : text_keys) keys.emplace_back(key.first);
  for (const auto& key : count_keys) keys.emplace_back(key.first);
  for (const auto& key : table_keys) keys.emplace_back(key.first);
  file.allow_keys(keys);

  if (!target.base) {
    target.family = &read_family(file.at("family"));
  } else if (const Node* family = file.find("family"); family && &read_family(*family) != target.family) {
    family->fail(fmt::format("it is based on a target of the family {}", target.family->name));
  }
  for (const auto& [key, member] : text_keys) {
    if (const Node* value = file.find(key)) target.*member = value->as_text();
  }
  for (const auto& [key, member] : count_keys) {
    if (const Node* value = file.find(key)) target.*member = value->as_whole(0, UINT32_MAX);
  }
  read_device(file, target);
  if (const Node* margin = file.find("clock_margin")) target.clock_margin = margin->as_real(0, 0.9);
  if (const Node* kinds = file.find("kinds")) {
    target.kinds.clear();
    for (const Node& kind : kinds->as_list()) target.kinds.push_back(kind.as_text());
  }
  read_tables(file, calibrated, target);
  return target;
}

/// Parses a shipped target, which `target_text` wrote: plain values, one per line, at two levels. yaml-cpp
/// would spend a sixth of a short run on it.
Node parse_shipped(std::string_view text) {
  Node file{.type = Node::Type::map};
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    const std::string_view line = text.substr(0, end);
    if (line.starts_with('#')) continue;
    Node& parent = line.starts_with(' ') ? file.children.back() : file;
    const bool is_item = line.starts_with("  -");
    const std::size_t mark = line.find(is_item ? '-' : ':');
    parent.type = is_item ? Node::Type::list : Node::Type::map;
    parent.children.push_back({.type = Node::Type::scalar,
                               .text = std::string{trimmed(line.substr(mark + 1))},
                               .key = std::string{trimmed(line.substr(0, mark))}});
  }
  return file;
}

Target load_target(const Node& choice, Inputs& inputs, bool calibrated, int depth = 0) {
  constexpr int most_bases = 8;
  if (depth > most_bases)
    choice.fail(fmt::format("these targets form a loop, or a chain of more than {}", most_bases));
  const std::string name = lower_case(choice.as_text());
  const auto shipped = std::ranges::find(shipped_targets(), name + ".yaml", &Resource::name);
  const bool is_shipped = shipped != shipped_targets().end();
  if (!is_shipped && name.find_first_of("./") == std::string::npos) {
    choice.fail(fmt::format("{} is neither a shipped target nor a path; {}", in_quotes(choice.text),
                            suggest(choice.text, shipped_names())));
  }
  const Node file =
      is_shipped ? parse_shipped(shipped->text) : inputs.read_yaml(choice.as_path(), choice.where);
  Target target;
  if (const Node* based_on = file.is_map() ? file.find("based_on") : nullptr) {
    auto base = std::make_shared<const Target>(load_target(*based_on, inputs, true, depth + 1));
    target = *base;
    target.based_on =
        based_on->is_path ? std::filesystem::absolute(based_on->as_path()).string() : base->name;
    target.base = std::move(base);
  }
  target.name = is_shipped ? name : stem_of(choice.as_path());
  return read_target(std::move(target), file, calibrated);
}

std::string as_yaml(const std::string& text) {
  return std::string{trimmed(emit_yaml(Node::scalar(text), true))};
}

std::string table_text(std::string_view key, const Coefficients& table, const Coefficients& inherited) {
  std::string text;
  for (const auto& [name, value] : table) {
    const auto same = inherited.find(name);
    if (same == inherited.end() || same->second != value)
      text += fmt::format("  {}: {:.4g}\n", as_yaml(name), value);
  }
  return text.empty() ? "" : fmt::format("{}:\n{}", key, text);
}

}  // namespace

double coefficient_of(const Coefficients& coefficients, std::string_view name) {
  auto found = coefficients.find(name);
  if (found == coefficients.end()) found = coefficients.find(name.substr(0, name.find('.')));
  return found == coefficients.end() ? 0 : found->second;
}

std::shared_ptr<const Target> find_target(const Node& choice, Inputs& inputs) {
  // Cached, since a sweep asks once per point.
  static std::map<std::string, std::shared_ptr<const Target>> shipped;
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  if (const auto known = shipped.find(choice.as_text()); known != shipped.end()) return known->second;
  // Reading a user's file may take long.
  lock.unlock();
  auto target = std::make_shared<const Target>(load_target(choice, inputs, true));
  lock.lock();
  if (!choice.is_path) shipped.emplace(choice.text, target);
  return target;
}

Target find_device(const Node& choice, Inputs& inputs) { return load_target(choice, inputs, false); }

std::shared_ptr<const Target> shipped_target(std::string_view name) {
  Inputs none;
  return find_target(Node::scalar(std::string{name}), none);
}

std::string target_text(const Target& target) {
  const Target& base = target.base ? *target.base : Target{};
  std::string text =
      target.base ? fmt::format("based_on: {}\n", as_yaml(target.based_on))
                  : fmt::format("# Written by `tapline calibrate`.\nfamily: {}\n", target.family->name);
  for (const auto& [key, member] : text_keys) {
    if (target.*member != base.*member) text += fmt::format("{}: {}\n", key, as_yaml(target.*member));
  }
  for (const auto& [key, member] : count_keys) {
    if (target.base ? target.*member != base.*member : target.is_fpga())
      text += fmt::format("{}: {}\n", key, target.*member);
  }
  if (target.clock_margin != base.clock_margin)
    text += fmt::format("clock_margin: {:.2g}\n", target.clock_margin);
  if (target.kinds != base.kinds) {
    text += "kinds:\n";
    for (const std::string& kind : target.kinds) text += fmt::format("  - {}\n", as_yaml(kind));
  }
  for (const auto& [key, member] : table_keys) text += table_text(key, target.*member, base.*member);
  return text;
}

}  // namespace tapline
