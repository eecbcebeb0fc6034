#include "sim/sweep/search/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <tuple>

#include "modules/core/text.hpp"
#include "sim/rtl/design.hpp"
#include "sim/run/simulate.hpp"
#include "sim/sweep/search/validation.hpp"
#include "topologies/config/yaml.hpp"
#include "topologies/netlist/settings.hpp"

namespace tapline::sweeps {
namespace {

using SettingTexts = std::vector<std::string>;

constexpr std::string_view held_out_share = "30%";

std::string key_of(const std::string& setting) { return setting.substr(0, setting.find('=')); }
std::string value_of(const std::string& setting) { return setting.substr(setting.find('=') + 1); }

template <typename Item>
std::vector<Item> followed_by(std::vector<Item> first, const std::vector<Item>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Setting> parsed(const SettingTexts& settings) {
  std::vector<Setting> all(settings.size());
  std::ranges::transform(settings, all.begin(), parse_setting);
  return all;
}

std::vector<Node> settings_in(const Node& file) {
  if (file.is_map() && file.find("vary")) file.fail("this is a sweep, where an experiment is needed");
  const Node* set = file.is_map() ? file.find("set") : nullptr;
  return set ? Settings{*set}.all() : std::vector<Node>{};
}

/// The settings for every design. The config's `set` is cleared, since it was written for one topology;
/// `carry_over` restores the parts of it that apply.
SettingTexts common_settings(SettingTexts settings, bool drops_own) {
  std::erase_if(settings, [](const std::string& one) { return key_of(one) == "topology"; });
  if (drops_own) settings.insert(settings.begin(), "set={}");
  return settings;
}

/// `start`, with each combination of the dimensions' values.
std::vector<SettingTexts> combinations_of(const SettingTexts& start,
                                          const std::vector<Dimension>& dimensions) {
  std::vector<SettingTexts> all{start};
  for (const Dimension& dimension : dimensions) {
    std::vector<SettingTexts> longer;
    for (const SettingTexts& settings : all) {
      for (std::size_t at = 0; at < dimension.values.size(); ++at)
        longer.push_back(followed_by(settings, dimension.settings(at)));
    }
    all = std::move(longer);
  }
  return all;
}

/// Equal for two netlists whose modules have the same settings.
std::string fingerprint_of(const Netlist& netlist) {
  std::string text;
  for (const Instance& module : netlist.modules) {
    text += module.name;
    for (const auto& [name, value] : module.parameters.values) text += " " + to_text(value);
  }
  return text;
}

/// Some kinds refuse data only when they are built or taught it. So this teaches the design the start of one
/// lesson of each label, and of one without. Throws InputError.
void try_lessons(const Experiment& sample) {
  constexpr std::size_t most_frames = 16;
  Script brief;
  std::set<FrameId> labels;
  for (const Entry& entry : sample.workload->script) {
    const auto* learn = std::get_if<Learn>(&entry.action);
    if (learn == nullptr || learn->stream || !labels.insert(learn->sequence.label).second) continue;
    StoredSequence start = learn->sequence;
    for (Sequence* frames : {&start.cs, &start.us}) frames->resize(std::min(frames->size(), most_frames));
    brief.push_back({entry.where, Learn{.sequence = std::move(start), .noise = {}}});
  }
  // All designs share the workload, so its script must be put back.
  sample.workload->script.swap(brief);
  try {
    simulate(sample);
  } catch (...) {
    sample.workload->script.swap(brief);
    throw;
  }
  sample.workload->script.swap(brief);
}

/// A key that a setting might have in some design.
struct Counterpart {
  std::string key;
  bool is_varied = false;
};

/// The key itself. Then the same parameter of a group of the same name in any block, and then of any group.
std::vector<Counterpart> counterparts_of(const std::string& key, const Netlist& netlist) {
  std::multimap<int, Counterpart> ranked;
  const std::string_view owner = block_of(key);
  for (const auto members : groups_of(netlist)) {
    const Instance& module = members.front();
    const auto spec = std::ranges::find(module.kind->parameters, local_name(key), &ParameterSpec::name);
    if (owner.empty() || spec == module.kind->parameters.end()) continue;
    const int rank =
        (module.group == owner ? 0 : 1) + (local_name(module.group) == local_name(owner) ? 0 : 1);
    ranked.emplace(rank, Counterpart{module.group + "." + spec->name, spec->searched != Searched::no});
  }
  std::vector<Counterpart> all;
  if (!ranked.contains(0)) all.push_back({key});
  for (const auto& [rank, counterpart] : ranked) all.push_back(counterpart);
  return all;
}

/// `KEY: VALUE`, as a sweep file fixes or varies one key.
std::string yaml_pair(const std::string& key, const std::string& value) {
  return emit_yaml(Node::scalar(key), true) + ": " + value;
}

/// The lines of a sweep's `vary` for all the combinations of some dimensions. A map has only one `one_of`, so
/// the dimensions of several keys share it.
std::vector<std::string> vary_lines(const std::vector<Dimension>& dimensions) {
  std::vector<std::string> lines;
  std::vector<Dimension> tied;
  for (const Dimension& dimension : dimensions) {
    if (dimension.keys.size() > 1) tied.push_back(dimension);
    if (dimension.keys.size() == 1)
      lines.push_back(yaml_pair(dimension.keys[0], "[" + joined(dimension.values) + "]"));
  }
  if (tied.empty()) return lines;
  std::vector<std::string> items;
  for (SettingTexts& settings : combinations_of({}, tied)) {
    for (std::string& setting : settings) setting = yaml_pair(key_of(setting), value_of(setting));
    items.push_back("{" + joined(settings) + "}");
  }
  lines.push_back("one_of: [" + joined(items) + "]");
  return lines;
}

}  // namespace

std::vector<Dimension> Variant::dimensions() const {
  return followed_by(followed_by(std::vector{networks}, precisions), knobs);
}

bool SearchDesign::operator<(const SearchDesign& other) const {
  return std::tie(variant, networks, precisions, knobs) <
         std::tie(other.variant, other.networks, other.precisions, other.knobs);
}

SearchSpace::SearchSpace(const std::string& config, const std::vector<std::string>& settings,
                         const Registry& registry)
    : config_(config),
      file_(Inputs{}.read_yaml(config, {})),
      own_settings_(settings_in(file_)),
      fixed_(common_settings(settings, !own_settings_.empty())),
      checker_(Node::scalar(config), parsed(fixed_), registry) {
  Node given{.type = Node::Type::map};
  for (const Setting& setting : parsed(settings)) given.set(setting.key, setting.value);
  const Settings dotted{given};
  for (const Node& setting : dotted.all()) pinned_.insert(setting.key);
  const Node* own = file_.is_map() ? file_.find("topology") : nullptr;
  const std::vector<SearchedTopology> candidates =
      searched_topologies(nullptr, given.find("topology") ? nullptr : own);
  const std::vector<SearchedTopology> topologies =
      given.find("topology") ? searched_topologies(given.find("topology"), nullptr) : candidates;
  for (const SearchedTopology& topology : followed_by(candidates, topologies)) {
    const auto& [method, accuracy, speed] = topology.dimensions;
    for (const Dimension& dimension : followed_by(followed_by(method, accuracy), speed))
      topology_parameters_.insert(dimension.keys.front());
    if (topology.is_analyzed) topology_parameters_.insert("delays");
  }
  add_all(topologies);
}

void SearchSpace::add_all(const std::vector<SearchedTopology>& topologies) {
  // If every topology is refused, the most useful error comes from one that runs the script but has no
  // Verilog.
  std::optional<InputError> refusal;
  std::set<std::string> causes;
  std::vector<std::string> left_out;
  std::optional<Experiment> sample;
  for (const SearchedTopology& topology : topologies) {
    const SettingTexts choice =
        topology.name.empty() ? SettingTexts{} : SettingTexts{"topology=" + topology.name};
    const std::vector<SettingTexts> methods = combinations_of(choice, unpinned(topology.dimensions.method));
    std::vector<std::string> refused;
    const std::string name = topology.name.empty() ? "the config's own" : topology.name;
    for (const SettingTexts& settings : methods) {
      bool runs = false;
      try {
        sample = experiment(settings);
        try_lessons(*sample);
        runs = true;
        add(topology, settings);
      } catch (const InputError& error) {
        if (runs || !refusal) refusal = error;
        causes.insert(error.what());
        const SettingTexts method(settings.begin() + std::ssize(choice), settings.end());
        refused.push_back(name + " with " + joined(method, " "));
      }
    }
    left_out = followed_by(left_out, refused.size() == methods.size() ? std::vector{name} : refused);
  }
  if (refusal && variants_.empty()) {
    throw InputError(
        fmt::format("{}{}", refusal->what(),
                    causes.size() > 1 ? "\nThe search cannot use any of its other topologies either." : ""));
  }
  if (refusal) {
    notes_ = fmt::format(
        "not searched, since they cannot run this config or have no Verilog for it: {}. To see why, choose "
        "one with --set topology=NAME\n",
        joined(left_out));
  }
  if (sample) hold_out_if_needed(*sample);
}

void SearchSpace::hold_out_if_needed(const Experiment& sample) {
  holds_out_ = needs_hold_out(sample);
  if (!holds_out_) return;
  fixed_.push_back(fmt::format("hold_out={}", held_out_share));
  notes_ += fmt::format(
      "the script has no validation data, so accuracy is measured on {} of each class's recordings, before "
      "they are learned\n",
      held_out_share);
  experiment(variants_.front().settings);  // So that the checker, and each child process, has that script.
}

void SearchSpace::add(const SearchedTopology& topology, std::vector<std::string> settings) {
  carry_over(settings, experiment(settings).netlist);
  const Experiment sample = experiment(settings);
  rtl::check_exportable(sample.netlist);
  for (const Dimension& method : unpinned(topology.dimensions.method)) {
    if (std::ranges::count(topology_keys_, method.keys.front()) == 0)
      topology_keys_.push_back(method.keys.front());
  }

  const Dimensions of_modules = dimensions_of_modules(sample);
  std::vector<Dimension> own = usable(topology.dimensions.accuracy, settings);
  std::vector<Dimension> networks(1);
  if (!own.empty()) {
    networks = {own.front()};
    own.erase(own.begin());
    if (topology.is_analyzed) {
      std::vector<Dimension>& analyzed = analyzed_[networks.front().values];
      if (analyzed.empty()) analyzed = analyzed_networks(networks.front(), sample);
      networks = analyzed;
    }
  }
  Variant variant{.settings = {},
                  .precisions = followed_by(own, usable(of_modules.accuracy, settings)),
                  .knobs = usable(followed_by(of_modules.speed, topology.dimensions.speed), settings)};
  for (const SettingTexts& method : combinations_of(settings, usable(of_modules.method, settings))) {
    variant.settings = method;
    for (const Dimension& choice : networks) {
      variant.networks = choice;
      variants_.push_back(variant);
    }
  }
}

void SearchSpace::carry_over(std::vector<std::string>& settings, const Netlist& netlist) {
  const auto takes = [&](const std::string& setting) {
    try {
      experiment(followed_by(settings, {setting}));
      settings.push_back(setting);
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  for (const Node& own : own_settings_) {
    const auto settles = [&](const Counterpart& other) {
      return other.is_varied || pinned_.contains(other.key) || takes(other.key + "=" + emit_yaml(own, true));
    };
    if (topology_parameters_.contains(std::string{local_name(own.key)}) ||
        std::ranges::any_of(counterparts_of(own.key, netlist), settles))
      carried_.insert(own.key);
  }
}

std::vector<Dimension> SearchSpace::unpinned(std::vector<Dimension> dimensions) const {
  for (Dimension& dimension : dimensions)
    std::erase_if(dimension.keys, [&](const std::string& key) { return pinned_.contains(key); });
  std::erase_if(dimensions, [](const Dimension& dimension) { return dimension.keys.empty(); });
  return dimensions;
}

/// Keeps the values that give different designs with Verilog, and the dimensions that then offer more than
/// the default design.
std::vector<Dimension> SearchSpace::usable(const std::vector<Dimension>& dimensions,
                                           const std::vector<std::string>& settings) {
  std::vector<Dimension> kept;
  const std::string by_default = fingerprint_of(experiment(settings).netlist);
  for (const Dimension& declared : unpinned(dimensions)) {
    Dimension dimension{declared.keys, {}};
    std::set<std::string> designs;
    for (std::size_t at = 0; at < declared.values.size(); ++at) {
      try {
        const Experiment trial = experiment(followed_by(settings, declared.settings(at)));
        rtl::check_exportable(trial.netlist);
        if (!designs.insert(fingerprint_of(trial.netlist)).second) continue;
      } catch (const InputError&) {
        continue;
      }
      if (at <= declared.start) dimension.start = dimension.values.size();
      dimension.values.push_back(declared.values[at]);
    }
    designs.erase(by_default);
    if (!designs.empty()) kept.push_back(std::move(dimension));
  }
  return kept;
}

std::uint64_t SearchSpace::size() const {
  std::uint64_t total = 0;
  for (const Variant& variant : variants_) {
    std::uint64_t designs = 1;
    for (const Dimension& dimension : variant.dimensions()) designs *= dimension.values.size();
    total += designs;
  }
  return total;
}

SearchDesign SearchSpace::first_of(std::size_t variant) const {
  SearchDesign design{variant};
  design.precisions.resize(variants_[variant].precisions.size());
  for (const Dimension& knob : variants_[variant].knobs) design.knobs.push_back(knob.start);
  return design;
}

std::vector<std::string> SearchSpace::settings_of(const SearchDesign& design) const {
  const Variant& variant = variants_[design.variant];
  const std::vector<Dimension> dimensions = variant.dimensions();
  const auto positions =
      followed_by(followed_by(std::vector{design.networks}, design.precisions), design.knobs);
  SettingTexts settings = variant.settings;
  for (std::size_t at = 0; at < dimensions.size(); ++at)
    std::ranges::move(dimensions[at].settings(positions[at]), std::back_inserter(settings));
  return settings;
}

Experiment SearchSpace::experiment(std::vector<std::string> settings) {
  if (holds_out_) settings.push_back(fixed_.back());
  return checker_.experiment(parsed(settings), settings);
}

std::vector<std::string> SearchSpace::warnings() const {
  std::vector<std::string> all = checker_.warnings();
  for (const Node& own : own_settings_) {
    if (!carried_.contains(own.key))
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
    std::vector<Dimension> dimensions;
    dimensions.reserve(variant.settings.size());
    for (const std::string& setting : variant.settings)
      dimensions.push_back({{key_of(setting)}, {value_of(setting)}});
    text += "    - " + joined(vary_lines(followed_by(dimensions, variant.dimensions())), "\n      ") + "\n";
  }
  return text;
}

}  // namespace tapline::sweeps
