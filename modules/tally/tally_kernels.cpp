#include "modules/tally/tally_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "modules/tally/tally_kernels.cpp"
#include <hwy/foreach_target.h>
// The order matters.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapline::tally::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<std::int16_t, samples_overread>;
using Samples = hn::Vec<Tag>;

using Scores = std::array<Samples, group_neurons>;

/// Each neuron's score in one vector of frames.
HWY_INLINE Scores score_vector(const GroupPlan& group, const std::int16_t* first) {
  const Tag tag;
  std::array<Samples, GroupPlan::nothing + 1> values;
  values[GroupPlan::nothing] = Zero(tag);
#pragma GCC unroll 9
  for (std::size_t input = 0; input < group_inputs; ++input) {
    const std::int16_t* samples = first + group.offsets[input];
    const Samples reference = group.is_change[input] ? LoadU(tag, samples - 1) : Set(tag, middle_level);
    values[input] = Sub(LoadU(tag, samples), reference);
    values[GroupPlan::negated + input] = Neg(values[input]);
  }

  Scores scores;
#pragma GCC unroll 8
  for (Samples& score : scores) score = Zero(tag);
  for (std::size_t term = 0; term < group.most_terms; ++term) {
#pragma GCC unroll 8
    for (std::size_t neuron = 0; neuron < group_neurons; ++neuron)
      scores[neuron] = Add(scores[neuron], values[group.terms[term][neuron]]);
  }
  return scores;
}

template <typename Vector>
HWY_INLINE Vector highest(const std::array<Vector, group_neurons>& scores) {
  Vector best = scores[0];
#pragma GCC unroll 8
  for (const Vector& score : scores) best = Max(best, score);
  return best;
}

/// Counts up to one vector of frames.
HWY_INLINE void count_vector(const GroupPlan& group, const std::int16_t* first, std::size_t frames,
                             std::uint32_t* HWY_RESTRICT counts) {
  const Tag tag;
  const Scores scores = score_vector(group, first);
  const Samples best = highest(scores);
  const auto present = FirstN(tag, frames);
  auto undecided = present;
#pragma GCC unroll 8
  for (std::size_t neuron = 0; neuron < group_neurons; ++neuron) {
    const auto wins = And(undecided, Eq(scores[neuron], best));
    const auto passes = And(present, Gt(scores[neuron], Set(tag, group.thresholds[neuron])));
    undecided = AndNot(wins, undecided);
    counts[neuron] += static_cast<std::uint32_t>(CountTrue(tag, wins));
    counts[group_neurons + neuron] += static_cast<std::uint32_t>(CountTrue(tag, passes));
  }
}

void count_rows(std::span<const GroupPlan> groups, const std::int16_t* first, std::size_t frames,
                std::uint32_t* counts) {
  const std::size_t lanes = hn::Lanes(Tag());
  for (const GroupPlan& group : groups) {
    for (std::size_t done = 0; done < frames; done += lanes)
      count_vector(group, first + done, HWY_MIN(lanes, frames - done), counts);
    counts += group_rows;
  }
}

template <typename AnyTag, typename Vector>
HWY_INLINE void store_rows(AnyTag tag, const std::array<Vector, group_neurons>& scores,
                           const std::array<Vector, group_neurons>& thresholds, RowSet* rows) {
  const Vector best = highest(scores);
  Vector winner = Zero(tag);
  Vector passed = Zero(tag);
#pragma GCC unroll 8
  for (std::size_t done = 1; done <= group_neurons; ++done) {
    const std::size_t neuron = group_neurons - done;
    const Vector bit = Set(tag, static_cast<std::int16_t>(1U << neuron));
    winner = IfThenElse(Eq(scores[neuron], best), bit, winner);
    passed = Or(passed, IfThenElseZero(Gt(scores[neuron], thresholds[neuron]), bit));
  }
  const hn::RebindToUnsigned<AnyTag> sets;
  StoreU(BitCast(sets, Or(winner, hn::ShiftLeft<group_neurons>(passed))), sets, rows);
}

void mark_rows(const GroupPlan& group, const std::int16_t* first, std::size_t frames, RowSet* rows) {
  const Tag tag;
  Scores thresholds;
  for (std::size_t neuron = 0; neuron < group_neurons; ++neuron)
    thresholds[neuron] = Set(tag, group.thresholds[neuron]);
  for (std::size_t done = 0; done < frames; done += hn::Lanes(tag))
    store_rows(tag, score_vector(group, first + done), thresholds, rows + done);
}

void mark_frame(std::span<const GroupBlock> blocks, const std::int16_t* frame, RowSet* rows) {
  const hn::CappedTag<std::int16_t, GroupBlock::groups> tag;
  for (const GroupBlock& block : blocks) {
    GroupBlock::ByInput<std::int16_t> inputs;
    for (std::size_t input = 0; input < group_inputs; ++input) {
#pragma GCC unroll 16
      for (std::size_t group = 0; group < GroupBlock::groups; ++group) {
        inputs[input][group] = static_cast<std::int16_t>(frame[block.offsets[input][group]] -
                                                         frame[block.references[input][group]]);
      }
    }
    for (std::size_t group = 0; group < GroupBlock::groups; group += hn::Lanes(tag), rows += hn::Lanes(tag)) {
      std::array<hn::Vec<decltype(tag)>, group_neurons> scores;
      std::array<hn::Vec<decltype(tag)>, group_neurons> thresholds;
      for (std::size_t neuron = 0; neuron < group_neurons; ++neuron) {
        auto score = Zero(tag);
#pragma GCC unroll 9
        for (std::size_t input = 0; input < group_inputs; ++input)
          score = Add(score, Mul(LoadU(tag, &inputs[input][group]),
                                 LoadU(tag, &block.weights[neuron][input][group])));
        scores[neuron] = score;
        thresholds[neuron] = LoadU(tag, &block.thresholds[neuron][group]);
      }
      store_rows(tag, scores, thresholds, rows);
    }
  }
}

// The compiler vectorises this by itself, for each instruction set.
std::int64_t weighted_count(std::span<const std::uint32_t> counts, const std::int8_t* votes) {
  std::int64_t sum = 0;
  for (const std::uint32_t count : counts) sum += std::int64_t{static_cast<std::int32_t>(count)} * *votes++;
  return sum;
}

}  // namespace
}  // namespace tapline::tally::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapline::tally {

HWY_EXPORT(count_rows);
HWY_EXPORT(mark_rows);
HWY_EXPORT(mark_frame);
HWY_EXPORT(weighted_count);

void mark_rows(const GroupPlan& group, const std::int16_t* first, std::size_t frames, RowSet* rows) {
  HWY_DYNAMIC_DISPATCH(mark_rows)(group, first, frames, rows);
}

void mark_frame(std::span<const GroupBlock> blocks, const std::int16_t* frame, RowSet* rows) {
  HWY_DYNAMIC_DISPATCH(mark_frame)(blocks, frame, rows);
}

std::int64_t weighted_count(std::span<const std::uint32_t> counts, const std::int8_t* votes) {
  return HWY_DYNAMIC_DISPATCH(weighted_count)(counts, votes);
}

void count_rows(std::span<const GroupPlan> groups, const std::int16_t* first, std::size_t frames,
                std::uint32_t* counts) {
  HWY_DYNAMIC_DISPATCH(count_rows)(groups, first, frames, counts);
}

}  // namespace tapline::tally
#endif
