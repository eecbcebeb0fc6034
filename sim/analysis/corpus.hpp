#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/experiment/script.hpp"

namespace tapline {

/// A frame's number, from 1. CS frames and successors are numbered separately, and the commonest successor
/// is 1.
using Symbol = std::uint32_t;
constexpr Symbol no_symbol = 0;

/// A delay or the length of a context, in frames. The context of a cyclic sequence is `endless`.
using Distance = std::uint32_t;
constexpr Distance endless = 0xffffffffU;

using Delays = std::vector<Distance>;  ///< In rising order, each once.

/// A position in a corpus. Its *context* is the frames before it, and its *successor* is the US that was
/// learned to follow them.
struct Spot {
  std::uint32_t index = 0;
  std::uint32_t offset = 0;  ///< From the start of its strand.
};

/// Spots in rising order, for each symbol.
class SpotLists {
 public:
  SpotLists() = default;
  SpotLists(std::span<const Spot> spots, std::span<const Symbol> symbols, std::size_t count);
  std::span<const Spot> operator[](Symbol symbol) const {
    return std::span{spots_}.subspan(starts_[symbol], starts_[symbol + 1] - starts_[symbol]);
  }

 private:
  std::vector<Spot> spots_;
  std::vector<std::uint32_t> starts_;
};

/// The distinct sequences, end to end. Each is a *strand*. A repeat of a sequence or a rotation of a cycle
/// teaches nothing new, so it shares the strand of the original.
class Corpus {
 public:
  /// A cyclic strand has a spot for each frame of its shortest period. Any other has a spot for each frame,
  /// and one after the last.
  struct Strand {
    std::uint32_t first = 0;
    std::uint32_t spots = 0;
    bool cyclic = false;
    std::size_t sequence = 0;  ///< The first that has this strand.
  };
  /// Where a sequence starts.
  struct Start {
    std::size_t strand = 0;
    std::uint32_t offset = 0;
  };

  explicit Corpus(std::span<const StoredSequence* const> sequences);

  const std::vector<Strand>& strands() const { return strands_; }
  std::size_t strand_number(std::size_t index) const { return strand_numbers_[index]; }
  const Strand& strand_of(Spot spot) const { return strands_[strand_number(spot.index)]; }
  const std::vector<Start>& starts() const { return starts_; }
  std::size_t size() const { return symbols_.size(); }
  std::size_t symbol_count() const { return symbol_count_; }
  std::size_t successor_count() const { return successor_frames_.size() - 1; }

  /// The spots that have a successor, in order.
  std::span<const Spot> steps() const { return steps_; }
  std::span<const Spot> spots_with_symbol(Symbol symbol) const { return by_symbol_[symbol]; }
  std::span<const Spot> steps_with_successor(Symbol successor) const { return by_successor_[successor]; }
  Symbol successor(std::size_t index) const { return successors_[index]; }
  /// `no_frame` is the end marker.
  FrameId frame_of_successor(Symbol successor) const { return successor_frames_[successor]; }

  Distance context_length(Spot spot) const { return strand_of(spot).cyclic ? endless : spot.offset; }
  /// The number of steps whose context has at least `length` frames.
  std::uint64_t steps_with_context(Distance length) const;
  /// Whether this is the last step of a sequence that ends.
  bool is_last_step(Spot step) const;

  /// The CS this many frames before a spot, or `no_symbol` if its context is shorter.
  Symbol before(Spot spot, Distance distance) const {
    if (distance <= spot.offset) return symbols_[spot.index - distance];
    const Strand& strand = strand_of(spot);
    if (!strand.cyclic) return no_symbol;
    return symbols_[strand.first + strand.spots - 1 - (distance - spot.offset - 1) % strand.spots];
  }
  /// None past the end of a sequence.
  std::optional<Spot> after(Spot spot, Distance distance) const {
    const Strand& strand = strand_of(spot);
    std::uint32_t offset = spot.offset + distance;
    if (offset >= strand.spots) {
      if (!strand.cyclic) return std::nullopt;
      offset %= strand.spots;
    }
    return Spot{strand.first + offset, offset};
  }

 private:
  class Numbering;

  void add_strand(const StoredSequence& sequence, Strand strand, Numbering& symbols, Numbering& successors);
  void rank_successors(const Numbering& successors);
  void list_spots();

  std::vector<Strand> strands_;
  std::vector<Start> starts_;
  std::vector<std::uint32_t> strand_numbers_;
  std::vector<Symbol> symbols_;
  std::vector<Symbol> successors_;
  std::size_t symbol_count_ = 0;
  std::vector<FrameId> successor_frames_;
  std::vector<Spot> steps_;
  SpotLists by_symbol_;
  SpotLists by_successor_;
};

}  // namespace tapline
