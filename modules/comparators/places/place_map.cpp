#include "modules/comparators/places/place_map.hpp"

#include "modules/parts/frame_port.hpp"

namespace tapline {

std::vector<ParameterSpec> place_parameters() {
  return {searched(free_on_load(whole_parameter("counter_lanes", 16, 1, 1'000'000'000, "places",
                                                "Places that are read or written per cycle.")),
                   Searched::frame_lanes),
          following_upstream(capacity_parameter("place_capacity", "places", "The most steps learned"),
                             "place_capacity")};
}

std::string counter_lanes_in_verilog(const Parameters& parameters, bool /*on_codes*/) {
  return beyond_verilog(parameters, "counter_lanes");
}

void PlaceMap::observe(Mode mode, bool full) {
  if (mode == Mode::learn && !full) {
    if (!growing_) begin_run(last_mode_ == Mode::prime);
    add_place();
  }
  // A cyclic sequence that did not fit whole must not wrap from its middle to its start.
  if (mode == Mode::learn && full && growing_) runs_.back().cyclic = false;
  growing_ = mode == Mode::learn && !full;
  last_mode_ = mode;
}

void PlaceMap::begin_run(bool cyclic) { runs_.push_back({static_cast<Place>(size()), 0, cyclic}); }

void PlaceMap::add_place() {
  ++runs_.back().length;
  run_numbers_.push_back(static_cast<std::uint32_t>(runs_.size() - 1));
}

void PlaceMap::save(State& state) const {
  Wholes lengths;
  Wholes cyclic;
  for (const PlaceRun& run : runs_) {
    lengths.push_back(run.length);
    cyclic.push_back(run.cyclic ? 1 : 0);
  }
  state.arrays["run_lengths"] = std::move(lengths);
  state.arrays["run_cyclic"] = std::move(cyclic);
}

void PlaceMap::load(const State& state, std::size_t places) {
  const auto& lengths = state.get<Wholes>("run_lengths");
  const auto& cyclic = state.get<Wholes>("run_cyclic");
  State::require(lengths.size() == cyclic.size());
  for (std::size_t run = 0; run < lengths.size(); ++run) {
    State::require(lengths[run] > 0 && lengths[run] <= places - size() && cyclic[run] <= 1);
    begin_run(cyclic[run] == 1);
    while (runs_.back().length < lengths[run]) add_place();
  }
  State::require(size() == places);
}

}  // namespace tapline
