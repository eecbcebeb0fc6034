#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "modules/core/state.hpp"
#include "modules/frames/frame_store.hpp"
#include "sim/memory/cbor.hpp"

namespace tapline {

/// The frames of one store that a memory refers to. They are numbered from 1 in order of first use, since the
/// order of handles depends on when frames were freed.
struct UsedFrames {
  Sequence in_order;
  std::vector<std::uint32_t> numbers;  ///< By handle. 0: not used.

  bool contains(FrameId frame) const {
    return index_of(frame) < numbers.size() && numbers[index_of(frame)] > 0;
  }
};

/// By the size of the frames.
using FramesInUse = std::map<std::size_t, UsedFrames>;

/// Writes a memory's frame tables and arrays (docs/memories.md). An array of frames holds places in a table,
/// so the tables come first.
class ArrayWriter {
 public:
  explicit ArrayWriter(CborWriter& out) : out_(out) {}

  void write_table(const FrameStore& store, const UsedFrames& used);
  void write_frames(std::size_t pixels, const Sequence& frames);
  void write(const FrameList& list) { write_frames(list.pixels, list.frames); }
  void write(const Wholes& values);
  void write(const Reals& values);

 private:
  void write_type_and_data(char kind, const Wholes& values);

  CborWriter& out_;
  std::map<std::size_t, std::vector<std::uint32_t>> numbers_;  ///< In the file, by size and handle.
};

/// Reads what an ArrayWriter wrote, and interns the frames.
class ArrayReader {
 public:
  ArrayReader(CborReader& in, FrameStores& stores) : in_(in), stores_(stores) {}

  void read_table();
  Sequence read_frames(std::string_view key, Shape shape);
  std::variant<Wholes, Reals, FrameList> read_array();
  /// A width, a height or a count of pixels.
  std::size_t read_size(std::string_view key);

 private:
  FrameList read_frame_list();
  /// Real numbers are returned as their bit patterns.
  Wholes read_data(std::string_view type);

  CborReader& in_;
  FrameStores& stores_;
  std::map<std::size_t, Sequence> handles_;  ///< By size, and by number in the file.
};

std::string little_endian_bytes(const Wholes& values, std::size_t width);

}  // namespace tapline
