#include "sim/rtl/blocks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "modules/frames/similarity.hpp"
#include "topologies/config/text.hpp"

namespace tapline::rtl {
namespace {

/// Verilator unrolls no longer a generate loop.
constexpr std::uint64_t most_engines = 1024;
/// Verilog works out sizes and addresses in signed 32-bit integers.
constexpr Bits most_stored{(1ULL << 31U) - 1};

/// A module of the netlist, after the run.
struct Subject {
  const Netlist& netlist;
  const Instance& instance;
  const ModuleResult& result;
  Bits pixel_bits;

  std::uint64_t whole(std::string_view name) const { return instance.parameters.whole(name); }
  std::uint64_t pixels(const std::string& port) const {
    return netlist.nets[instance.ports.at(port).front()].shape.pixels();
  }
  std::uint64_t capacity(std::string_view parameter, const std::string& statistic) const {
    return std::max(whole(parameter), result.statistics.at(statistic));
  }
};

Block gate_block(const Subject& gate) { return {.parameters = {{"PIXELS", gate.pixels("out")}}}; }

Block delay_line_block(const Subject& line) {
  return {.parameters = {{"PIXELS", line.pixels("in")},
                         {"STEPS", line.whole("steps")},
                         {"BUS", line.whole("bus")}},
          .parts = {"counter", "frame", "ram"},
          .in_register = Bits{line.result.cost.stored.count / line.whole("steps")}};
}

Block mcpn_block(const Subject& net) {
  const Metric metric = metric_of(net.instance.parameters);
  const Score threshold = threshold_of(net.instance.parameters, "recall_threshold");
  return {.parameters = {{"CS_PIXELS", net.pixels("cs")},
                         {"US_PIXELS", net.pixels("us")},
                         {"WEIGHT_BITS", std::min(net.whole("weight_bits"), net.pixel_bits.count)},
                         {"LANES", net.whole("lanes")},
                         {"ENGINES", net.whole("engines")},
                         {"BUS", net.whole("bus")},
                         {"PIPELINE", net.whole("pipeline")},
                         {"NEURONS", net.capacity("capacity", "neurons")},
                         {"ASSOCIATIONS", net.capacity("association_capacity", "associations")},
                         {"SIMILARITY", static_cast<std::uint64_t>(metric)},
                         {"RECALL_THRESHOLD", static_cast<std::uint64_t>(threshold)}},
          .parts = {"neurons", "associations", "score", "divider", "shades", "counter", "frame", "ram"}};
}

Block set_comparator_block(const Subject& vote) {
  const Fraction confidence = vote.instance.parameters.fraction("confidence");
  return {.parameters = {{"PIXELS", vote.pixels("out")},
                         {"INPUTS", vote.instance.ports.at("in").size()},
                         {"LANES", vote.whole("lanes")},
                         {"CANDIDATES", vote.result.statistics.at("most_candidates")},
                         {"CONFIDENCE_NUMERATOR", confidence.numerator},
                         {"CONFIDENCE_DENOMINATOR", confidence.denominator}},
          .parts = {"counter", "frame", "ram"}};
}

struct Exporter {
  std::string name;  ///< Of the kind.
  /// The parameters that may have any value. The Verilog has only the default of any other.
  std::vector<std::string> free;
  Block (*make)(const Subject&);
};

std::vector<Exporter> exporters() {
  return {{"input_gate", {}, gate_block},
          {"delay_line", {"steps", "bus"}, delay_line_block},
          {"mcpn",
           {"similarity", "recall_threshold", "lanes", "engines", "bus", "pipeline", "weight_bits",
            "capacity", "association_capacity"},
           mcpn_block},
          // At an `agreement` of 1 it tests for equality, which needs neither a metric nor a pipeline.
          {"set_comparator", {"confidence", "lanes", "similarity", "pipeline"}, set_comparator_block}};
}

[[noreturn]] void refuse(const Instance& instance, std::string_view what, std::string_view instead) {
  throw InputError(instance.where,
                   fmt::format("module '{}' has no Verilog for {}; {}", instance.name, what, instead));
}

Exporter exporter_of(const Instance& instance) {
  const std::vector<Exporter> all = exporters();
  const auto found = std::ranges::find(all, instance.kind->name, &Exporter::name);
  if (found == all.end()) {
    refuse(instance, "its kind, " + instance.kind->name, "there is Verilog for " + joined(names_of(all)));
  }
  return *found;
}

}  // namespace

void check_exportable(const Netlist& netlist) {
  // A kind without Verilog comes first, since no change of a setting would help.
  for (const Instance& instance : netlist.modules) exporter_of(instance);
  for (const Instance& instance : netlist.modules) {
    const std::vector<std::string> free = exporter_of(instance).free;
    for (const ParameterSpec& spec : instance.kind->parameters) {
      const ParameterValue& value = instance.parameters.at(spec.name);
      const std::string setting = fmt::format("`{}: {}`", spec.name, to_text(value));
      if (value != spec.fallback && std::ranges::count(free, spec.name) == 0) {
        refuse(instance, setting, "it must be " + to_text(spec.fallback));
      }
      if (spec.name == "engines" && instance.parameters.whole(spec.name) > most_engines) {
        refuse(instance, setting, fmt::format("the limit is {}", most_engines));
      }
    }
  }
}

std::vector<Block> blocks_of(const Netlist& netlist, Bits pixel_bits, const Result& run) {
  std::vector<Block> blocks;
  for (const Instance& instance : netlist.modules) {
    const ModuleResult& result = run.modules.at(blocks.size());
    if (result.cost.stored > most_stored) {
      refuse(instance, fmt::format("{} stored bits", result.cost.stored.count),
             fmt::format("the limit is {}", most_stored.count));
    }
    Block& block = blocks.emplace_back(exporter_of(instance).make({netlist, instance, result, pixel_bits}));
    block.instance = &instance;
    block.parameters.emplace(block.parameters.begin(), "PIXEL_BITS", pixel_bits.count);
    block.stored = result.cost.stored;
  }
  return blocks;
}

}  // namespace tapline::rtl
