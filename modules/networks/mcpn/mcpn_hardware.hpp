#pragma once

#include "modules/parts/frame_port.hpp"
#include "modules/parts/search_engines.hpp"

namespace tapline {

/// How full an MCPN's RAMs are, or how large they were built.
struct McpnSize {
  std::uint64_t neurons = 0;
  std::uint64_t associations = 0;
  std::uint64_t places = 0;
};

/// What each of an MCPN's operations takes (docs/timing.md). Each call returns its cycles and counts its
/// cost.
class McpnHardware {
 public:
  explicit McpnHardware(const Setup& setup);

  Cycles search(std::uint64_t neurons);
  Cycles write_neuron();
  Cycles write_association();
  Cycles compare_associations(std::uint64_t associations);
  /// `count` is the number of frames now in the mean.
  Cycles merge_cs(std::uint64_t count);
  Cycles merge_us(std::uint64_t count);
  static Cycles write_place() { return Cycles{1}; }
  static Cycles evict(std::uint64_t associations) { return Cycles{associations}; }

  Cycles fetch() const { return associations_.pass() + Cycles{2}; }
  void count_fetch(std::uint64_t places);

  std::uint64_t searches() const { return engines_.searches(); }
  Cost cost(McpnSize size) const;

 private:
  Cycles merge(const FramePort& ram, std::uint64_t pixels, std::uint64_t count);

  Bits weight_bits_;
  std::uint64_t cs_pixels_;
  std::uint64_t us_pixels_;
  FramePort neurons_;
  FramePort associations_;
  SearchEngines engines_;
  bool averages_cs_;
  bool averages_us_;
  std::uint64_t largest_count_ = 1;
  std::uint64_t places_read_ = 0;
  Cost work_;
};

}  // namespace tapline
