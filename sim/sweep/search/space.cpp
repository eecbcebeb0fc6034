#include "sim/sweep/search/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "modules/core/text.hpp"
#include "sim/analysis/analysis.hpp"
#include "sim/rtl/design.hpp"
#include "topologies/config/yaml.hpp"
#include "topologies/netlist/settings.hpp"

namespace tapline::sweeps {

/// A shipped topology, and the keys by which it is sized.
struct SearchSpace::SearchedTopology {
  std::string name;
  std::string core;
  std::string store;  ///< The module that holds the frames.
  std::vector<std::string> lanes;
  std::string counter_lanes{};  ///< Only a tracker has them, and it needs no more than one network.

  bool is_aligner() const { return name == "aligner"; }
  std::vector<std::string> settings() const {
    if (core.empty()) return {"topology=" + name};
    return {"topology=" + name, "core=" + core};
  }
};

namespace {

/// The most lanes or engines that have Verilog.
constexpr std::uint64_t widest = 1024;
/// More networks are tried only if the analysis asks for them.
constexpr Distance usual_networks = 8;
constexpr Distance most_networks = 64;

std::string key_of(const std::string& setting) { return setting.substr(0, setting.find('=')); }
std::string value_of(const std::string& setting) { return setting.substr(setting.find('=') + 1); }

std::vector<Setting> parsed(const std::vector<std::string>& settings) {
  std::vector<Setting> all(settings.size());
  std::ranges::transform(settings, all.begin(), parse_setting);
  return all;
}

std::vector<Node> settings_in(const std::string& config) {
  const Node file = Inputs{}.read_yaml(config, {});
  if (file.is_map() && file.find("vary")) file.fail("this is a sweep, where an experiment is needed");
  const Node* set = file.is_map() ? file.find("set") : nullptr;
  return set ? Settings{*set}.all() : std::vector<Node>{};
}

/// The settings for every design. The config's `set` is cleared, since it was written for one topology;
/// `carry_over` restores the parts of it that apply.
std::vector<std::string> common_settings(std::vector<std::string> settings, bool drops_own) {
  std::erase_if(settings,
                [](const std::string& one) { return key_of(one) == "topology" || key_of(one) == "core"; });
  if (drops_own) settings.insert(settings.begin(), "set={}");
  return settings;
}

bool is_searched(std::string_view key) {
  constexpr std::array<std::string_view, 10> names{"pipeline",   "core",         "networks", "delays",
                                                   "similarity", "weight_bits",  "lanes",    "bus",
                                                   "engines",    "counter_lanes"};
  return std::ranges::count(names, local_name(key)) > 0;
}

bool uses_divider(std::string_view similarity) {
  return lower_case(similarity) == "pearson" || lower_case(similarity) == "cosine";
}

/// The powers of two below `most`, and `most`.
std::vector<std::uint64_t> doublings(std::uint64_t most) {
  most = std::clamp<std::uint64_t>(most, 1, widest);
  std::vector<std::uint64_t> values;
  for (std::uint64_t value = 1; value < most; value *= 2) values.push_back(value);
  values.push_back(most);
  return values;
}

std::vector<const StoredSequence*> learned_by(const Experiment& experiment) {
  std::vector<const StoredSequence*> sequences;
  for (const Entry& entry : experiment.workload->script) {
    if (const auto* learn = std::get_if<Learn>(&entry.action)) sequences.push_back(&learn->sequence);
  }
  return sequences;
}

/// The choices of networks to try, each list from fewer to more: consecutive delays, and the smallest set of
/// delays that the analysis found.
std::vector<std::vector<std::string>> networks_for(const Experiment& sample) {
  const std::vector<const StoredSequence*> sequences = learned_by(sample);
  const Analysis analysis = sequences.empty() ? Analysis{} : analyze(sequences, {});
  std::vector<std::vector<std::string>> lists(1);
  for (Distance count = 1;
       count <= std::clamp(analysis.needed.networks.value_or(0), usual_networks, most_networks); ++count)
    lists[0].push_back(fmt::format("networks={}", count));
  if (!analysis.choice) return lists;
  const Delays& delays = analysis.choice->delays;
  if (delays.empty() || delays.back() == delays.size()) return lists;
  std::vector<std::string> texts;
  for (const Distance delay : delays) texts.push_back(std::to_string(delay));
  lists.push_back({"delays=[" + joined(texts, ",") + "]"});
  return lists;
}

/// `KEY: VALUE`, as a sweep file fixes or varies one key.
std::string yaml_pair(const std::string& key, const std::string& value) {
  return emit_yaml(Node::scalar(key), true) + ": " + value;
}

}  // namespace

bool SearchDesign::operator<(const SearchDesign& other) const {
  return std::tie(variant, networks, precision, knobs) <
         std::tie(other.variant, other.networks, other.precision, other.knobs);
}

SearchSpace::SearchSpace(const std::string& config, const std::vector<std::string>& settings,
                         const Registry& registry)
    : config_(config),
      own_settings_(settings_in(config)),
      fixed_(common_settings(settings, !own_settings_.empty())),
      checker_(Node::scalar(config), parsed(fixed_), registry) {
  const std::vector<std::string> on_frames{"net.lanes", "net.bus", "line.bus", "vote.lanes"};
  std::vector<SearchedTopology> topologies{
      {"coded", "mann", "dictionary", {"dictionary.lanes"}},
      {"coded", "tagged", "dictionary", {"dictionary.lanes"}},
      {"coded", "tracker", "dictionary", {"dictionary.lanes"}, "core.vote.counter_lanes"},
      {"mann", "", "net", on_frames},
      {"tagged", "", "net", on_frames},
      {"tracker", "", "net", on_frames, "vote.counter_lanes"},
      {"aligner", "", "align", {"align.lanes"}}};
  for (const Setting& setting : parsed(settings)) {
    pinned_[setting.key] = setting.value.text;
    if (setting.key != "topology" && setting.key != "core") continue;
    const auto part = setting.key == "core" ? &SearchedTopology::core : &SearchedTopology::name;
    std::erase_if(topologies,
                  [&](const SearchedTopology& one) { return one.*part != setting.value.as_text(); });
    if (topologies.empty())
      setting.value.fail(
          "a search takes mann, tagged, tracker, aligner, or coded with one of the first three as its core");
  }
  // If every topology is refused, the most useful error comes from one that runs the script but has no
  // Verilog.
  std::optional<InputError> refusal;
  std::set<std::string> causes;
  std::vector<std::string> left_out;
  for (const SearchedTopology& topology : topologies) {
    bool runs = false;
    try {
      experiment(topology.settings());
      runs = true;
      add(topology);
    } catch (const InputError& error) {
      if (runs || !refusal) refusal = error;
      causes.insert(error.what());
      left_out.push_back(topology.core.empty() ? topology.name
                                               : topology.name + " with core=" + topology.core);
    }
  }
  if (!refusal) return;
  if (!variants_.empty()) {
    left_out_ = fmt::format(
        "not searched, since they cannot run this config or have no Verilog for it: {}. To see why, choose "
        "one with --set topology=NAME\n",
        joined(left_out));
    return;
  }
  throw InputError(
      fmt::format("{}{}", refusal->what(),
                  causes.size() > 1 ? "\nThe search cannot use any of its other topologies either." : ""));
}

void SearchSpace::add(const SearchedTopology& topology) {
  Variant variant{topology.settings()};
  carry_over(variant.settings, topology.store);
  const Experiment sample = experiment(variant.settings);
  rtl::check_exportable(sample.netlist);
  variant.knobs = knobs_of(topology, sample);

  const std::string bits = topology.store + ".weight_bits";
  if (sample.pixel_bits() > Bits{1} && !pinned_.contains(bits)) {
    variant.precisions.clear();
    for (std::uint64_t count = 1; count <= sample.pixel_bits().count; ++count)
      variant.precisions.push_back(fmt::format("{}={}", bits, count));
  }
  const bool has_networks = !topology.is_aligner() && topology.counter_lanes.empty() &&
                            !pinned_.contains("networks") && !pinned_.contains("delays");
  if (has_networks && networks_.empty()) networks_ = networks_for(sample);
  const std::string similarity = topology.store + ".similarity";
  // The first needs the least logic, and the second ignores brightness and contrast.
  std::vector<std::string> similarities{similarity + "=manhattan", similarity + "=pearson"};
  if (topology.is_aligner() || pinned_.contains(similarity)) similarities = {""};
  const std::string pipeline = topology.store + ".pipeline";
  for (const std::string& measure : similarities) {
    const bool divides =
        !topology.is_aligner() && uses_divider(measure.empty() ? pinned_.at(similarity) : value_of(measure));
    for (const auto& networks : has_networks ? networks_ : std::vector(1, variant.networks)) {
      Variant& added = variants_.emplace_back(variant);
      if (!measure.empty()) added.settings.push_back(measure);
      added.networks = networks;
      // A divider sets the clock, unless it is spread over more stages.
      if (divides && !pinned_.contains(pipeline)) added.knobs.push_back({{pipeline}, {4, 8, 16, 28}});
    }
  }
}

void SearchSpace::carry_over(std::vector<std::string>& settings, const std::string& store) {
  for (const Node& own : own_settings_) {
    if (is_searched(own.key)) continue;
    const std::string plain = own.key.starts_with("core.") ? own.key.substr(own.key.find('.') + 1) : own.key;
    std::vector<std::string> keys{plain, "core." + plain};
    if (const std::string_view owner = block_of(own.key);
        owner == "net" || owner == "dictionary" || owner == "align")
      keys.insert(keys.begin(), fmt::format("{}.{}", store, local_name(own.key)));
    for (const std::string& key : keys) {
      if (pinned_.contains(key)) {
        carried_.insert(own.key);
        break;
      }
      settings.push_back(key + "=" + emit_yaml(own, true));
      try {
        experiment(settings);
        carried_.insert(own.key);
        break;
      } catch (const InputError&) {
        settings.pop_back();
      }
    }
  }
}

std::vector<Knob> SearchSpace::knobs_of(const SearchedTopology& topology, const Experiment& sample) const {
  std::uint64_t frames = 0;
  for (const StoredSequence* sequence : learned_by(sample)) frames += sequence->cs.size();
  std::vector<Knob> knobs{{topology.lanes, doublings(sample.workload->patterns->shape().pixels())}};
  // Lanes as wide as the stream's words need no logic to pack or unpack them.
  const std::vector<std::uint64_t>& lanes = knobs[0].values;
  knobs[0].start =
      std::ranges::upper_bound(lanes, sample.word_bits.count / sample.pixel_bits().count) - lanes.begin() - 1;
  if (!topology.is_aligner()) knobs.push_back({{topology.store + ".engines"}, doublings(frames)});
  if (!topology.counter_lanes.empty()) knobs.push_back({{topology.counter_lanes}, doublings(frames)});
  for (Knob& knob : knobs)
    std::erase_if(knob.keys, [&](const std::string& key) { return pinned_.contains(key); });
  std::erase_if(knobs, [](const Knob& knob) { return knob.keys.empty(); });
  return knobs;
}

std::uint64_t SearchSpace::size() const {
  std::uint64_t total = 0;
  for (const Variant& variant : variants_) {
    std::uint64_t designs = variant.networks.size() * variant.precisions.size();
    for (const Knob& knob : variant.knobs) designs *= knob.values.size();
    total += designs;
  }
  return total;
}

SearchDesign SearchSpace::first_of(std::size_t variant) const {
  SearchDesign design{variant};
  for (const Knob& knob : variants_[variant].knobs) design.knobs.push_back(knob.start);
  return design;
}

std::vector<std::string> SearchSpace::settings_of(const SearchDesign& design) const {
  const Variant& variant = variants_[design.variant];
  std::vector<std::string> settings = variant.settings;
  settings.push_back(variant.networks[design.networks]);
  settings.push_back(variant.precisions[design.precision]);
  for (std::size_t number = 0; number < variant.knobs.size(); ++number) {
    const Knob& knob = variant.knobs[number];
    for (const std::string& key : knob.keys)
      settings.push_back(fmt::format("{}={}", key, knob.values[design.knobs[number]]));
  }
  std::erase(settings, "");
  return settings;
}

Experiment SearchSpace::experiment(const std::vector<std::string>& settings) {
  return checker_.experiment(parsed(settings), settings);
}

std::vector<std::string> SearchSpace::warnings() const {
  std::vector<std::string> all = checker_.warnings();
  for (const Node& own : own_settings_) {
    if (!is_searched(own.key) && !carried_.contains(own.key))
      all.push_back(fmt::format("{}: no design of this search has the setting {}", own.where.text(),
                                in_quotes(own.key)));
  }
  return all;
}

std::string SearchSpace::as_sweep() const {
  std::string text = yaml_pair("base", emit_yaml(Node::scalar(config_), true)) + "\nset:\n";
  for (const std::string& setting : fixed_)
    text += "  " + yaml_pair(key_of(setting), value_of(setting)) + "\n";
  text += "vary:\n  one_of:\n";
  for (const Variant& variant : variants_) {
    std::vector<std::string> pairs;
    const auto vary = [&](const std::vector<std::string>& settings) {
      std::vector<std::string> values(settings.size());
      std::ranges::transform(settings, values.begin(), value_of);
      if (!settings[0].empty()) pairs.push_back(yaml_pair(key_of(settings[0]), "[" + joined(values) + "]"));
    };
    for (const std::string& setting : variant.settings) vary({setting});
    vary(variant.networks);
    vary(variant.precisions);
    for (const Knob& knob : variant.knobs) {
      std::vector<std::string> items;
      for (const std::uint64_t value : knob.values) {
        const std::string number = std::to_string(value);
        items.push_back(knob.keys.size() == 1
                            ? number
                            : fmt::format("{{{}: {}}}", joined(knob.keys, ": " + number + ", "), number));
      }
      pairs.push_back(yaml_pair(knob.keys.size() == 1 ? knob.keys[0] : "one_of", "[" + joined(items) + "]"));
    }
    text += "    - " + joined(pairs, "\n      ") + "\n";
  }
  return text;
}

}  // namespace tapline::sweeps
