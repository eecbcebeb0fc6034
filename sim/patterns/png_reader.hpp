#pragma once

#include <string_view>
#include <utility>

#include "sim/patterns/array.hpp"

namespace tapline {

/// Pictures of one size, as grey values of 8 bits, or of 16 if any picture has that many.
class PictureStack {
 public:
  /// `count` pictures will be added. `others` of the same size count towards the limit too.
  explicit PictureStack(std::size_t count, std::size_t others = 0) : count_(count), others_(others) {}

  /// Throws InputError.
  void add(std::string_view png, const Location& where);

  /// Leaves the stack empty.
  DecodedArray take() { return std::move(array_); }
  /// The whole 16-bit range, if the pictures are 8-bit ones that were saved with 16.
  std::optional<Scale> scale() const;

 private:
  void check_shape(Shape shape, const Location& where);
  void append(const std::vector<std::uint16_t>& greys, std::size_t bytes);

  std::size_t count_;
  std::size_t others_;
  DecodedArray array_;
  bool eight_bits_suffice_ = true;
};

}  // namespace tapline
