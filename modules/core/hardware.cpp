#include "modules/core/hardware.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace tapline {

Cost Hardware::cost() const {
  Cost cost;
  for (const Ram& ram : rams) {
    cost.stored += ram.copies * (ram.words - ram.spare_words) * ram.width;
    cost.read += ram.read;
    cost.written += ram.written;
  }
  for (const Registers& held : registers) cost.stored += held.stores ? held.bits : Bits{};
  for (const Lanes& row : lanes) {
    if (row.operation == Operation::multiply) cost.multiplies += row.uses;
    if (row.operation == Operation::add || row.operation == Operation::compare) cost.adds += row.uses;
  }
  return cost;
}

Hardware& Hardware::operator+=(const Hardware& other) {
  const auto append = [](auto& list, const auto& more) { list.insert(list.end(), more.begin(), more.end()); };
  append(rams, other.rams);
  append(registers, other.registers);
  append(lanes, other.lanes);
  append(dividers, other.dividers);
  append(parameters, other.parameters);
  append(paths, other.paths);
  return *this;
}

RamImage& RamImage::append(std::uint64_t value, Bits width) {
  for (std::uint64_t left = width.count; left > 0;) {
    const std::uint64_t used = word_bits_ % 8;
    const std::uint64_t bits = std::min(left, 8 - used);
    if (used == 0) word_.push_back(0);
    word_.back() |= static_cast<std::uint8_t>((value & ((1U << bits) - 1)) << used);
    value >>= bits;
    word_bits_ += bits;
    left -= bits;
  }
  return *this;
}

void RamImage::end_word() {
  for (std::uint64_t digit = ceil_div(std::exchange(word_bits_, 0), 4); digit-- > 0;)
    text_ += std::string_view{"0123456789abcdef"}[word_[digit / 2] >> (digit % 2 * 4) & 0xfU];
  text_ += '\n';
  word_.clear();
  ++words_;
}

std::string RamImage::text(const Ram& ram) && {
  if (!word_.empty()) end_word();
  for (; words_ < ram.words; ++words_) text_ += "0\n";
  return std::move(text_);
}

}  // namespace tapline
