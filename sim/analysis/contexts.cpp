#include "sim/analysis/contexts.hpp"

#include <divsufsort.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <new>
#include <ranges>
#include <utility>

#include "modules/core/heartbeat.hpp"
#include "modules/core/limits.hpp"

namespace tapline {
namespace {

constexpr std::uint32_t no_spot = 0xffffffffU;

/// The starts of the suffixes of `text`, in sorted order. The library sorts bytes, so each symbol is written
/// with its high byte first, and the suffixes that start inside a symbol are dropped.
std::vector<saidx_t> sorted_suffixes(const std::vector<Symbol>& text, std::size_t largest) {
  const auto width = static_cast<saidx_t>(ceil_div(std::bit_width(largest), 8));
  std::vector<sauchar_t> bytes;
  bytes.reserve(text.size() * width);
  for (const Symbol symbol : text) {
    for (saidx_t byte = width - 1; byte >= 0; --byte)
      bytes.push_back(static_cast<sauchar_t>(symbol >> (8 * byte)));
  }
  std::vector<saidx_t> suffixes(bytes.size());
  if (divsufsort(bytes.data(), suffixes.data(), static_cast<saidx_t>(bytes.size())) != 0)
    throw std::bad_alloc();
  std::erase_if(suffixes, [width](saidx_t start) { return start % width != 0; });
  for (saidx_t& start : suffixes) start /= width;
  return suffixes;
}

/// For each start, the symbols that its suffix shares with the one sorted before it, up to the next
/// `no_symbol`. Dropping the first symbol shortens the match by at most one (Kasai and others, 2001).
std::vector<Distance> shared_with_previous(const std::vector<Symbol>& text,
                                           const std::vector<saidx_t>& suffixes) {
  std::vector<Distance> shared(text.size());
  for (std::size_t rank = 1; rank < suffixes.size(); ++rank) shared[suffixes[rank]] = suffixes[rank - 1];
  Distance length = 0;
  for (std::size_t start = 0; start < text.size(); ++start) {
    const std::size_t previous = shared[start];
    while (text[start + length] != no_symbol && text[start + length] == text[previous + length]) ++length;
    shared[start] = length;
    if (length > 0) --length;
  }
  return shared;
}

struct Neighbour {
  std::uint32_t index;
  Distance match;  ///< With the context before it in the order.
};

/// Sorts the spots by their contexts, read backwards. A cycle's contexts are endless, so the cycle is written
/// out for a limited length. If a match reaches that limit, the length is raised and the sort is repeated.
class ContextSorter {
 public:
  explicit ContextSorter(const Corpus& corpus) : corpus_(corpus) {
    for (const Corpus::Strand& strand : corpus.strands()) {
      unrolled_.push_back(strand.cyclic ? std::min<Distance>(strand.spots, 256) : 0);
    }
  }

  std::vector<Neighbour> sort() {
    std::vector<Neighbour> order;
    do {
      heartbeat();
      order = sort_as_unrolled();
    } while (unroll_where_needed(order));
    return order;
  }

 private:
  std::vector<Neighbour> sort_as_unrolled() const {
    std::vector<Symbol> text;
    std::vector<std::uint32_t> spots;
    for (std::size_t number = 0; number < unrolled_.size(); ++number) {
      const Corpus::Strand& strand = corpus_.strands()[number];
      const Spot last{strand.first + strand.spots - 1, strand.spots - 1};
      for (Distance back = 0; back < last.offset + unrolled_[number]; ++back) {
        text.push_back(corpus_.before(last, back + 1));
        spots.push_back(back <= last.offset ? last.index - back : no_spot);
      }
      text.push_back(no_symbol);
      spots.push_back(no_spot);
      if (text.size() > 4 * limits::script_frames) {
        throw InputError(
            fmt::format("the cyclic sequences match others for so long that comparing them passes "
                        "the limit of {} frames",
                        4 * limits::script_frames));
      }
    }
    const std::vector<saidx_t> suffixes = sorted_suffixes(text, corpus_.symbol_count());
    const std::vector<Distance> shared = shared_with_previous(text, suffixes);
    std::vector<Neighbour> order;
    order.reserve(corpus_.size());
    Distance match = 0;
    for (const saidx_t start : suffixes) {
      match = std::min(match, shared[start]);
      if (spots[start] != no_spot) order.push_back({spots[start], std::exchange(match, endless)});
    }
    return order;
  }

  /// A context that was cut short sorts just before its longer matches, so checking the next one is enough.
  bool unroll_where_needed(std::vector<Neighbour>& order) {
    const std::vector<Distance> before = unrolled_;
    for (std::size_t rank = 1; rank < order.size(); ++rank) {
      Distance& match = order[rank].match;
      if (match == 0) continue;
      const std::uint32_t index = order[rank - 1].index;
      const std::size_t number = corpus_.strand_number(index);
      const Corpus::Strand& strand = corpus_.strands()[number];
      if (!strand.cyclic || match < index - strand.first + before[number]) continue;
      // Two cycles that agree for the sum of their periods agree for ever (Fine and Wilf, 1965).
      const Corpus::Strand& other = corpus_.strand_of({order[rank].index});
      if (other.cyclic && match >= strand.spots + other.spots) {
        match = endless;
      } else {
        unrolled_[number] = std::max({4 * before[number], strand.spots, Distance{64}});
      }
    }
    return unrolled_ != before;
  }

  const Corpus& corpus_;
  std::vector<Distance> unrolled_;  ///< For each strand, the frames of context that its first spot is given.
};

/// Matches only shorten with distance in the order, so the nearest step with another successor has the
/// longest.
class RivalScan {
 public:
  RivalScan(const Corpus& corpus, std::vector<Distance>& longest) : corpus_(corpus), longest_(longest) {}

  void visit(std::uint32_t index, Distance match_with_last) {
    with_last_step_ = std::min(with_last_step_, match_with_last);
    const Symbol successor = corpus_.successor(index);
    if (successor == no_symbol) return;
    with_rival_ = successor == last_successor_ ? std::min(with_rival_, with_last_step_) : with_last_step_;
    longest_[index] = std::max(longest_[index], with_rival_);
    last_successor_ = successor;
    with_last_step_ = endless;
  }

 private:
  const Corpus& corpus_;
  std::vector<Distance>& longest_;
  Symbol last_successor_ = no_symbol;
  Distance with_last_step_ = 0;
  Distance with_rival_ = 0;
};

}  // namespace

ContextMatches match_contexts(const Corpus& corpus) {
  const std::vector<Neighbour> order = ContextSorter(corpus).sort();
  ContextMatches matches{std::vector<Distance>(corpus.size()), std::vector<Distance>(corpus.size())};
  RivalScan forwards(corpus, matches.with_rival);
  for (const auto& [index, match] : order) forwards.visit(index, match);

  RivalScan backwards(corpus, matches.with_rival);
  Distance with_next = 0;
  for (const auto& [index, match] : std::views::reverse(order)) {
    backwards.visit(index, with_next);
    matches.with_any[index] = std::max(match, with_next);
    with_next = match;
  }
  return matches;
}

}  // namespace tapline
