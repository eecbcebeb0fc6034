#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "modules/frames/frame_store.hpp"
#include "modules/frames/key_chains.hpp"
#include "modules/frames/search_kernels.hpp"
#include "modules/frames/sums.hpp"

namespace tapline {

class SearchTable;

/// A stored frame, as the kernels want it.
struct Row {
  const std::uint8_t* pixels = nullptr;
  Sums sums;
};

/// The kernel that gives the overlap for `fit_from`.
inline auto overlap_kernel(Metric metric) {
  return metric == Metric::manhattan ? kernels::sum_minima : kernels::multiply;
}

struct FrameStore::Contents {
  explicit Contents(std::size_t count);

  Row row(FrameId frame) const { return rows[index_of(frame)]; }
  /// Copies a new frame to where it will stay.
  Row keep(Pixels frame);

  std::size_t pixels;
  bool all_binary = true;
  std::vector<Row> rows;
  KeyChains<std::uint32_t> hashes;
  /// Tables that a FrameIndex may join, oldest first.
  std::vector<std::weak_ptr<SearchTable>> tables;

 private:
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would touch every page before it is needed.
  using Chunk = std::uint8_t[];

  std::vector<std::uint8_t> ones_;
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::span<std::uint8_t> unused_;
};

}  // namespace tapline
