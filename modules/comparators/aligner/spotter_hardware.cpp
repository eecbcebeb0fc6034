#include <algorithm>

#include "modules/comparators/aligner/spotter.hpp"
#include "modules/parts/slots.hpp"

namespace tapline {

Hardware Spotter::hardware(const Capacity& /*upstream*/) const {
  const std::uint64_t lanes = track_.lanes();
  const std::uint64_t labels = label_bank_.built();
  const Bits label = link_bits(labels);
  const Bits takes = link_bits(most_takes_);
  const Bits shortfall = cost_bits_ + Bits{1};
  Hardware parts = shared_hardware();
  parts += slot_counter(track_.built_places(), lanes);
  parts += edge_hardware(places_renewed_);
  return parts +=
         {.rams = {{"ends", track_.built_rows(), lanes * label, places_renewed_ * label,
                    places_.size() * label, 1, 0, lanes},
                   {"takes", labels, takes}},
          .registers = {{"shortfalls", lanes * shortfall},
                        {"best take", lanes * (shortfall + label)},
                        {"score and label", shortfall + label},
                        {"take", 2 * label}},
          .lanes = {{"shortfalls", Operation::add, lanes + 1, cost_bits_, places_renewed_},
                    {"best take", Operation::compare, lanes, shortfall, places_renewed_},
                    {"best take", Operation::select, lanes, shortfall + label},
                    {"takes", Operation::add, 1, takes}},
          .parameters = {{"TAKES", most_takes_}},
          // The edges are added up, and then the cost is taken from them.
          .paths = {{"shortfall", 3, static_cast<double>((settings_.edge > 0 ? 2 : 1) * cost_bits_.count)}}};
}

Preload Spotter::preload(const State& state, const Capacity& /*upstream*/) const {
  // Learning only appends, so the saved places are the first ones.
  const std::size_t places = state.get<Wholes>("keys").size();
  const std::uint64_t no_end = label_bank_.built();
  Preload preload{.parameters = {{"LOADED", places}}};
  preload_labels(preload);
  for (Place place = 0; place < places; ++place) {
    const AlignerAnswer reply = places_.replies[place];
    preload.image("ends").append(reply.source == AlignerAnswer::Source::labels ? reply.slot : no_end,
                                 link_bits(no_end));
    if ((place + 1) % track_.lanes() == 0) preload.image("ends").end_word();
  }
  for (const std::uint64_t takes : count_takes(places))
    preload.image("takes").append(std::min(takes, most_takes_), link_bits(most_takes_)).end_word();
  return preload;
}

}  // namespace tapline
