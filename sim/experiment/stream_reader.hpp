#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "sim/experiment/experiment.hpp"
#include "sim/experiment/stream.hpp"
#include "sim/patterns/sound_stream.hpp"

namespace tapline {

/// Makes a stream's frames one by one, in the form that the design takes. Each call throws InputError.
class StreamReader {
 public:
  /// Each example comes `copies` times. The stream and the experiment must outlive it.
  StreamReader(const Stream& stream, const Experiment& experiment, std::uint64_t copies);

  /// The number of the first frame. A stream of one part counts from the start of its recording.
  std::uint64_t first() const { return first_; }
  std::uint64_t size() const { return size_; }
  const std::vector<Event>& events() const { return events_; }
  /// Call it `size` times. The frame is temporary.
  FrameId next();

 private:
  /// Gives pixels, or hops of sound, which are valid until its next call.
  struct Piece {
    std::uint64_t frames_left = 0;
    std::function<Pixels()> next;
  };

  void append(Piece piece, const std::vector<Event>& events, std::uint64_t own_first);

  FrameStore& store_;
  std::deque<Piece> pieces_;
  std::optional<HopBands> bands_;
  std::vector<Event> events_;
  std::uint64_t first_ = 0;
  std::uint64_t size_ = 0;
};

/// The copies of each cut example that a design wants to learn: the parameter `copies` of a module, or
/// else 1.
std::uint64_t example_copies(const Netlist& netlist);

}  // namespace tapline
