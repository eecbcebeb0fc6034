#include "modules/parts/search_engines.hpp"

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
  parts.registers.push_back(
      {"search", 4 * address_bits(rows_for(slots)) + 2 * address_bits(port.pass().count)});
  parts.parameters = {{"LANES", port.word_pixels()}, {"ENGINES", engines_}, {"PIPELINE", pipeline_.count}};
  return parts;
}

void SearchEngines::preload(Preload& preload, const FramePort& port, std::span<const FrameId> frames) const {
  for (std::size_t slot = 0; slot < frames.size(); ++slot)
    port.write_frame(preload.image("frames", slot % engines_), frames[slot]);
}

}  // namespace tapline
