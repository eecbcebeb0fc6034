#pragma once

#include <bit>
#include <cstdint>
#include <optional>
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
  std::vector<std::string> warnings;
};

/// Reads the header of an NPY or IDX file, and leaves `stream` at the numbers. Throws InputError.
ArrayLayout read_array_header(ByteStream& stream, const Location& where);

struct FrameOptions {
  std::optional<Shape> size;
  std::optional<Patterns::Scaling> scale;
};

struct ArrayFrames {
  Shape shape;
  Sequence frames;
  std::optional<Patterns::Scaling> scaling;
};

/// Scales the numbers to pixels and interns each frame. Throws InputError.
ArrayFrames intern_array(const ArrayLayout& layout, const ByteStream& numbers, const FrameOptions& options,
                         FrameStores& stores, const Location& where);

}  // namespace tapline
