#include "sim/analysis/corpus.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <unordered_map>

namespace tapline {
namespace {

/// The CS and US of each position, as a text of two characters per position.
std::u32string pairs_of(const StoredSequence& sequence) {
  std::u32string pairs;
  pairs.reserve(2 * sequence.cs.size() + 1);
  for (std::size_t position = 0; position < sequence.cs.size(); ++position) {
    pairs += static_cast<char32_t>(sequence.cs[position]);
    pairs += static_cast<char32_t>(sequence.us_at(position));
  }
  return pairs;
}

std::size_t shortest_period(std::u32string_view pairs) {
  std::size_t period = 2;
  while (pairs.size() % period != 0 || !pairs.starts_with(pairs.substr(period))) period += 2;
  return period;
}

/// The start of the rotation that sorts first. When two starts differ after k equal frames, the greater one
/// and the k starts after it are ruled out.
std::size_t least_rotation(std::u32string_view pairs) {
  std::size_t best = 0;
  for (std::size_t rival = 2, equal = 0; rival < pairs.size() && equal < pairs.size();) {
    const char32_t ours = pairs[(best + equal) % pairs.size()];
    const char32_t theirs = pairs[(rival + equal) % pairs.size()];
    if (ours == theirs) {
      ++equal;
      continue;
    }
    const std::size_t passed = equal / 2 * 2 + 2;
    if (ours < theirs) {
      rival += passed;
    } else {
      best = std::max(best + passed, rival);
      rival = best + 2;
    }
    equal = 0;
  }
  return best;
}

/// Sequences that teach the same have the same `key`.
struct NormalForm {
  std::u32string key;
  std::uint32_t frames = 0;
  std::uint32_t turn = 0;  ///< The position of the sequence at which the form starts.
};

NormalForm normal_form(const StoredSequence& sequence) {
  std::u32string pairs = pairs_of(sequence);
  std::size_t turn = 0;
  if (sequence.ending == Ending::cyclic) {
    pairs.resize(shortest_period(pairs));
    turn = least_rotation(pairs);
    std::ranges::rotate(pairs, pairs.begin() + static_cast<std::ptrdiff_t>(turn));
  }
  const auto frames = static_cast<std::uint32_t>(pairs.size() / 2);
  pairs += static_cast<char32_t>(sequence.ending);
  pairs += static_cast<char32_t>(sequence.label);
  return {std::move(pairs), frames, static_cast<std::uint32_t>(turn / 2)};
}

}  // namespace

SpotLists::SpotLists(std::span<const Spot> spots, std::span<const Symbol> symbols, std::size_t count)
    : spots_(spots.size()), starts_(count + 3) {
  for (const Spot spot : spots) ++starts_[symbols[spot.index] + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const Spot spot : spots) spots_[starts_[symbols[spot.index] + 1]++] = spot;
}

/// Numbers frames in order of arrival, and counts them.
class Corpus::Numbering {
 public:
  Symbol count(FrameId frame) {
    const std::size_t key = frame == no_frame ? 0 : index_of(frame) + 1;
    if (key >= numbers_.size()) numbers_.resize(key + 1);
    if (numbers_[key] == no_symbol) {
      seen.push_back({frame, 0, static_cast<Symbol>(seen.size() + 1)});
      numbers_[key] = seen.back().symbol;
    }
    ++seen[numbers_[key] - 1].count;
    return numbers_[key];
  }

  struct Seen {
    FrameId frame;
    std::uint32_t count;
    Symbol symbol;
  };
  std::vector<Seen> seen;

 private:
  std::vector<Symbol> numbers_;
};

Corpus::Corpus(std::span<const StoredSequence* const> sequences) {
  Numbering symbols;
  Numbering successors;
  struct Known {
    std::size_t strand;
    std::uint32_t turn;
  };
  std::unordered_map<std::u32string, Known> known;
  for (const StoredSequence* sequence : sequences) {
    auto [key, frames, turn] = normal_form(*sequence);
    const auto [found, is_new] = known.try_emplace(std::move(key), Known{strands_.size(), turn});
    const bool cyclic = sequence->ending == Ending::cyclic;
    if (is_new) {
      const Strand strand{static_cast<std::uint32_t>(size()), frames + (cyclic ? 0 : 1), cyclic,
                          starts_.size()};
      add_strand(*sequence, strand, symbols, successors);
    }
    starts_.push_back({found->second.strand, (found->second.turn + frames - turn) % frames});
  }
  symbol_count_ = symbols.seen.size();
  rank_successors(successors);
  list_spots();
}

void Corpus::add_strand(const StoredSequence& sequence, Strand strand, Numbering& symbols,
                        Numbering& successors) {
  for (std::size_t offset = 0; offset < strand.spots; ++offset) {
    const bool has_frame = offset < sequence.cs.size();
    const bool is_step = strand.cyclic || (offset > 0 && (has_frame || sequence.ending == Ending::marker));
    symbols_.push_back(has_frame ? symbols.count(sequence.cs[offset]) : no_symbol);
    successors_.push_back(is_step ? successors.count(sequence.us_at(offset)) : no_symbol);
  }
  strand_numbers_.resize(size(), static_cast<std::uint32_t>(strands_.size()));
  strands_.push_back(strand);
}

void Corpus::rank_successors(const Numbering& successors) {
  std::vector<Numbering::Seen> ranked = successors.seen;
  std::ranges::sort(ranked, [](const auto& a, const auto& b) {
    return a.count == b.count ? a.symbol < b.symbol : a.count > b.count;
  });
  std::vector<Symbol> ranks(ranked.size() + 1);
  successor_frames_.push_back(no_frame);
  for (const Numbering::Seen& successor : ranked) {
    ranks[successor.symbol] = static_cast<Symbol>(successor_frames_.size());
    successor_frames_.push_back(successor.frame);
  }
  for (Symbol& successor : successors_) successor = ranks[successor];
}

void Corpus::list_spots() {
  steps_.reserve(size());
  for (const Strand& strand : strands_) {
    for (std::uint32_t offset = 0; offset < strand.spots; ++offset)
      steps_.push_back({strand.first + offset, offset});
  }
  by_symbol_ = {steps_, symbols_, symbol_count()};
  std::erase_if(steps_, [this](Spot spot) { return successors_[spot.index] == no_symbol; });
  by_successor_ = {steps_, successors_, successor_count()};
}

std::uint64_t Corpus::steps_with_context(Distance length) const {
  return std::ranges::count_if(steps_, [&](Spot step) { return context_length(step) >= length; });
}

bool Corpus::is_last_step(Spot step) const {
  const Strand& strand = strand_of(step);
  return !strand.cyclic && (step.offset + 1 == strand.spots || successors_[step.index + 1] == no_symbol);
}

}  // namespace tapline
