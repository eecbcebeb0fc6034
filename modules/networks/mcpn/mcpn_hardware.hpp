#pragma once

#include "modules/core/behaviour.hpp"
#include "modules/parts/search_engines.hpp"

namespace tapline {

/// The cost of an MCPN's operations (docs/timing.md). Each call returns its cycles, and counts its use of the
/// RAMs and lanes.
class McpnHardware {
 public:
  explicit McpnHardware(const Setup& setup);

  Cycles search(std::uint64_t neurons);
  Cycles write_neuron();
  Cycles write_association();
  Cycles compare_associations(std::uint64_t associations);
  /// `count` is the number of frames now in the mean.
  Cycles merge_cs(std::uint64_t count) { return cs_means_.merge(neurons_, count); }
  Cycles merge_us(std::uint64_t count) { return us_means_.merge(associations_, count); }
  Cycles write_place();
  Cycles evict(std::uint64_t associations);
  Cycles fetch() const { return associations_.pass() + Cycles{cs_codes_ ? 1U : 2U}; }
  void count_fetch(std::uint64_t places);

  std::uint64_t searches() const { return engines_.searches() + look_ups_; }
  /// `size.frames` is the number of slots for neurons.
  Hardware hardware(Capacity size) const;
  Preload preload(const State& state, Capacity size) const;

 private:
  /// The sums behind running means, which only a vigilance below 1 needs.
  struct Means {
    bool kept = false;
    std::uint64_t merges = 0;
    std::uint64_t largest_count = 1;

    Cycles merge(const FramePort& port, std::uint64_t count);
    Hardware hardware(std::string name, const FramePort& port, std::uint64_t rows) const;
  };

  Hardware neuron_hardware(std::uint64_t neurons) const;
  Hardware association_hardware(std::uint64_t lists, std::uint64_t associations) const;
  Hardware place_hardware(Capacity size) const;
  void preload_lists(Preload& preload, const State& state, Bits link) const;
  void preload_row(Preload& preload, FrameId us, std::uint64_t next, Bits link) const;
  static void preload_places(Preload& preload, const State& state, std::uint64_t places);

  const Codebook* cs_codes_;  ///< Set if the CS is a code, which is used as an address.
  Bits cs_pixel_bits_;
  Bits us_pixel_bits_;
  FramePort neurons_;
  FramePort associations_;
  SearchEngines engines_;
  Metric metric_;
  Score recall_threshold_;
  bool tags_places_;
  bool evicts_;
  Means cs_means_;
  Means us_means_;
  std::uint64_t look_ups_ = 0;
  std::uint64_t neurons_written_ = 0;
  std::uint64_t associations_written_ = 0;
  std::uint64_t associations_compared_ = 0;
  std::uint64_t associations_fetched_ = 0;
  std::uint64_t freed_ = 0;
  std::uint64_t places_written_ = 0;
  std::uint64_t places_read_ = 0;
};

}  // namespace tapline
