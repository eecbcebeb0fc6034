#pragma once

#include <cstdint>

/// Sizes past which input is refused. docs/limits.md lists them for users.
namespace tapline::limits {

/// 512x512. Computing the exact score of two such frames takes 124 bits.
constexpr std::uint64_t frame_pixels = 262'144;
constexpr std::uint64_t modules = 10'000;
constexpr std::uint64_t delay_steps = 1'000'000;
constexpr std::uint64_t sequence_frames = 10'000'000;
constexpr std::uint64_t script_frames = 40'000'000;  ///< In all its sequences together, before any is held.
constexpr std::uint64_t script_steps = 10'000'000'000;
constexpr std::uint64_t sweep_points = 1'000'000;
constexpr std::uint64_t yaml_bytes = 4U << 20U;
constexpr std::uint64_t yaml_nodes = 500'000;  ///< With aliases expanded.
constexpr std::uint64_t yaml_depth = 64;
/// Of a data file, once decompressed, or of generated frames.
constexpr std::uint64_t data_bytes = 4ULL << 30U;

}  // namespace tapline::limits
