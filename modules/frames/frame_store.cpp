#include "modules/frames/frame_store.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "modules/frames/search_kernels.hpp"
#include "modules/frames/store_contents.hpp"

namespace tapline {

FrameStore::Contents::Contents(std::size_t count) : pixels(count), ones_(count + kernels::overrun, 1) {}

Row FrameStore::Contents::keep(Pixels frame) {
  if (unused_.size() < pixels) {
    const std::size_t bytes = std::max<std::size_t>(rows.size(), 64) * pixels;
    chunks_.push_back(std::make_unique_for_overwrite<Chunk>(bytes + kernels::overrun));
    unused_ = {chunks_.back().get(), bytes};
  }
  const std::uint8_t* kept = unused_.data();
  std::ranges::copy(frame, unused_.begin());
  unused_ = unused_.subspan(pixels);

  std::array<std::uint64_t, 2> sums{};
  kernels::multiply(kept, std::array<const std::uint8_t*, 2>{ones_.data(), kept}, pixels, sums.data());
  return {kept, {sums[0], sums[1]}};
}

FrameStore::FrameStore(std::size_t pixels) : contents_(std::make_unique<Contents>(pixels)) {}
FrameStore::~FrameStore() = default;

FrameId FrameStore::intern(Pixels frame) {
  if (frame.size() != pixels()) throw std::logic_error("a frame went to the store of another size");
  KeyChains<std::uint32_t>& hashes = contents_->hashes;
  const auto hash = static_cast<std::uint32_t>(XXH3_64bits(frame.data(), frame.size()));
  for (std::uint32_t at = hashes.find(hash); at != no_position; at = hashes.next(at))
    if (std::equal(frame.data(), frame.data() + frame.size(), contents_->rows[at].pixels)) return FrameId{at};

  const Row row = contents_->keep(frame);
  contents_->rows.push_back(row);
  contents_->all_binary = contents_->all_binary && row.sums.binary();
  return FrameId{hashes.append(hash)};
}

Pixels FrameStore::operator[](FrameId frame) const { return {contents_->row(frame).pixels, pixels()}; }

Fit FrameStore::fit(Metric metric, FrameId a, FrameId b) const {
  if (a == b) return {Score::identical};
  const Row x = contents_->row(a);
  const Row y = contents_->row(b);
  std::uint64_t overlap = 0;
  overlap_kernel(metric)(x.pixels, {&y.pixels, 1}, pixels(), &overlap);
  return fit_from(metric, pixels(), x.sums, y.sums, overlap);
}

std::size_t FrameStore::pixels() const { return contents_->pixels; }
std::size_t FrameStore::size() const { return contents_->rows.size(); }
bool FrameStore::all_binary() const { return contents_->all_binary; }

}  // namespace tapline
