#include "modules/frames/frame_store.hpp"

#include <sys/mman.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "modules/frames/search_kernels.hpp"
#include "modules/frames/store_contents.hpp"
#include "modules/frames/twin.hpp"

namespace tapline {
namespace {

// Frames are freed once the new ones take as much room as the largest of: this minimum, which fits in a CPU's
// cache; the temporary frames that survived last time; and some bytes for each handle that was listed then.
// The last two keep the time per new frame constant, however much is held.
constexpr std::size_t least_bytes_to_free = 256U << 10U;
constexpr std::size_t bytes_per_listed_handle = 16;

}  // namespace

FrameStore::Contents::Contents(std::size_t count) : pixels(count), ones_(count + kernels::overrun, 1) {}

FrameId FrameStore::Contents::find_or_add(Pixels frame, bool twin) {
  if (frame.size() != pixels) throw std::logic_error("a frame went to the store of another size");
  const auto hash = static_cast<std::uint32_t>(XXH3_64bits(frame.data(), frame.size())) + (twin ? 1 : 0);
  for (std::uint32_t at = hashes_.find(hash); at != no_position; at = hashes_.next(at)) {
    if (lifetimes_[at] != Lifetime::freed &&
        std::equal(frame.data(), frame.data() + frame.size(), rows[at].pixels))
      return FrameId{at};
  }

  const FrameId added = new_handle(hash);
  lifetimes_[index_of(added)] = Lifetime::temporary;
  std::ranges::copy(frame, pixels_to_write(added));
  Row& row = rows[index_of(added)];
  std::array<std::uint64_t, 2> sums{};
  kernels::multiply(row.pixels, std::array<const std::uint8_t*, 2>{ones_.data(), row.pixels}, pixels,
                    sums.data());
  row.sums = {sums[0], sums[1]};
  all_binary = all_binary && row.sums.binary();
  temporaries_.push_back(added);
  return added;
}

void FrameStore::Contents::add_chunk() {
  const std::size_t bytes = std::max<std::size_t>(rows.size(), 64) * pixels;
  // Huge pages save most of the page faults of loading a large file.
  constexpr std::size_t huge_page = 2U << 20U;
  const std::align_val_t alignment{bytes >= huge_page ? huge_page : alignof(std::max_align_t)};
  void* start = ::operator new(bytes + kernels::overrun, alignment);
  std::shared_ptr<void> chunk(start, [alignment](void* room) { ::operator delete(room, alignment); });
#ifdef MADV_HUGEPAGE
  if (bytes >= huge_page) madvise(start, bytes, MADV_HUGEPAGE);  // Only advice, so it may fail.
#endif
  chunks_.push_back(std::move(chunk));
  unused_ = {static_cast<std::uint8_t*>(start), bytes};
}

FrameId FrameStore::Contents::new_handle(std::uint32_t hash) {
  if (!freed_.empty()) {
    const FrameId reused = freed_.back();
    freed_.pop_back();
    hashes_.replace(static_cast<std::uint32_t>(reused), hash);
    return reused;
  }
  if (unused_.size() < pixels) add_chunk();
  rows.push_back({unused_.data(), {}});
  unused_ = unused_.subspan(pixels);
  lifetimes_.emplace_back();
  generations_.emplace_back();
  return FrameId{hashes_.append(hash)};
}

std::uint8_t* FrameStore::Contents::pixels_to_write(FrameId frame) {
  return const_cast<std::uint8_t*>(row(frame).pixels);  // NOLINT(*-const-cast): it points into `chunks_`
}

void FrameStore::Contents::keep(FrameId frame) {
  lifetimes_[index_of(frame)] = Lifetime::permanent;
  // This covers `intern`. Any other frame leaves the list at the next freeing.
  if (!temporaries_.empty() && temporaries_.back() == frame) temporaries_.pop_back();
}

void FrameStore::Contents::keep_all() {
  for (const FrameId frame : std::exchange(temporaries_, {})) keep(frame);
}

void FrameStore::Contents::add_table(std::weak_ptr<const FrameHolder> table) {
  // Pruning only before the list grows, and leaving it half empty, takes constant time per table.
  if (all_tables_.size() == all_tables_.capacity()) {
    std::erase_if(all_tables_, [](const auto& old) { return old.expired(); });
    all_tables_.reserve(2 * all_tables_.size());
  }
  all_tables_.push_back(std::move(table));
}

void FrameStore::Contents::list_table_frames(HeldFrames& held) const {
  for (const auto& entry : all_tables_) {
    if (const auto table = entry.lock()) table->list_frames(held);
  }
}

void FrameStore::Contents::free_unheld(const HeldFrames& held, bool overwrite) {
  std::erase_if(temporaries_, [&](FrameId frame) {
    Lifetime& lifetime = lifetimes_[index_of(frame)];
    if (lifetime == Lifetime::permanent) return true;
    if (held.contains(frame)) return false;
    lifetime = Lifetime::freed;
    ++generations_[index_of(frame)];
    freed_.push_back(frame);
    if (overwrite) std::fill_n(pixels_to_write(frame), pixels, 0xa5);
    return true;
  });
}

FrameStore::FrameStore(std::size_t pixels) : contents_(std::make_unique<Contents>(pixels)) {}
FrameStore::~FrameStore() = default;

FrameId FrameStore::intern(Pixels frame) {
  const FrameId stored = contents_->find_or_add(frame);
  contents_->keep(stored);
  return stored;
}

FrameId FrameStore::intern_temporary(Pixels frame) { return contents_->find_or_add(frame); }

FrameId twin_of(FrameId frame, FrameStore& store) { return store.contents().find_or_add(store[frame], true); }

void FrameStore::keep(FrameId frame) {
  if (frame != no_frame) contents_->keep(frame);
}

std::uint32_t FrameStore::generation(FrameId frame) const { return contents_->generation(frame); }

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

FrameStores::FrameStores() : free_at_bytes_(least_bytes_to_free) {
  const char* setting = std::getenv("TAPLINE_FREE_FRAMES");
  const std::string_view when = setting == nullptr ? "" : setting;
  if (when == "always") freeing_ = Freeing::always;
  if (when == "never") freeing_ = Freeing::never;
}

void FrameStores::expect_at_most(Steps steps) {
  for (auto& [pixels, store] : stores_) store.contents().steps_ahead = steps;
}

std::size_t FrameStores::temporary_bytes() {
  std::size_t bytes = 0;
  for (auto& [pixels, store] : stores_) bytes += store.contents().temporary_bytes();
  return bytes;
}

bool FrameStores::worth_freeing() {
  return freeing_ == Freeing::when_worthwhile ? temporary_bytes() >= free_at_bytes_
                                              : freeing_ == Freeing::always;
}

void FrameStores::free_unheld(std::span<const FrameHolder* const> holders) {
  std::size_t handles = 0;
  for (const auto& [pixels, store] : stores_) handles = std::max(handles, store.size());
  HeldFrames held(handles);
  const long systems = token_.use_count() - 1;
  if (systems > 1) held.add_everything();
  for (const FrameHolder* holder : holders) holder->list_frames(held);
  for (auto& [pixels, store] : stores_) store.contents().list_table_frames(held);

  for (auto& [pixels, store] : stores_) store.contents().free_unheld(held, freeing_ == Freeing::always);
  const std::size_t surviving = temporary_bytes();
  // `handles` pays for clearing a bit for each.
  free_at_bytes_ = surviving + std::max({least_bytes_to_free, surviving,
                                         bytes_per_listed_handle * held.additions() + handles});
}

std::shared_ptr<const void> FrameStores::attach_system() {
  for (auto& [pixels, store] : stores_) store.contents().keep_all();
  return token_;
}

}  // namespace tapline
