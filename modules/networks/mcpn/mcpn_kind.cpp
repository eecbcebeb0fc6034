#include "modules/networks/mcpn/mcpn.hpp"

namespace tapline {
namespace {

std::vector<ParameterSpec> mcpn_parameters() {
  constexpr std::uint64_t most = 1'000'000'000;
  return {
      metric_parameter(),
      threshold_parameter(
          "vigilance", 1,
          "The similarity at which a CS merges into a neuron. At 1, only identical frames do."),
      following(
          threshold_parameter("us_vigilance", 1, "The similarity at which a US merges into an association."),
          "vigilance"),
      recall_threshold_parameter(),
      switch_parameter("places", false, "Whether an association remembers the places where it occurred."),
      lanes_parameter(),
      engines_parameter(),
      bus_parameter(),
      pipeline_parameter(),
      whole_parameter("weight_bits", 8, 1, 8, "bits", "Precision of a weight. Black and white take one bit."),
      whole_parameter("capacity", 0, 0, most, "neurons", "The most neurons; 0 for as many as are needed."),
      whole_parameter("association_capacity", 0, 0, most, "associations",
                      "The most associations in all; 0 for as many as are needed."),
      choice_parameter("when_full", {"refuse", "evict"},
                       "Whether a full network refuses what is new, or evicts its oldest neuron.")};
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
                      {"searches", "searches", "Competitions, in learning and recall."},
                      {"unknowns", "answers", "Recalls answered with don't know."},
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
                    parameters.whole("capacity") == 0 && parameters.whole("association_capacity") == 0;
           }},
      [](const Setup& setup) { return std::make_unique<Mcpn>(setup); });
}

}  // namespace tapline
