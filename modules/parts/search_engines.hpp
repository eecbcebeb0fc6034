#pragma once

#include <optional>
#include <span>

#include "modules/parts/frame_port.hpp"

namespace tapline {

/// The hardware that scores a frame against all the stored ones, set by `engines` and `pipeline`.
class SearchEngines {
 public:
  explicit SearchEngines(const Parameters& parameters);

  /// The time for this many frames, divided among the engines. One frame takes `each`.
  Cycles share(std::uint64_t frames, Cycles each) const { return ceil_div(frames, engines_) * each; }

  Cycles search(std::uint64_t frames, Cycles each) {
    ++searches_;
    compared_ += frames;
    return frames == 0 ? Cycles{} : share(frames, each) + pipeline_ + ranking_;
  }

  /// From asking for a stored frame's first word until it comes.
  Cycles fetch_latency() const;

  /// The frames that the RAMs have room for. Each engine has a RAM, and all are the same size.
  std::uint64_t capacity_for(std::uint64_t frames) const { return rows_for(frames) * engines_; }
  std::uint64_t rows_for(std::uint64_t frames) const { return ceil_div(frames, engines_); }

  /// The scoring circuits, without RAMs. With no `metric`, they only test for equality.
  Hardware scorers(const FramePort& port, std::optional<Metric> metric) const;
  /// The parts of tapline_search.v and its slots, given the frames that were `fetched` from its RAMs and
  /// `written` to them.
  Hardware hardware(const FramePort& port, std::optional<Metric> metric, std::uint64_t slots,
                    std::uint64_t fetched, std::uint64_t written) const;
  /// The logic that tests each engine's Manhattan distance against a threshold.
  Hardware threshold(const FramePort& port, Metric metric, Score least) const;
  /// The logic that reads a frame out of any engine.
  Hardware fetching(const FramePort& port, std::uint64_t slots) const;
  void preload(Preload& preload, const FramePort& port, std::span<const FrameId> frames) const;

  std::uint64_t engines() const { return engines_; }
  Cycles pipeline() const { return pipeline_; }

  std::uint64_t searches() const { return searches_; }
  std::uint64_t compared() const { return compared_; }

 private:
  /// The registers and the tournament that only several engines need.
  Hardware parallel_parts(const FramePort& port, Bits score, std::uint64_t slots) const;

  std::uint64_t engines_;
  Cycles pipeline_;
  Cycles ranking_;  ///< What several engines add to a search.
  std::uint64_t searches_ = 0;
  std::uint64_t compared_ = 0;
};

}  // namespace tapline
