#include <fmt/format.h>

#include "modules/networks/mcpn/mcpn.hpp"

namespace tapline {
namespace {

std::vector<ParameterSpec> mcpn_parameters() {
  return {searched_metric(metric_parameter()),
          threshold_parameter(
              "vigilance", 1,
              "The similarity at which a CS merges into a neuron. At 1, only identical frames do."),
          following(threshold_parameter("us_vigilance", 1,
                                        "The similarity at which a US merges into an association."),
                    "vigilance"),
          recall_threshold_parameter(),
          switch_parameter("places", false, "Whether an association remembers the places where it occurred."),
          lanes_parameter(),
          engines_parameter(),
          bus_parameter(),
          searched_pipeline_parameter(),
          weight_bits_parameter(),
          capacity_parameter("capacity", "neurons", "The most neurons"),
          capacity_parameter("association_capacity", "associations", "The most associations in all"),
          capacity_parameter("place_capacity", "places", "With `places`, the most steps that it can learn"),
          choice_parameter("when_full", {"refuse", "evict"},
                           "Whether a full network refuses what is new, or evicts its oldest neuron.")};
}

/// The first of these parameters that differs from its default, or null.
const ParameterSpec* first_changed(const Parameters& parameters,
                                   std::initializer_list<std::string_view> names) {
  static const std::vector<ParameterSpec> specs = mcpn_parameters();
  const auto changed = std::ranges::find_if(specs, [&](const ParameterSpec& spec) {
    return std::ranges::count(names, spec.name) > 0 && parameters.at(spec.name) != spec.fallback;
  });
  return changed == specs.end() ? nullptr : &*changed;
}

std::string mcpn_on_codes(const Parameters& parameters) {
  const ParameterSpec* spec = first_changed(
      parameters,
      {"similarity", "vigilance", "us_vigilance", "recall_threshold", "engines", "weight_bits", "capacity"});
  if (spec == nullptr) return "";
  return fmt::format(
      "a network on codes looks them up by address, so it has no use for `{}`; set the dictionary's",
      spec->name);
}

std::string mcpn_lacks_verilog(const Parameters& parameters, bool on_codes) {
  const ParameterSpec* spec =
      first_changed(parameters, {"vigilance", "us_vigilance", on_codes ? "when_full" : ""});
  if (spec == nullptr) return beyond_verilog(parameters, "engines");
  return fmt::format("`{}: {}`; it must be {}", spec->name, to_text(parameters.at(spec->name)),
                     to_text(spec->fallback));
}

}  // namespace

Kind mcpn_kind() {
  return network_kind(
      {.name = "mcpn",
       .description =
           "The multi-associative counterpropagation network (1999): one CS recalls a set of US frames.",
       .parameters = mcpn_parameters(),
       .statistics = {{"neurons", "neurons", "Competitive neurons held."},
                      {"associations", "associations", "Associations held."},
                      {"searches", "searches", "Searches for the best neuron, in learning and recall."},
                      {"unknowns", "answers", "Recalls answered with `unknown`."},
                      {"refused", "associations", "Not learned, for lack of room."},
                      {"evicted", "associations", "Forgotten, to make room."}},
       .keeps_binary =
           [](const Parameters& parameters) {
             return parameters.whole("weight_bits") == 1 || !Mcpn::averages(parameters);
           },
       .provides =
           [](const Parameters& parameters) {
             return parameters.is_on("places") ? Extra::places : Extra::none;
           },
       .stores_exactly =
           [](const Parameters& parameters) {
             return !Mcpn::averages(parameters) && parameters.whole("weight_bits") == 8 &&
                    parameters.whole("capacity") == 0 && parameters.whole("association_capacity") == 0 &&
                    parameters.whole("place_capacity") == 0;
           },
       .codes = Codes::taken,
       .conflict_on_codes = mcpn_on_codes,
       .verilog = Verilog{.module = "tapline_mcpn",
                          .lacks = mcpn_lacks_verilog,
                          .reports_full = true,
                          .extra_wires = place_wires()}},
      [](const Setup& setup) { return std::make_unique<Mcpn>(setup); });
}

}  // namespace tapline
