#include "sim/sweep/search/dimensions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "sim/analysis/analysis.hpp"
#include "sim/sweep/plan/series.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::sweeps {
namespace {

/// The most lanes or engines that have Verilog.
constexpr std::uint64_t widest = 1024;
constexpr Distance most_networks = 64;
constexpr std::uint64_t most_declared_values = 64;

std::vector<Dimension> read_dimensions(const Node* map) {
  std::vector<Dimension> dimensions;
  if (map == nullptr) return dimensions;
  for (const Node& parameter : map->as_map()) {
    std::vector<std::string> values;
    for (const Series& series : read_series(parameter.key, parameter)) {
      if (series.size > most_declared_values - values.size())
        parameter.fail(fmt::format("more than the limit of {} values", most_declared_values));
      for (std::uint64_t at = 0; at < series.size; ++at) values.push_back(emit_yaml(series.at(at), true));
    }
    dimensions.push_back({{parameter.key}, std::move(values)});
  }
  return dimensions;
}

/// Adds the topology if it has a `search` key, or in any case if it `is_chosen`.
void add_topology(std::vector<SearchedTopology>& all, const Node& choice, std::string name, bool is_chosen) {
  Inputs inputs;
  const Topology topology = find_topology(choice, inputs);
  const Node* search = topology.text.is_map() ? topology.text.find("search") : nullptr;
  if (search == nullptr && !is_chosen) return;
  SearchedTopology& added = all.emplace_back(SearchedTopology{std::move(name)});
  if (search == nullptr) return;
  search->allow_keys({"method", "accuracy", "speed", "analyze"});
  added.dimensions.method = read_dimensions(search->find("method"));
  added.dimensions.accuracy = read_dimensions(search->find("accuracy"));
  added.dimensions.speed = read_dimensions(search->find("speed"));
  if (const Node* analyzed = search->find("analyze")) added.is_analyzed = analyzed->as_switch();
}

std::vector<const StoredSequence*> learned_by(const Experiment& experiment) {
  std::vector<const StoredSequence*> sequences;
  for (const Entry& entry : experiment.workload->script) {
    if (const auto* learn = std::get_if<Learn>(&entry.action)) sequences.push_back(&learn->sequence);
  }
  return sequences;
}

/// The powers of two below `most`, and `most`.
std::vector<std::string> doublings(std::uint64_t most) {
  most = std::clamp<std::uint64_t>(most, 1, widest);
  std::vector<std::string> values;
  for (std::uint64_t value = 1; value < most; value *= 2) values.push_back(std::to_string(value));
  values.push_back(std::to_string(most));
  return values;
}

Dimension dimension_of(const ParameterSpec& spec, const Experiment& sample) {
  Dimension dimension{{}, spec.search_values};
  if (spec.searched == Searched::pixel_bits && sample.pixel_bits() > Bits{1}) {
    for (std::uint64_t bits = 1; bits <= sample.pixel_bits().count; ++bits)
      dimension.values.push_back(std::to_string(bits));
  } else if (spec.searched == Searched::frame_lanes) {
    std::uint64_t frames = 0;
    for (const StoredSequence* sequence : learned_by(sample)) frames += sequence->cs.size();
    dimension.values = doublings(frames);
  } else if (spec.searched == Searched::pixel_lanes) {
    dimension.values = doublings(sample.workload->patterns->shape().pixels());
    // Lanes as wide as the stream's words need no logic to pack or unpack them.
    const auto fits_a_word = [&](const std::string& lanes) {
      return std::stoull(lanes) * sample.pixel_bits().count <= sample.word_bits.count;
    };
    dimension.start = std::ranges::count_if(dimension.values, fits_a_word) - 1;
  }
  return dimension;
}

bool is_varied(const ParameterSpec& spec, const Instance& module, const Netlist& netlist) {
  if (spec.searched == Searched::no || !spec.follows.empty() || !spec.follows_upstream.empty()) return false;
  // Codes have no pixels, and are compared in only one way.
  const bool sees_only_codes =
      is_on_codes(netlist, module) && std::ranges::none_of(module.kind->ports, &PortSpec::code);
  return !sees_only_codes || spec.searched == Searched::frame_lanes;
}

}  // namespace

std::vector<std::string> Dimension::settings(std::size_t position) const {
  std::vector<std::string> all = keys;
  for (std::string& key : all) key += "=" + values[position];
  return all;
}

std::vector<SearchedTopology> searched_topologies(const Node* chosen, const Node* own) {
  std::vector<SearchedTopology> all;
  if (chosen != nullptr) {
    add_topology(all, *chosen, emit_yaml(*chosen, true), true);
    return all;
  }
  if (own != nullptr && !is_shipped_topology(own->text)) add_topology(all, *own, "", false);
  for (const Resource& file : shipped_topologies())
    add_topology(all, Node::scalar(stem_of(file.name)), stem_of(file.name), false);
  return all;
}

Dimensions dimensions_of_modules(const Experiment& sample) {
  Dimensions all;
  for (const Searched how : {Searched::method, Searched::pixel_bits, Searched::accuracy,
                             Searched::pixel_lanes, Searched::frame_lanes, Searched::speed}) {
    const bool is_accuracy = how == Searched::pixel_bits || how == Searched::accuracy;
    std::vector<Dimension>& list = is_accuracy ? all.accuracy : all.speed;
    std::vector<Dimension>& dimensions = how == Searched::method ? all.method : list;
    // Parameters of one name move together, and so do all that set the width of a word.
    std::map<std::string, std::size_t> positions;
    for (const auto members : groups_of(sample.netlist)) {
      const Instance& module = members.front();
      for (const ParameterSpec& spec : module.kind->parameters) {
        if (spec.searched != how || !is_varied(spec, module, sample.netlist)) continue;
        const auto [position, fresh] =
            positions.try_emplace(how == Searched::pixel_lanes ? "" : spec.name, dimensions.size());
        if (fresh) dimensions.push_back(dimension_of(spec, sample));
        dimensions[position->second].keys.push_back(module.group + "." + spec.name);
      }
    }
  }
  return all;
}

std::vector<Dimension> analyzed_networks(Dimension networks, const Experiment& sample) {
  const std::vector<const StoredSequence*> sequences = learned_by(sample);
  const Analysis analysis = sequences.empty() ? Analysis{} : analyze(sequences, {});
  const Distance needed = std::min(analysis.needed.networks.value_or(0), most_networks);
  for (Distance count = number_from<Distance>(networks.values.back()).value_or(needed); count < needed;)
    networks.values.push_back(std::to_string(++count));
  const Delays delays = analysis.choice ? analysis.choice->delays : Delays{};
  if (delays.empty() || delays.back() == delays.size()) return {networks};
  return {networks, {{"delays"}, {fmt::format("[{}]", fmt::join(delays, ","))}}};
}

}  // namespace tapline::sweeps
