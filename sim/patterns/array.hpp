#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/patterns/byte_stream.hpp"
#include "sim/patterns/patterns.hpp"

namespace tapline {

struct NumberType {
  char kind = 'u';  ///< As NumPy has them: `u`, `i` or `f`.
  std::size_t bytes = 1;
  std::endian order = std::endian::native;
};

/// Where the numbers of a data file lie. The first axis counts frames.
struct ArrayLayout {
  NumberType type;
  std::vector<std::uint64_t> axes;
  bool first_axis_fastest = false;  ///< Fortran's order.
};

/// Numbers that a reader has decoded into memory.
struct DecodedArray {
  ArrayLayout layout;
  std::string bytes;
};

/// Reads the header of an NPY or IDX file, and leaves `stream` at the numbers. With `allow_text`, the type
/// may also be NumPy's `U` or `S`. Throws InputError.
ArrayLayout read_array_header(ByteStream& stream, const Location& where, bool allow_text = false);

/// The frames of an array with these axes. Throws an InputError if they do not fit `size`.
Shape frame_shape(std::span<const std::uint64_t> axes, std::optional<Shape> size, const Location& where);
/// Hands all of an array's numbers to `use` in pieces, the last axis fastest. Throws InputError.
void read_numbers(const ArrayLayout& layout, const ByteStream& numbers, const Location& where,
                  const std::function<void(const std::vector<double>&)>& use);

/// The scales that come from outside a file's numbers.
struct ScaleOptions {
  std::optional<Scale> stated;   ///< By the config.
  std::optional<Scale> kept;     ///< By a saved memory.
  std::optional<Scale> implied;  ///< By the file's format.
};

struct FrameOptions {
  std::optional<Shape> size;
  ScaleOptions scales;
  /// The place of the nth number, for a message, where the file has a better one than its frame and pixel.
  std::function<std::string(std::uint64_t)> place_of;
};

struct ArrayFrames {
  Shape shape;
  Sequence frames;
  Scale scale;
  std::uint64_t clipped = 0;
  std::vector<std::string> warnings;
};

/// Scales the numbers to pixels and interns each frame. Throws InputError.
ArrayFrames intern_array(const ArrayLayout& layout, const ByteStream& numbers, const FrameOptions& options,
                         FrameStores& stores, const Location& where);

}  // namespace tapline
