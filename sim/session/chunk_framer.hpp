#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/patterns/sound_stream.hpp"
#include "sim/session/converter.hpp"

namespace tapline {

/// Turns the chunks of one stream into frames, which do not depend on where the chunks were cut.
class ChunkFramer {
 public:
  /// Gets no pixels for a gap.
  using Sink = std::function<void(Pixels)>;

  /// `encoding` is that of a design that listens, whose frames have this shape.
  ChunkFramer(Shape shape, const Encoding& encoding);

  /// A chunk has samples of sound, by default at 16 kHz, or else rows, which take no `rate`. Throws an
  /// InputError, before it gives any frame, if the chunk does not suit.
  void add(const ArrayView& chunk, std::optional<int> rate, const Sink& sink,
           std::vector<std::string>& warnings);

  /// The frames given so far.
  std::uint64_t frames() const { return frames_; }

 private:
  void add_rows(ArrayView rows, const Sink& sink, std::vector<std::string>& warnings);
  void add_samples(const ArrayView& samples, int rate, const Sink& sink);

  Shape shape_;
  Converter converter_;
  std::optional<SoundFramer> sound_;
  int rate_ = 0;
  std::size_t channels_ = 0;
  std::uint64_t frames_ = 0;
  Clipping clipping_;
};

}  // namespace tapline
