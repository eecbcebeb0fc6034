#include "sim/cost/targets/target.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <mutex>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {
namespace {

constexpr std::array<const char*, 3> family_names{"ice40", "xc7", "cells"};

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

void read_device(const Node& file, Target& target) {
  if (target.family == Family::cells) {
    target.liberty = std::filesystem::absolute(file.at("liberty").as_path());
  } else {
    file.at("logic_cells").as_whole(1, UINT32_MAX);
    file.at("ram_blocks");
  }
  if (target.family == Family::ice40) {
    target.device = file.at("device").as_choice(
        {"lp384", "lp1k", "lp4k", "lp8k", "hx1k", "hx4k", "hx8k", "up3k", "up5k"});
    file.at("package");
  } else if (const Node* device = file.find("device")) {
    device->fail("only an iCE40 has a `device`, since only it can be routed");
  }
  if (target.family == Family::xc7 || file.find("timed_as"))
    target.timed_as = file.at("timed_as").as_choice({"ice40-hx8k", "ice40-up5k"});
}

Target read_target(std::string name, const Node& file, bool calibrated) {
  std::vector<std::string> keys{"family", "kinds"};
  for (const auto& key : text_keys) keys.emplace_back(key.first);
  for (const auto& key : count_keys) keys.emplace_back(key.first);
  for (const auto& key : table_keys) keys.emplace_back(key.first);
  file.allow_keys(keys);

  Target target{std::move(name)};
  target.family =
      static_cast<Family>(file.at("family").as_choice_index({family_names.begin(), family_names.end()}));
  for (const auto& [key, member] : text_keys) {
    if (const Node* value = file.find(key)) target.*member = value->as_text();
  }
  for (const auto& [key, member] : count_keys) {
    if (const Node* value = file.find(key)) target.*member = value->as_whole(0, UINT32_MAX);
  }
  read_device(file, target);
  if (const Node* kinds = file.find("kinds")) {
    for (const Node& kind : kinds->as_list()) target.kinds.push_back(kind.as_text());
  }
  for (const auto& [key, member] : table_keys) {
    if (const Node* table = file.find(key)) {
      for (const Node& value : table->as_map()) (target.*member)[value.key] = value.as_real(0, 1e9);
    } else if (calibrated) {
      file.fail(fmt::format("this target has no `{}`; `tapline calibrate --target` measures it", key));
    }
  }
  if (calibrated) file.at("delay").at("base").as_real(1e-6, 1e9);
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

Target load_target(const Node& choice, Inputs& inputs, bool calibrated) {
  const std::string name = lower_case(choice.as_text());
  for (const Resource& resource : shipped_targets()) {
    if (stem_of(resource.name) == name) return read_target(name, parse_shipped(resource.text), calibrated);
  }
  if (name.find_first_of("./") == std::string::npos) {
    choice.fail(fmt::format("{} is neither a shipped target nor a path; {}", in_quotes(choice.text),
                            suggest(choice.text, shipped_names())));
  }
  return read_target(stem_of(choice.as_path()), inputs.read_yaml(choice.as_path(), choice.where), calibrated);
}

}  // namespace

Size& Size::operator+=(const Size& other) {
  for (const auto member : {&Size::logic_cells, &Size::flip_flops, &Size::memory_luts, &Size::ram_blocks,
                            &Size::dsp_blocks, &Size::logic_um2, &Size::ram_um2, &Size::area})
    this->*member += other.*member;
  return *this;
}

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
  std::string text = fmt::format("# Written by `tapline calibrate`.\nfamily: {}\n",
                                 family_names.at(static_cast<std::size_t>(target.family)));
  const auto quoted = [](const std::string& value) {
    return std::string{trimmed(emit_yaml(Node::scalar(value), true))};
  };
  for (const auto& [key, member] : text_keys) {
    if (!(target.*member).empty()) text += fmt::format("{}: {}\n", key, quoted(target.*member));
  }
  for (const auto& [key, member] : count_keys) {
    if (target.is_fpga()) text += fmt::format("{}: {}\n", key, target.*member);
  }
  text += "kinds:\n";
  for (const std::string& kind : target.kinds) text += fmt::format("  - {}\n", quoted(kind));
  for (const auto& [key, member] : table_keys) {
    text += fmt::format("{}:\n", key);
    for (const auto& [name, value] : target.*member)
      text += fmt::format("  {}: {:.4g}\n", quoted(name), value);
  }
  return text;
}

}  // namespace tapline
