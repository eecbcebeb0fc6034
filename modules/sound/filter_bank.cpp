#include "modules/sound/filter_bank.hpp"

#include <cmath>
#include <numbers>

#include "modules/parts/frame_port.hpp"

namespace tapline::sound {
namespace {

constexpr std::uint64_t cycles_per_sample = 8;
/// Besides the samples': 8 each to swap the band's state, to adapt and to divide, and 1 to send.
constexpr Cycles cycles_per_band{cycles_per_sample * hop_samples + 25};

std::int32_t coefficient(double value) {
  return static_cast<std::int32_t>(std::lround(value * (1 << coefficient_fraction_bits)));
}

}  // namespace

FilterBank::FilterBank(const Setup& setup)
    : hops_(*setup.ports.at("in").frames),
      frames_(*setup.ports.at("out").frames),
      bands_(setup.parameters.whole("bands")),
      top_frequency_(setup.parameters.whole("top_frequency")),
      filters_(ceil_div(bands_, Resonators::count)),
      amplitudes_(bands_),
      adaptation_(bands_) {
  // In radians per sample. The bands are evenly spaced in mels, and places 0 and `bands_ + 1` are the ends.
  const double spacing =
      std::log(1 + static_cast<double>(top_frequency_) / 700) / static_cast<double>(bands_ + 1);
  const auto frequency = [spacing](std::size_t place) {
    return 2 * std::numbers::pi * 700 / sample_rate * (std::exp(spacing * static_cast<double>(place)) - 1);
  };
  for (std::size_t band = 0; band < bands_; ++band) {
    // Narrower bands, or steeper ones, found fewer words in noise.
    const double width = 0.4 * (frequency(band + 2) - frequency(band));
    const double damping = width / (1 + width / 2);
    Resonators& filters = filters_[band / Resonators::count];
    filters.damping[band % Resonators::count] = coefficient(damping);
    filters.tuning[band % Resonators::count] =
        coefficient(std::sqrt((2 - damping) * (1 - std::cos(frequency(band + 1)))));
  }
}

Cycles FilterBank::take(const Token& input) {
  output_ = {input.mode, input.content};
  if (input.mode == Mode::clear) clear();
  if (!input.is_frame()) return Cycles{1};
  const Pixels hop = hops_[input.frame];
  if (input.mode != Mode::learn && input.mode != Mode::recall) {
    // The first byte of a `prime` is meant for a table further on.
    output_.frame = frames_.intern_temporary(std::vector(bands_, hop.front()));
    return Cycles{1 + bands_};
  }
  output_.frame = frames_.intern_temporary(bands_of(hop_in(hop)));
  return Cycles{1} + bands_ * cycles_per_band;
}

void FilterBank::clear() {
  for (Resonators& filters : filters_) filters.band_pass = filters.low_pass = {};
  adaptation_.clear();
}

Pixels FilterBank::bands_of(const Hop& hop) {
  constexpr int dropped_bits = 7;  // So that an amplitude fits a word of the state.
  std::size_t band = 0;
  for (Resonators& filters : filters_) {
    for (const std::int32_t sum : filter_hop(filters, hop)) {
      if (band < bands_) amplitudes_[band++] = sum >> dropped_bits;
    }
  }
  ++hops_filtered_;
  return adaptation_.add(amplitudes_);
}

Hardware FilterBank::hardware(const Capacity& /*upstream*/) const {
  constexpr Bits word{24};
  constexpr Bits sum{31};
  constexpr Bits divisor{26};
  constexpr Bits operand{16};
  constexpr std::uint64_t band_words = 4;
  const std::uint64_t parked_words = band_words * (bands_ - 1);
  const std::uint64_t passes = hops_filtered_ * bands_;
  const std::uint64_t samples = passes * hop_samples;
  const Bits counters =
      counter_bits(hop_samples) + address_bits(bands_) + address_bits(parked_words) + Bits{3};
  return {
      .rams = {{"parked", parked_words, word, passes * band_words * word, passes * band_words * word}},
      .registers = {{"band's state", band_words * word, true},
                    {"operands and product", operand + Bits{10} + word},
                    {"sum", sum},
                    {"division", 2 * divisor + Bits{8}},
                    {"counters", counters}},
      .lanes = {{"product", Operation::multiply, 1, operand, 6 * samples},
                {"filter", Operation::add, 3, word, 7 * samples},
                {"sum", Operation::add, 1, sum, samples},
                {"magnitude", Operation::gate, 1, word},
                {"level and floor", Operation::add, 3, word, 3 * passes},
                {"division", Operation::add, 2, divisor, 9 * passes},
                {"operand", Operation::select, 3, operand},
                {"state, addend and remainder", Operation::select, 8, word},
                {"counters", Operation::add, 1, counters}},
      .parameters = {{"BANDS", bands_}, {"TOP_FREQUENCY", top_frequency_}},
      .paths = {{"floor", 4, static_cast<double>(word.count)}, {"sum", 2, static_cast<double>(sum.count)}}};
}

}  // namespace tapline::sound
