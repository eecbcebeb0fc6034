#pragma once

#include <cstdint>
#include <vector>

#include "modules/core/parameters.hpp"
#include "modules/core/signals.hpp"
#include "modules/core/state.hpp"

namespace tapline {

/// The places of one presentation of a sequence.
struct PlaceRun {
  Place first = 0;
  std::uint32_t length = 0;
  bool cyclic = false;

  bool holds(Place place) const { return place - first < length; }
};

/// Where sequences begin, end and wrap, worked out from the modes of the steps.
class PlaceMap {
 public:
  /// Call it for every step. When `full`, learning adds no place.
  void observe(Mode mode, bool full);

  std::size_t size() const { return run_numbers_.size(); }
  const PlaceRun& run_of(Place place) const { return runs_[run_numbers_[place]]; }
  /// The place one step on, or `no_place` if the sequence ends here.
  Place after(Place place) const {
    const PlaceRun& run = run_of(place);
    if (run.holds(place + 1)) return place + 1;
    return run.cyclic ? run.first : no_place;
  }
  Place before(Place place) const {
    const PlaceRun& run = run_of(place);
    if (place > run.first) return place - 1;
    return run.cyclic ? run.first + run.length - 1 : no_place;
  }

  void save(State& state) const;
  /// The runs must add up to `places`.
  void load(const State& state, std::size_t places);

 private:
  void begin_run(bool cyclic);
  void add_place();

  std::vector<PlaceRun> runs_;
  std::vector<std::uint32_t> run_numbers_;
  Mode last_mode_ = Mode::clear;
  bool growing_ = false;  ///< The last step added a place.
};

/// `counter_lanes` and `place_capacity`, which the place comparator and both trackers have.
std::vector<ParameterSpec> place_parameters();
/// For `Verilog::lacks`.
std::string counter_lanes_in_verilog(const Parameters& parameters, bool on_codes);

}  // namespace tapline
