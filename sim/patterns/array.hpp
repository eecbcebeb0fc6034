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

/// The type, shape and order of the numbers in a data file. The first axis counts frames.
struct ArrayLayout {
  NumberType type;
  std::vector<std::uint64_t> axes;
  bool first_axis_fastest = false;      ///< Fortran's order.
  std::vector<std::string> headings{};  ///< Of the second axis, if the array is a table with named columns.
};

/// Numbers that a reader has decoded into memory.
struct DecodedArray {
  ArrayLayout layout;
  std::string bytes;
};

/// Reads the header of an NPY or IDX file, and leaves `stream` at the numbers. With `allow_text`, the type
/// may also be NumPy's `U` or `S`. Throws InputError.
ArrayLayout read_array_header(ByteStream& stream, const Location& where, bool allow_text = false);

/// The shape of each frame of an array with these axes. Throws an InputError if it does not fit `size`.
Shape frame_shape(std::span<const std::uint64_t> axes, std::optional<Shape> size, const Location& where);
/// Passes all of an array's numbers to `use` in pieces, in row-major order. Throws InputError.
void read_numbers(const ArrayLayout& layout, const ByteStream& numbers, const Location& where,
                  const std::function<void(const std::vector<double>&)>& use);

/// Scales that are known without looking at a file's numbers.
struct ScaleOptions {
  std::optional<Node> stated;    ///< The config's `scale`.
  Encoding kept;                 ///< By a saved memory.
  std::optional<Scale> implied;  ///< By the file's format.
};

struct FrameOptions {
  std::optional<Shape> size;
  bool are_pictures = false;  ///< Even if they have only one row.
  ScaleOptions scales;
  /// Describes where the nth number is, for a message. If empty, its frame and pixel are named.
  std::function<std::string(std::uint64_t)> place_of;
};

struct ArrayFrames {
  Shape shape;
  Sequence frames;
  Scales scales;
  std::vector<std::string> warnings;
};

/// Scales the numbers to pixels and interns each frame. Throws InputError.
ArrayFrames intern_array(const ArrayLayout& layout, const ByteStream& numbers, const FrameOptions& options,
                         FrameStores& stores, const Location& where);

}  // namespace tapline
