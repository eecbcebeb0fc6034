#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "modules/core/behaviour.hpp"
#include "modules/frames/frame_store.hpp"

namespace tapline {

/// The number of an output neuron: that of its pixel, or the number of pixels for the end flag.
using Neuron = std::uint32_t;

/// The part of the CS that each output neuron sees: its receptive field, or *window*. Neurons may share a
/// window. A *view* is the frame that a window shows of one CS.
class ReceptiveFields {
 public:
  /// A window is a square of `side` pixels, centred on its neuron as far as the frame allows. The end flag
  /// sees the central one. A side of 0 is the whole frame.
  ReceptiveFields(const PortSetup& cs, Shape us, std::size_t side);

  std::size_t size() const { return windows_.size(); }
  /// Those that see this window, in rising order.
  std::span<const Neuron> neurons(std::size_t window) const { return windows_[window].neurons; }
  /// The result is a frame of `views()`.
  FrameId view(std::size_t window, FrameId cs);
  FrameStore& views() const { return crops_ ? *crops_ : *frames_; }
  /// Null if the window is the whole frame.
  FrameStores* own_stores() const { return own_stores_.get(); }

  /// A saved state can refer only to the simulation's stores. If views have a store of their own, these turn
  /// the state's list of views into pixels, and back.
  void pack(State& state, const std::string& list) const;
  void unpack(State& state, const std::string& list);

 private:
  struct Window {
    std::size_t corner;
    std::vector<Neuron> neurons;
  };

  FrameStore* frames_;
  std::size_t frame_width_;
  Shape shape_;
  // Only for windows smaller than the frame.
  std::unique_ptr<FrameStores> own_stores_;
  FrameStore* crops_ = nullptr;
  std::vector<Window> windows_;
};

}  // namespace tapline
