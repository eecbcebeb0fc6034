#include "modules/frames/frame_store.hpp"

#include <xxhash.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

namespace tapline {

struct FrameStore::Contents {
  std::size_t pixels = 0;
  bool all_binary = true;
  std::deque<std::vector<std::uint8_t>> frames;
  std::unordered_multimap<std::uint64_t, FrameId> by_hash;
};

FrameStore::FrameStore(std::size_t pixels) : contents_(std::make_unique<Contents>(pixels)) {}
FrameStore::~FrameStore() = default;

FrameId FrameStore::intern(Pixels frame) {
  const std::uint64_t hash = XXH3_64bits(frame.data(), frame.size());
  for (auto [at, end] = contents_->by_hash.equal_range(hash); at != end; ++at)
    if (std::ranges::equal((*this)[at->second], frame)) return at->second;
  const FrameId id{static_cast<std::uint32_t>(size())};
  contents_->frames.emplace_back(frame.begin(), frame.end());
  contents_->by_hash.emplace(hash, id);
  contents_->all_binary &= std::ranges::all_of(frame, [](int pixel) { return pixel == 0 || pixel == 255; });
  return id;
}

Pixels FrameStore::operator[](FrameId frame) const { return contents_->frames[index_of(frame)]; }
Score FrameStore::score(Metric metric, FrameId a, FrameId b) const {
  return a == b ? Score::identical : score_of(metric, (*this)[a], (*this)[b]);
}
std::size_t FrameStore::pixels() const { return contents_->pixels; }
std::size_t FrameStore::size() const { return contents_->frames.size(); }
bool FrameStore::all_binary() const { return contents_->all_binary; }

}  // namespace tapline
