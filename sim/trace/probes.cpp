#include "sim/trace/probes.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "modules/core/text.hpp"

namespace tapline {
namespace {

/// An outline says what each step was given and what it gave, in a few short lines.
bool suits_outline(ChannelSignal signal, Bits bits) {
  using enum ChannelSignal;
  return signal != valid && signal != ready && signal != last && signal != fixate && signal != match &&
         bits <= Bits{64};
}

class ProbeList {
 public:
  ProbeList(const Netlist& netlist, Bits pixel_bits) : netlist_(netlist), pixel_bits_(pixel_bits) {
    for (const Block& block : netlist.blocks) unlisted_blocks_[block.name] = &block;
  }

  std::vector<Probe> all() {
    probes_ = {{"clk", StatusSignal::clk, 0, 1, true},
               {"entry", StatusSignal::entry, 0, 32, true, true},
               {"step", StatusSignal::step, 0, 64, true, true}};
    add_channel("cs", netlist_.cs, {ChannelSignal::name});
    // A sensor's readings have no names, so the viewer also opens with their values.
    for (Probe& probe : probes_) probe.shown |= probe.reading == ChannelSignal::frame && probe.in_outline;
    add_channel("us", netlist_.us, {ChannelSignal::mode, ChannelSignal::name});
    if (netlist_.out) add_channel("out", *netlist_.out, {ChannelSignal::name});
    if (netlist_.answer)
      add_channel("answer", *netlist_.answer,
                  {ChannelSignal::name, ChannelSignal::best, ChannelSignal::runner_up});
    if (netlist_.sets) add_channel("sets", *netlist_.sets, {});
    for (std::size_t number = 0; number < netlist_.modules.size(); ++number) add_module(number);
    return std::move(probes_);
  }

 private:
  /// A block's ports go before its first module, since a scope's signals must come together.
  void add_block(std::string_view name) {
    const auto block = unlisted_blocks_.extract(name);
    if (!block) return;
    add_block(block_of(name));
    for (const auto& [port, net] : block.mapped()->ports)
      add_channel(fmt::format("{}.{}", name, port), net, {});
  }

  void add_module(std::size_t number) {
    const Instance& module = netlist_.modules[number];
    add_block(block_of(module.name));
    const bool decides = is_network(*module.kind) || is_comparator(*module.kind);
    probes_.push_back({module.name + ".state", StatusSignal::state, number, 4, decides});
    const bool scored = !module.kind->score.empty();
    probes_.push_back({module.name + ".winner", StatusSignal::winner, number, 32, decides, scored});
    for (const PortSpec& port : module.kind->ports) {
      const std::vector<std::size_t>& nets = module.ports.at(port.name);
      std::vector<ChannelSignal> shown;
      if (decides && port.direction == Direction::output)
        shown = {ChannelSignal::valid, ChannelSignal::ready, ChannelSignal::name, ChannelSignal::best,
                 ChannelSignal::runner_up};
      if (decides && port.direction == Direction::input && port.type == ChannelType::token &&
          !carries_us(netlist_, nets.front()))
        shown = {ChannelSignal::name};
      for (std::size_t at = 0; at < nets.size(); ++at) {
        const std::string suffix = port.array ? fmt::format("_{}", at + 1) : "";
        add_channel(fmt::format("{}.{}{}", module.name, port.name, suffix), nets[at], shown);
      }
    }
  }

  void add_channel(const std::string& scope, std::size_t number, const std::vector<ChannelSignal>& shown) {
    const Net& net = netlist_.nets[number];
    const Kind* driver = net.driver.module ? netlist_.modules[*net.driver.module].kind : nullptr;
    const bool from_comparator = driver != nullptr && is_comparator(*driver);
    const Bits frame = net.dictionary ? Bits{32} : net.shape.pixels() * net.sample_bits(pixel_bits_);
    const bool scored = driver != nullptr && !driver->score.empty();
    const bool is_terminal = scope.find('.') == std::string::npos;
    for (const SignalSpec& field : channel_signals) {
      if (!field.is_on(net.type, from_comparator, scored)) continue;
      if (field.is_of_frame() && !net.has_frames()) continue;
      const Bits bits = field.width(frame);
      probes_.push_back({fmt::format("{}.{}", scope, field.name), field.id, number, bits.count,
                         std::ranges::count(shown, field.id) > 0,
                         (is_terminal || (from_comparator && scored)) && suits_outline(field.id, bits)});
    }
  }

