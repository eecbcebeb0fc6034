#include "modules/comparators/places/track.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "modules/comparators/voting.hpp"
#include "modules/parts/slots.hpp"

namespace tapline {

Track::Track(const Parameters& parameters, PatternNumbers pattern_of)
    : confidence_(parameters.fraction("confidence")),
      lanes_(parameters.whole("counter_lanes")),
      window_(static_cast<std::uint32_t>(parameters.whole("window"))),
      recovers_(parameters.is_on("recovers")),
      capacity_(parameters.whole("place_capacity")),
      candidates_(map_, std::move(pattern_of)) {}

std::vector<ParameterSpec> Track::parameters() {
  std::vector<ParameterSpec> parameters = place_parameters();
  parameters.insert(
      parameters.end(),
      {free_on_load(whole_parameter("window", 16, 1, 64, "frames",
                                    "It answers if `confidence` of this many of the latest frames fitted.")),
       free_on_load(switch_parameter("recovers", true,
                                     "Whether it also answers if `confidence` of the last three did."))});
  return parameters;
}

bool Track::observe(Mode mode) {
  candidates_.clear();
  history_ = voters_ = 0;
  const bool full = capacity_ > 0 && places() == capacity_;
  if (mode == Mode::learn && full) ++refused_;
  map_.observe(mode, full);
  return mode == Mode::learn && !full;
}

Cycles Track::follow(Frame frame, Offers& offers) {
  map_.observe(Mode::recall, false);
  const bool lost = candidates_.empty();
  Cycles cycles;
  bool fitted = false;
  if (frame == Frame::known && !lost) {
    cycles += pass_over(near_rows());
    fitted = candidates_.move_on_to(offers);
  }
  if (frame == Frame::known && !fitted && places() > 0) cycles += pass_over(rows());
  if (offers.offered().empty()) {
    cycles += move_on();
  } else if (!fitted) {
    // The cue may have jumped, or this frame may replace the expected one, or be inserted before it. The
    // candidates now cover all three cases, so an answer on which they agree is right.
    candidates_.widen(offers);
    fitted = lost;
    surprises_ += lost ? 0 : 1;
  }
  candidates_.review(offers);

  if (frame != Frame::gap) {
    history_ = (history_ << 1U | (fitted ? 1U : 0U)) & (~std::uint64_t{0} >> (64 - window_));
    voters_ = std::min(voters_ + 1, window_);
  }
  return cycles;
}

Cycles Track::start_at(std::span<const Place> places) {
  map_.observe(Mode::recall, false);
  candidates_.assign(places);
  return pass_over(rows());
}

Cycles Track::move_on() {
  map_.observe(Mode::recall, false);
  if (candidates_.empty()) return {};
  const Cycles cycles = pass_over(near_rows());
  candidates_.move_on();
  return cycles;
}

std::uint64_t Track::near_rows() const {
  const auto [lowest, highest] = candidates_.extent();
  return std::min(highest / lanes_ + 2, rows()) - lowest / lanes_;
}

Cycles Track::pass_over(std::uint64_t rows) {
  rows_swept_ += rows;
  return Cycles{rows + 3};
}

Track::Support Track::support() const {
  // After two misses in a row, the candidates are only a guess.
  const bool astray = candidates_.empty() || history_ % 4 == 0;
  const Support all{astray ? 0 : static_cast<std::uint32_t>(std::popcount(history_)), voters_};
  if (astray || !recovers_ || confidence_.met_by(all.votes, all.voters)) return all;
  return {static_cast<std::uint32_t>(std::popcount(history_ % 8)), std::min(voters_, 3U)};
}

Hardware Track::hardware(std::uint64_t patterns) const {
  const Bits pattern = pattern_bits(patterns);
  const Bits place = pattern + Bits{2};
  const std::uint64_t swept = rows_swept_ * lanes_;
  const std::uint64_t built = built_places();
  // More rows than one RAM block has need a multiplexer.
  const double bank_levels =
      std::log2(static_cast<double>(ceil_div(std::max<std::uint64_t>(built_rows(), 1), 256)));
  Hardware parts{
      .rams = {{"places", built_rows(), lanes_ * place, swept * place, places() * place, 1, 0, lanes_},
               {"candidates", 2 * built_rows(), Bits{lanes_}, Bits{swept}, Bits{swept}}},
      .registers = {{"sweep", 7 * address_bits(built_rows())},
                    {"agreed", 2 * pattern},
                    {"old row", Bits{lanes_}},
                    {"window", Bits{window_} + 2 * link_bits(window_)}},
      .lanes = {{"agreement", Operation::select, 2 * lanes_, pattern, swept},
                {"candidates", Operation::gate, lanes_, Bits{8}}},
      .capacity = {.places = built},
      .parameters = {{"PLACES", built},
                     {"COUNTER_LANES", lanes_},
                     {"WINDOW", window_},
                     {"RECOVERS", recovers_ ? 1 : 0}},
      // The longest path carries the bit of a cyclic sequence's last place down through all the lanes.
      .paths = {
          {"sweep", 4 + std::log2(static_cast<double>(lanes_)) + bank_levels, static_cast<double>(lanes_)}}};
  parts += quorum_parameters(confidence_);
  return parts += slot_counter(built, lanes_);
}

std::vector<StatisticSpec> Track::statistic_specs() {
  return {{"places", "places", "Steps learned."},
          {"surprises", "frames", "Known frames that fitted no candidate."},
          {"rows_swept", "rows", "Rows of `counter_lanes` places read in all passes."}};
}

Statistics Track::statistics() const {
  return {{"places", places()}, {"surprises", surprises_}, {"rows_swept", rows_swept_}};
}

std::vector<std::string> Track::warnings() const {
  if (refused_ == 0) return {};
  return {fmt::format("full, so it refused {} places", refused_)};
}

void Track::load(const State& state, std::size_t places) {
  require_room(places, capacity_, "place_capacity");
  map_.load(state, places);
}

Preload Track::preload(const State& state, std::span<const std::uint64_t> numbers,
                       std::uint64_t patterns) const {
  PlaceMap map;
  map.load(state, numbers.size());
  Preload preload{.parameters = {{"LOADED", numbers.size()}}};
  RamImage& image = preload.image("places");
  for (Place place = 0; place < numbers.size(); ++place) {
    const PlaceRun& run = map.run_of(place);
    image.append(numbers[place], pattern_bits(patterns));
    image.append(place == run.first ? 1 : 0, Bits{1}).append(run.cyclic ? 1 : 0, Bits{1});
    if ((place + 1) % lanes_ == 0) image.end_word();
  }
  return preload;
}

}  // namespace tapline
