#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "modules/tally/group.hpp"

/// Vector code for streams. Each result is the same whichever instruction set Highway picks.
namespace tapline::tally {

/// A `RowSet` is looked up four bits at a time, each among the 16 sums of those rows' votes.
constexpr std::size_t rows_per_lookup = 4;
constexpr std::size_t sums_per_lookup = 1U << rows_per_lookup;
constexpr std::size_t sums_per_group = group_rows / rows_per_lookup * sums_per_lookup;
constexpr std::size_t column_multiple = 4;

/// `rows` lies group by group, with `frames` for each. `table` has `sums_per_group` x `columns` for each
/// group, and `totals` has `columns` for each frame.
void add_votes(std::span<const RowSet> rows, std::size_t frames, const std::int16_t* table,
               std::size_t columns, std::int32_t* totals);

/// How a row's share of some frames becomes a feature: (share - mean) x factor, rounded and clipped.
struct RowScales {
  std::array<float, group_rows> means{};
  std::array<float, group_rows> factors{};
};

/// Writes `group_rows` features for each part. Part p has the frames from `bounds[p + 1]` up to `bounds[p]`.
/// The features of an empty part are 0.
void part_features(const RowSet* rows, std::span<const std::size_t> bounds, const RowScales& scales,
                   std::int8_t* features);

/// These take a multiple of `feature_multiple` features.
constexpr std::size_t feature_multiple = 64;
float weighted_features(std::span<const std::int8_t> features, const float* weights);
void add_features(std::span<const std::int8_t> features, float factor, float* weights);

}  // namespace tapline::tally
