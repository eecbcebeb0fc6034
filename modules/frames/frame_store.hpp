#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "modules/core/frame.hpp"
#include "modules/core/units.hpp"
#include "modules/frames/similarity.hpp"

namespace tapline {

/// The host's one copy of each distinct frame of one size. A frame is *permanent*, or else *temporary*: then
/// `FrameStores` frees it once no `FrameHolder` lists it, and gives its handle to another frame.
class FrameStore {
 public:
  explicit FrameStore(std::size_t pixels);
  FrameStore(const FrameStore&) = delete;
  FrameStore& operator=(const FrameStore&) = delete;
  ~FrameStore();

  /// Finds or stores a frame, and makes it permanent.
  FrameId intern(Pixels frame);
  /// The same, but a new frame is temporary.
  FrameId intern_temporary(Pixels frame);
  /// Makes a frame permanent. `no_frame` is allowed.
  void keep(FrameId frame);
  /// How often this handle has been freed. A cache that does not list its keys must compare this too.
  std::uint32_t generation(FrameId frame) const;

  /// Valid for as long as the frame is.
  Pixels operator[](FrameId frame) const;
  Fit fit(Metric metric, FrameId a, FrameId b) const;
  Score score(Metric metric, FrameId a, FrameId b) const { return fit(metric, a, b).score; }

  std::size_t pixels() const;
  /// The most frames that it has held at once. Every handle is below this.
  std::size_t size() const;
  /// Whether every pixel so far is 0 or 255.
  bool all_binary() const;

  /// The rows, and the searches that FrameIndexes share.
  struct Contents;
  Contents& contents() { return *contents_; }

 private:
  std::unique_ptr<Contents> contents_;
};

/// Makes a holder of a function that lists frames.
template <typename List>
class FrameLister final : public FrameHolder {
 public:
  explicit FrameLister(List list) : list_(std::move(list)) {}

  void list_frames(HeldFrames& held) const override { list_(held); }

 private:
  List list_;
};

/// A simulation's stores, one for each size of frame.
class FrameStores {
 public:
  /// For tests, the environment variable TAPLINE_FREE_FRAMES may be `never`, or `always`: at every chance,
  /// overwriting the pixels. Results are the same either way.
  FrameStores();

  FrameStore& of_size(std::size_t pixels) { return stores_.try_emplace(pixels, pixels).first->second; }
  const std::map<std::size_t, FrameStore>& all() const { return stores_; }

  /// Says how many steps may follow, so that no search prepares a shortcut which those could not repay.
  void expect_at_most(Steps steps);

  std::size_t temporary_bytes();
  /// Whether enough temporary frames have been made to pay for `free_unheld`.
  bool worth_freeing();
  /// Frees the temporary frames that no holder lists.
  void free_unheld(std::span<const FrameHolder* const> holders);

  /// Each system calls this, and keeps the token. Frames from before become permanent. Nothing is freed while
  /// there are two tokens, since neither system can list the frames of the other.
  std::shared_ptr<const void> attach_system();

 private:
  enum class Freeing : std::uint8_t { when_worthwhile, always, never };

  std::map<std::size_t, FrameStore> stores_;
  Freeing freeing_ = Freeing::when_worthwhile;
  std::size_t free_at_bytes_;
  std::shared_ptr<const void> token_ = std::make_shared<int>();
};

}  // namespace tapline
