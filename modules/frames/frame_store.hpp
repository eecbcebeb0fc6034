#pragma once

#include <cstddef>
#include <map>
#include <memory>

#include "modules/core/frame.hpp"
#include "modules/frames/similarity.hpp"

namespace tapline {

/// The host's one copy of each distinct frame of one size. Handles count from 0, in order of arrival.
class FrameStore {
 public:
  explicit FrameStore(std::size_t pixels);
  FrameStore(const FrameStore&) = delete;
  FrameStore& operator=(const FrameStore&) = delete;
  ~FrameStore();

  FrameId intern(Pixels frame);
  /// Holds for as long as the store does.
  Pixels operator[](FrameId frame) const;
  Fit fit(Metric metric, FrameId a, FrameId b) const;
  Score score(Metric metric, FrameId a, FrameId b) const { return fit(metric, a, b).score; }

  std::size_t pixels() const;
  std::size_t size() const;
  /// Whether every pixel so far is 0 or 255.
  bool all_binary() const;

  /// The rows, and the searches that FrameIndexes share.
  struct Contents;
  Contents& contents() { return *contents_; }

 private:
  std::unique_ptr<Contents> contents_;
};

/// A simulation's stores, one for each size of frame.
class FrameStores {
 public:
  FrameStore& of_size(std::size_t pixels) { return stores_.try_emplace(pixels, pixels).first->second; }
  const std::map<std::size_t, FrameStore>& all() const { return stores_; }

 private:
  std::map<std::size_t, FrameStore> stores_;
};

}  // namespace tapline
