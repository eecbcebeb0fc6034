#include "modules/parts/table.hpp"

#include <algorithm>

namespace tapline {

void Table::assign(std::vector<std::uint8_t> words) {
  words_ = std::move(words);
  for (std::uint8_t& word : words_) word = low_bits(word);
}

bool Table::receive(std::uint8_t byte) {
  const std::size_t position = received_++;
  if (position == 0) is_addressed_ = byte == number_;
  if (position == 0 || !is_addressed_ || position > words_.size()) return false;
  words_[position - 1] = low_bits(byte);
  ++words_written_;
  return true;
}

Hardware Table::hardware(std::uint64_t words_read) const {
  const Bits address = address_bits(words_.size());
  return {.rams = {{name_, words_.size(), width_, words_read * width_, words_written_ * width_}},
          .registers = {{"upload", address + Bits{2}}},
          .lanes = {{"upload", Operation::compare, 1, address + Bits{8}}}};
}

void Table::save(State& state) const { state.arrays[name_] = Wholes(words_.begin(), words_.end()); }

void Table::load(const State& state) {
  const auto& saved = state.get<Wholes>(name_);
  State::require(std::ranges::all_of(saved, [this](std::uint64_t word) { return word == low_bits(word); }));
  words_.resize(saved.size());
  std::ranges::transform(saved, words_.begin(), [this](std::uint64_t word) { return low_bits(word); });
}

void Table::preload(const State& state, Preload& preload) const {
  std::vector<std::uint8_t>& upload = preload.uploads.emplace_back(1, number_);
  RamImage& image = preload.image(name_);
  for (const std::uint64_t word : state.get<Wholes>(name_)) {
    image.append(word, width_).end_word();
    upload.push_back(low_bits(word));
  }
}

void append_bytes(std::vector<std::uint8_t>& bytes, std::uint64_t number, std::size_t count) {
  for (; count > 0; --count, number >>= 8U) bytes.push_back(static_cast<std::uint8_t>(number));
}

std::uint64_t number_in(std::span<const std::uint8_t> bytes) {
  std::uint64_t number = 0;
  for (std::size_t at = bytes.size(); at > 0; --at) number = number << 8U | bytes[at - 1];
  return number;
}

}  // namespace tapline
