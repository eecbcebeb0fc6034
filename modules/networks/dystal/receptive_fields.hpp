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

/// The window of the CS that each output neuron sees. Neurons that see the same window share a *field*.
class ReceptiveFields {
 public:
  /// A window is a square of `side` pixels, centred on its neuron as far as the frame allows. The end flag
  /// sees the central one. A side of 0 is the whole frame.
  ReceptiveFields(const PortSetup& cs, Shape us, std::size_t side);

  std::size_t size() const { return fields_.size(); }
  /// In rising order.
  std::span<const Neuron> neurons(std::size_t field) const { return fields_[field].neurons; }
  /// What the field sees of a CS, as a frame of `windows()`.
  FrameId view(std::size_t field, FrameId cs);
  FrameStore& windows() const { return crops_ ? *crops_ : *frames_; }
  /// Null if the window is the whole frame.
  FrameStores* own_stores() const { return own_stores_.get(); }

  /// A state may hold handles only into the simulation's stores. These turn its list of windows into pixels,
  /// and back, where windows have a store of their own.
  void pack(State& state, const std::string& list) const;
  void unpack(State& state, const std::string& list);

 private:
  struct Field {
    std::size_t corner;
    std::vector<Neuron> neurons;
  };

  FrameStore* frames_;
  std::size_t frame_width_;
  Shape window_;
  // Only for windows smaller than the frame.
  std::unique_ptr<FrameStores> own_stores_;
  FrameStore* crops_ = nullptr;
  std::vector<Field> fields_;
};

}  // namespace tapline
