#include "sim/cost/ram_layout.hpp"

namespace tapline {
namespace {

/// One way to set up a primitive. Prices are those of Yosys's libraries, where a flip-flop costs 1.
struct RamShape {
  std::uint64_t words = 0;
  std::uint64_t width = 0;
  std::uint64_t byte = 0;  ///< The fewest bits that can be written alone.
  double price = 0;
  std::uint64_t blocks = 0;
  std::uint64_t luts = 0;
  double shared_price = 0;  ///< The part of the price that is paid only for the bits in use.
};

std::vector<RamShape> xc7_shapes() {
  std::vector<RamShape> shapes{{32, 4, 4, 8, 0, 4, 8}, {64, 2, 2, 8, 0, 4, 8}, {128, 1, 1, 8, 0, 4, 8},
                               {32, 2, 2, 7, 0, 4, 7}, {64, 1, 1, 7, 0, 4, 7}, {32, 6, 6, 8, 0, 4, 7},
                               {64, 3, 3, 8, 0, 4, 7}};
  for (const std::uint64_t blocks : {1U, 2U}) {
    std::uint64_t words = 16384 * blocks;
    for (const std::uint64_t width : {1U, 2U, 4U, 9U, 18U, 36U, 72U}) {
      if (width <= 36 * blocks)
        shapes.push_back(
            {words, width, std::min<std::uint64_t>(width, 9), blocks == 1 ? 129.0 : 257.0, blocks});
      words /= 2;
    }
  }
  shapes.push_back({65536, 1, 1, 513, 4});
  return shapes;
}

}  // namespace

RamLayout layout_of(const Ram& ram, Family family) {
  static const std::vector<RamShape> ice40{
      {2048, 2, 1, 64, 1}, {1024, 4, 1, 64, 1}, {512, 8, 1, 64, 1}, {256, 16, 1, 64, 1}};
  static const std::vector<RamShape> xc7 = xc7_shapes();
  const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
  RamLayout best{.banks = ram.words};
  double least = real(ram.words) * real(ram.width.count);
  if (least == 0) return best;
  for (const RamShape& shape : family == Family::ice40 ? ice40 : xc7) {
    const std::uint64_t banks = ceil_div(ram.words, shape.words);
    // Banks lie side by side in a primitive that has room, so long as each field starts a byte.
    const std::uint64_t padded = ram.fields * ceil_div(ram.width.count / ram.fields, shape.byte) * shape.byte;
    const std::uint64_t count = ceil_div(banks * padded, shape.width);
    const std::uint64_t choices = (banks - 1) * ram.width.count + (banks > 1 ? banks * ram.fields : 0);
    const double price = (shape.price - shape.shared_price) * real(count) +
                         shape.shared_price * real(banks * ram.width.count) / real(shape.width) +
                         real(choices) / 2 + 2;
    if (price >= least) continue;
    least = price;
    best = {count * shape.blocks, count * shape.luts, banks};
  }
  return best;
}

}  // namespace tapline
