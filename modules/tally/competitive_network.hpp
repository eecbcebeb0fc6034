#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "modules/core/kind.hpp"
#include "modules/parts/table.hpp"
#include "modules/tally/fitting.hpp"
#include "modules/tally/row_counter.hpp"
#include "modules/tally/tapped_line.hpp"
#include "modules/tally/vote_window.hpp"

namespace tapline::tally {

/// Groups of neurons that compete on a line's window. Each winner, and each neuron that passes its threshold,
/// recalls a vote for every *column*: a class, or a part of a class's window.
class CompetitiveNetwork final : public Behaviour {
 public:
  explicit CompetitiveNetwork(const Setup& setup);

  /// Takes the line's token, and returns the cycles until its answer is on offer.
  Cycles step(const Token& window) { return latest_cycles_ = respond(window); }

  // For the comparator. These describe the latest step, until its answer has been taken.
  Cycles latest_cycles() const { return latest_cycles_; }
  /// The line's input, or `no_frame`.
  FrameId frame() const { return frame_; }
  /// The byte that the frame brings, if the step is one of `prime`.
  std::uint8_t first_sample() const { return lessons_->store[frame_].front(); }
  /// Adds the votes that it has cast since this was last called, or since a clear.
  void move_votes_to(std::span<std::int64_t> totals);
  /// Adds the latest frame's votes alone, to `VoteTable::stride(columns())` totals.
  void add_latest_votes(std::int32_t* totals);

  // For the comparator, which fits all its networks together.
  /// `number` counts from 0. It makes room for `columns`, with no votes.
  void join(std::size_t number, std::size_t columns);
  NetworkRequest request() const { return {*lessons_, line_->given_delay(), groups_, vote_bits_, seed_}; }
  /// `columns` may be more than were fitted. It also empties the line.
  void install(const FittedNetwork& fitted, std::size_t columns);
  std::size_t columns() const { return columns_; }

  void connect(const Drivers& drivers) override;
  Hardware hardware(const Capacity& upstream) const override;
  Statistics statistics() const override { return {{"neurons", groups_ * group_neurons}}; }
  State save() const override;
  void load(const State& state) override;
  Preload preload(const State& state, const Capacity& upstream) const override;
  void list_frames(HeldFrames& held) const override;

 private:
  Cycles respond(const Token& window);
  void restart(Steps delay);
  /// Brings the host's forms up to date with the tables.
  void decode();

  std::size_t groups_;
  Bits vote_bits_;
  std::uint64_t seed_;
  std::size_t number_ = 0;
  std::size_t columns_ = 1;
  Table neurons_{"neurons", Bits{8}};
  Table votes_;  ///< By group, then column, then row.
  bool is_decoded_ = false;
  std::vector<std::int8_t> column_votes_;  ///< By column, then group, then row.
  std::optional<VoteTable> vote_table_;

  TappedLine* line_ = nullptr;
  std::optional<RowCounter> counter_;
  std::optional<Lessons> lessons_;
  FrameId frame_ = no_frame;
  Cycles latest_cycles_;
  bool is_in_lesson_ = false;
  std::uint64_t windows_searched_ = 0;
};

constexpr Bits vote_wire_bits{12};
/// A network's votes pass on these, before its answer.
std::vector<ChannelWire> vote_wires();

}  // namespace tapline::tally