  const Netlist& netlist_;
  Bits pixel_bits_;
  std::map<std::string_view, const Block*> unlisted_blocks_;
  std::vector<Probe> probes_;
};

using Groups = std::map<std::string_view, std::string_view>;

/// The path with each array member (`net_1`) replaced by its array's name (`net`), where `wanted(level,
/// name)`.
template <typename Wanted>
std::string by_arrays(std::string_view path, const Groups& groups, Wanted wanted) {
  std::string spelling;
  std::size_t start = 0;
  for (std::size_t level = 0, dot = 0; (dot = path.find('.', start)) != std::string_view::npos;
       start = dot + 1) {
    const auto group = groups.find(path.substr(0, dot));
    if (group == groups.end()) break;
    const std::string_view array = local_name(group->second);
    spelling += wanted(level++, array) ? array : path.substr(start, dot - start);
    spelling += '.';
  }
  return spelling.append(path.substr(start));
}

class Glob {
 public:
  explicit Glob(const std::string& typed) {
    const std::string top = fmt::format("{}.", top_scope);
    as_signal_ = typed.substr(typed.starts_with(top) ? top.size() : 0);
    as_scope_ = as_signal_ + ".*";
    std::istringstream text{as_signal_};
    for (std::string level; std::getline(text, level, '.');) levels_.push_back(level);
  }

  /// Tries the path with member names, with array names, and with the mix of the two that the glob uses.
  bool keeps(const std::string& path, const Groups& groups) const {
    const auto is_named = [&](std::size_t level, std::string_view array) {
      return level < levels_.size() && levels_[level] == array;
    };
    return matches(path) || matches(by_arrays(path, groups, [](auto, auto) { return true; })) ||
           matches(by_arrays(path, groups, is_named));
  }

 private:
  bool matches(const std::string& name) const {
    return ::fnmatch(as_signal_.c_str(), name.c_str(), 0) == 0 ||
           ::fnmatch(as_scope_.c_str(), name.c_str(), 0) == 0;
  }

  std::string as_signal_;
  std::string as_scope_;
  std::vector<std::string> levels_;
};

[[noreturn]] void refuse_glob(const std::string& glob, const Netlist& netlist,
                              const std::vector<Probe>& probes) {
  constexpr std::size_t most_scopes = 24;
  std::vector<std::string> scopes;
  for (const Probe& probe : probes) {
    const std::string scope = probe.path.substr(0, probe.path.find('.'));
    if (scopes.empty() || scopes.back() != scope) scopes.push_back(scope);
  }
  std::vector<std::string> examples{probes.back().path, "*.name"};
  if (!netlist.modules.empty()) {
    const std::string& module = netlist.modules.back().name;
    examples.insert(examples.begin(), {module + ".state", module + ".winner"});
  }
  throw InputError(
      fmt::format("--trace {} matches no signal. The top level has {}; within it are names such as {}",
                  in_quotes(glob), joined(at_most(most_scopes, scopes)), joined(examples)));
}

}  // namespace

std::vector<Probe> choose_probes(const Netlist& netlist, Bits pixel_bits,
                                 const std::vector<std::string>& globs) {
  std::vector<Probe> probes = ProbeList(netlist, pixel_bits).all();
  if (globs.empty()) return probes;
  for (Probe& probe : probes) probe.shown = false;
  Groups groups;
  for (const Instance& module : netlist.modules) groups[module.name] = module.group;
  for (const Block& block : netlist.blocks) groups[block.name] = block.group;
  for (const std::string& typed : globs) {
    const Glob glob{typed};
    bool matched = false;
    for (Probe& probe : probes) {
      if (glob.keeps(probe.path, groups)) matched = probe.shown = true;
    }
    if (!matched) refuse_glob(typed, netlist, probes);
  }
  std::erase_if(probes, [](const Probe& probe) { return !probe.shown; });
  return probes;
}

}  // namespace tapline
