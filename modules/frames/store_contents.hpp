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

/// A stored frame, in the form that the search kernels take.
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
  std::uint32_t generation(FrameId frame) const { return generations_[index_of(frame)]; }
  /// A table may outlive the index that gave it a frame, so the store itself asks each table for its frames.
  void add_table(std::weak_ptr<const FrameHolder> table);

  /// A new frame is temporary. A twin is found only by those who ask for one.
  FrameId find_or_add(Pixels frame, bool twin = false);
  void keep(FrameId frame);
  void keep_all();
  /// Of the frames that may be freed, with their bookkeeping.
  std::size_t temporary_bytes() const { return temporaries_.size() * (pixels + 48); }
  void list_table_frames(HeldFrames& held) const;
  void free_unheld(const HeldFrames& held, bool overwrite);

  std::size_t pixels;
  bool all_binary = true;
  std::vector<Row> rows;
  Steps steps_ahead{UINT32_MAX};  ///< See `FrameStores::expect_at_most`.
  /// Tables that a FrameIndex may join, oldest first.
  std::vector<std::weak_ptr<SearchTable>> tables;

 private:
  enum class Lifetime : std::uint8_t { permanent, temporary, freed };

  void add_chunk();
  FrameId new_handle(std::uint32_t hash);
  std::uint8_t* pixels_to_write(FrameId frame);

  // By handle, like `rows`. A freed handle keeps its hash and its room for pixels until it is reused.
  KeyChains<std::uint32_t> hashes_;
  std::vector<Lifetime> lifetimes_;
  std::vector<std::uint32_t> generations_;

  Sequence temporaries_;  ///< Some may have become permanent since.
  Sequence freed_;
  std::vector<std::weak_ptr<const FrameHolder>> all_tables_;
  std::vector<std::uint8_t> ones_;
  std::vector<std::shared_ptr<void>> chunks_;  ///< The pixels. They never move.
  std::span<std::uint8_t> unused_;
};

}  // namespace tapline
