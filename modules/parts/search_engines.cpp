#include "modules/parts/search_engines.hpp"

#include <bit>
#include <cmath>

#include "modules/parts/slots.hpp"

namespace tapline {

SearchEngines::SearchEngines(const Parameters& parameters)
    : engines_(parameters.whole("engines")), pipeline_(parameters.whole("pipeline")) {
  // One cycle to reach the engines, the rounds of their tournament, and two to work out the winner's slot.
  if (engines_ > 1) ranking_ = Cycles{1 + address_bits(engines_).count + 2};
}

Cycles SearchEngines::fetch_latency() const {
  // Several RAMs have a register before them and one after them.
  return Cycles{engines_ > 1 ? 3U : 1U} + locating_cycles(engines_);
}

Hardware SearchEngines::scorers(const FramePort& port, std::optional<Metric> metric) const {
  return metric ? port.scoring(*metric, engines_, pipeline_, compared_) : port.equality(engines_, compared_);
}

Hardware SearchEngines::hardware(const FramePort& port, std::optional<Metric> metric, std::uint64_t slots,
                                 std::uint64_t fetched, std::uint64_t written) const {
  Hardware parts = scorers(port, metric);
  Ram frames = port.ram("frames", rows_for(slots), compared_ + fetched, written);
  frames.copies = engines_;
  parts.rams = {frames};
  const Bits row = address_bits(rows_for(slots));
  const Bits score = metric ? port.score_bits(*metric) : Bits{};
  parts += port.addressing(rows_for(slots));
  parts += port.shades(metric ? engines_ + 1 : 0);
  parts += slot_counter(slots, engines_);
  parts += {.registers = {{"search rows", 3 * row},
                          {"word", 2 * counter_bits(port.pass().count)},
                          {"stages", Bits{metric ? 0 : (engines_ + 1) * pipeline_.count}},
                          {"best", score}},
            .paths = {{"ranking", metric ? 5.0 : 4.0, static_cast<double>(score.count)}}};
  if (engines_ > 1) parts += parallel_parts(port, score, slots);
  parts.parameters = {{"LANES", port.word_pixels()}, {"ENGINES", engines_}, {"PIPELINE", pipeline_.count}};
  return parts;
}

Hardware SearchEngines::parallel_parts(const FramePort& port, Bits score, std::uint64_t slots) const {
  const Bits row = address_bits(rows_for(slots));
  const Bits engine = address_bits(engines_);
  Bits rounds;
  for (std::uint64_t groups = engines_; groups > 1;) {
    groups = ceil_div(groups, 2);
    rounds += groups * (score + Bits{1}) + Bits{engines_};
  }
  return {.registers = {{"broadcast", port.word_bits() + 2 * (row + counter_bits(port.pass().count))},
                        {"engines", Bits{3 * engines_} + row},
                        {"tournament", rounds},
                        {"winner", 3 * link_bits(slots) + engine}},
          .lanes = {{"tournament", Operation::compare, engines_ - 1, score},
                    {"lowest engine", Operation::gate, engines_, Bits{2}}},
          .paths = {{"broadcast", 3 + static_cast<double>(engine.count) / 2}}};
}

Hardware SearchEngines::threshold(const FramePort& port, Metric metric, Score least) const {
  // The threshold is 1 - p / q, and each set bit of a constant factor is an adder.
  const std::uint64_t slack = 256 - std::min<std::uint64_t>(static_cast<std::uint64_t>(least) >> 16U, 256);
  if (metric != Metric::manhattan || slack == 0) return {};
  const std::uint64_t p = slack >> std::countr_zero(slack);
  const std::uint64_t q = 256U >> std::countr_zero(slack);
  const int set_bits = std::popcount(q - p) + std::popcount(q + p) + std::popcount(p);
  const auto adders = static_cast<std::uint64_t>(set_bits);
  const Bits width = port.score_bits(metric);
  return {.lanes = {{"threshold factors", Operation::add,
                     engines_ * (adders - std::min<std::uint64_t>(adders, 3)), width},
                    {"thresholds", Operation::compare, 2 * engines_, width + address_bits(3 * p + q)}},
          .paths = {{"threshold", std::log2(static_cast<double>(adders)) + 1,
                     3 * static_cast<double>(width.count)}}};
}

Hardware SearchEngines::fetching(const FramePort& port, std::uint64_t slots) const {
  if (engines_ == 1) return {};
  Hardware parts = slot_locator(slots, engines_);
  return parts += {.registers = {{"fetched", 2 * port.word_bits() + Bits{engines_ + 4}}},
                   .lanes = {{"engines", Operation::select, engines_, port.word_bits()}}};
}

void SearchEngines::preload(Preload& preload, const FramePort& port, std::span<const FrameId> frames) const {
  for (std::size_t slot = 0; slot < frames.size(); ++slot)
    port.write_frame(preload.image("frames", slot % engines_), frames[slot]);
}

}  // namespace tapline
