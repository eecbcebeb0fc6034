#include "modules/networks/mcpn/mcpn_hardware.hpp"

#include "modules/parts/running_mean.hpp"

namespace tapline {

McpnHardware::McpnHardware(const Setup& setup)
    : weight_bits_(std::min(Bits{setup.parameters.whole("weight_bits")}, setup.pixel_bits)),
      cs_pixels_(setup.ports.at("cs").shape.pixels()),
      us_pixels_(setup.ports.at("us").shape.pixels()),
      neurons_(cs_pixels_, setup.parameters.whole("lanes"), weight_bits_),
      associations_(us_pixels_, setup.parameters.whole("bus"), weight_bits_),
      engines_(setup.parameters),
      averages_cs_(setup.parameters.real("vigilance") < 1),
      averages_us_(setup.parameters.real("us_vigilance") < 1) {}

Cycles McpnHardware::search(std::uint64_t neurons) {
  neurons_.count_scoring(work_, neurons);
  return engines_.search(neurons, neurons_.pass());
}

Cycles McpnHardware::write_neuron() {
  work_.written += neurons_.frame_bits();
  return neurons_.pass();
}

Cycles McpnHardware::write_association() {
  work_.written += associations_.frame_bits();
  return associations_.pass() + Cycles{1};
}

Cycles McpnHardware::compare_associations(std::uint64_t associations) {
  associations_.count_scoring(work_, associations);
  return associations * fetch() + (averages_us_ ? engines_.pipeline() : Cycles{});
}

Cycles McpnHardware::merge_cs(std::uint64_t count) {
  return averages_cs_ ? merge(neurons_, cs_pixels_, count) : Cycles{};
}

Cycles McpnHardware::merge_us(std::uint64_t count) {
  return averages_us_ ? merge(associations_, us_pixels_, count) : Cycles{};
}

Cycles McpnHardware::merge(const FramePort& ram, std::uint64_t pixels, std::uint64_t count) {
  largest_count_ = std::max(largest_count_, count);
  const Bits sums = pixels * (weight_bits_ + address_bits(count + 1));
  work_.read += sums;
  work_.written += sums + ram.frame_bits();
  work_.adds += pixels;
  work_.multiplies += pixels;
  return ram.pass() + Cycles{1};
}

void McpnHardware::count_fetch(std::uint64_t places) {
  work_.read += associations_.frame_bits();
  places_read_ += places;
}

Cost McpnHardware::cost(McpnSize size) const {
  const auto sums = [&](bool averages, std::uint64_t pixels) {
    return averages ? RunningMean::sum_bits(pixels, weight_bits_, largest_count_) : Bits{};
  };
  // A link has one value to spare, for the end of a list. Each association also has an end-marker flag.
  const Bits link = address_bits(size.associations + 1);
  const Bits place_link = size.places == 0 ? Bits{} : address_bits(size.places + 1);
  const Bits neuron = neurons_.frame_bits() + link + sums(averages_cs_, cs_pixels_);
  const Bits association =
      associations_.frame_bits() + Bits{1} + link + place_link + sums(averages_us_, us_pixels_);

  // A place is its own address, so all that is stored for it is the link to the association's next place.
  return work_ + Cost{.stored = engines_.capacity_for(size.neurons) * neuron +
                                size.associations * association + size.places * place_link,
                      .read = places_read_ * place_link,
                      .written = size.places * place_link};
}

}  // namespace tapline
