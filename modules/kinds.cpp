#include "modules/core/kind.hpp"

namespace tapline {

// A line here makes a kind available to every topology. Each function is defined beside the kind's behaviour.
#define TAPLINE_SHIPPED_KINDS(KIND) \
  KIND(input_gate_kind)             \
  KIND(dictionary_kind)             \
  KIND(delay_line_kind)             \
  KIND(word_delay_kind)             \
  KIND(variable_delay_kind)         \
  KIND(mcpn_kind)                   \
  KIND(dystal_kind)                 \
  KIND(focpn_kind)                  \
  KIND(backprop_kind)               \
  KIND(hopfield_kind)               \
  KIND(hebbian_kind)                \
  KIND(distance_network_kind)       \
  KIND(average_comparator_kind)     \
  KIND(threshold_comparator_kind)   \
  KIND(attractor_comparator_kind)   \
  KIND(set_comparator_kind)         \
  KIND(place_comparator_kind)       \
  KIND(place_tracker_kind)          \
  KIND(code_tracker_kind)           \
  KIND(tapped_line_kind)            \
  KIND(competitive_network_kind)    \
  KIND(adding_comparator_kind)      \
  KIND(window_comparator_kind)      \
  KIND(filter_bank_kind)            \
  KIND(detector_kind)               \
  KIND(spotter_kind)                \
  KIND(aligner_kind)

#define TAPLINE_DECLARE_KIND(function) Kind function();
TAPLINE_SHIPPED_KINDS(TAPLINE_DECLARE_KIND)

Registry shipped_kinds() {
  Registry registry;
#define TAPLINE_ADD_KIND(function) registry.add(function());
  TAPLINE_SHIPPED_KINDS(TAPLINE_ADD_KIND)
  return registry;
}

}  // namespace tapline
