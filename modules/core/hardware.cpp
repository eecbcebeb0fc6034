#include "modules/core/hardware.hpp"

#include <string_view>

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
  for (std::uint64_t bit = 0; bit < width.count; ++bit, value >>= 1U) word_.push_back((value & 1U) != 0);
  return *this;
}

void RamImage::end_word() {
  word_.resize(ceil_div(word_.size(), 4) * 4);
  for (std::size_t end = word_.size(); end > 0; end -= 4) {
    unsigned digit = 0;
    for (std::size_t bit = end; bit > end - 4; --bit) digit = 2 * digit + (word_[bit - 1] ? 1 : 0);
    text_ += std::string_view{"0123456789abcdef"}[digit];
  }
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
