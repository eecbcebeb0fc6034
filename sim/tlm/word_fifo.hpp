#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "modules/core/units.hpp"

namespace tapline {

/// A FIFO whose two ends may each run ahead of SystemC time. Each slot notes the edge from which its word can
/// be read or, if it is empty, from which it can be written.
class WordFifo {
 public:
  WordFifo(std::size_t depth, std::size_t word_bytes)
      : word_bytes_(word_bytes), bytes_(depth * word_bytes), usable_from_(depth) {}

  std::size_t depth() const { return usable_from_.size(); }
  std::size_t size() const { return size_; }
  bool is_empty() const { return size_ == 0; }
  bool is_full() const { return size_ == depth(); }

  /// `position` counts from the oldest word.
  const std::uint8_t* word(std::size_t position) const { return &bytes_[slot(position) * word_bytes_]; }
  Cycles readable_from(std::size_t position = 0) const { return usable_from_[slot(position)]; }
  Cycles writable_from() const { return usable_from_[slot(size_)]; }
  /// The words that can be read on an edge, and the slots that can be written.
  std::size_t words_on(Cycles edge) const { return count_usable(0, size_, edge); }
  std::size_t room_on(Cycles edge) const { return count_usable(size_, depth(), edge); }

  void push(const std::uint8_t* word, Cycles readable_from) {
    const std::size_t tail = slot(size_++);
    std::copy_n(word, word_bytes_, &bytes_[tail * word_bytes_]);
    usable_from_[tail] = readable_from;
  }
  void pop(std::uint8_t* into, Cycles writable_from) {
    std::copy_n(word(0), word_bytes_, into);
    usable_from_[head_] = writable_from;
    head_ = slot(1);
    --size_;
  }
  void clear() {
    size_ = 0;
    std::ranges::fill(usable_from_, Cycles{});
  }

 private:
  std::size_t slot(std::size_t position) const {
    return head_ + position < depth() ? head_ + position : head_ + position - depth();
  }

  /// Among the words, and among the empty slots, edges rise with the position. So it can bisect.
  std::size_t count_usable(std::size_t first, std::size_t end, Cycles edge) const {
    std::size_t low = first;
    while (low < end) {
      const std::size_t middle = (low + end) / 2;
      if (usable_from_[slot(middle)] <= edge) {
        low = middle + 1;
      } else {
        end = middle;
      }
    }
    return low - first;
  }

  std::size_t word_bytes_;
  std::vector<std::uint8_t> bytes_;
  std::vector<Cycles> usable_from_;
  std::size_t head_ = 0;
  std::size_t size_ = 0;
};

}  // namespace tapline
