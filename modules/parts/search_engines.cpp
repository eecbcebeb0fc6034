#include "modules/parts/search_engines.hpp"

#include <bit>
#include <cmath>

namespace tapline {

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
  const auto chain = static_cast<double>(engines_);
  parts += port.addressing(rows_for(slots));
  parts += port.shades(metric ? engines_ + 1 : 0);
  const Hardware division = constant_division(2, link_bits(slots), engines_);
  // A division tells which engines are in use in the last row, and the ranking must wait for it.
  const double present = division.paths.empty() ? 0 : division.paths.front().gates;
  parts += division;
  parts += {.registers = {{"search rows", 3 * row},
                          {"word", 2 * counter_bits(port.pass().count)},
                          {"stages", Bits{metric ? 0 : (engines_ + 1) * pipeline_.count}},
                          {"engines", Bits{4 * (engines_ - 1)}},
                          {"best", score}},
            .lanes = {{"ranking", Operation::compare, 3 * (engines_ - 1), score}},
            .paths = {{"ranking", present + (metric ? 2 + 3 * chain : 4),
                       chain * static_cast<double>(score.count)}}};
  parts.parameters = {{"LANES", port.word_pixels()}, {"ENGINES", engines_}, {"PIPELINE", pipeline_.count}};
  return parts;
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
          .paths = {{"threshold", 1.5 * std::log2(static_cast<double>(adders)) + 1,
                     static_cast<double>((width + address_bits(3 * p + q)).count)}}};
}

Hardware SearchEngines::fetching(const FramePort& port, std::uint64_t slots) const {
  Hardware parts = constant_division(1, link_bits(slots), engines_);
  return parts += {.lanes = {{"engines", Operation::select, engines_ - 1, port.word_bits()}}};
}

void SearchEngines::preload(Preload& preload, const FramePort& port, std::span<const FrameId> frames) const {
  for (std::size_t slot = 0; slot < frames.size(); ++slot)
    port.write_frame(preload.image("frames", slot % engines_), frames[slot]);
}

}  // namespace tapline
