#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "modules/core/frame.hpp"

namespace tapline {

/// Names and their frames, in order of arrival. Both directions take constant time.
class NameTable {
 public:
  using Entry = std::pair<std::string, FrameId>;

  NameTable() = default;
  /// No copies: the look-up tables point into the entries.
  NameTable(NameTable&&) = default;  // NOLINT(performance-noexcept-move-constructor): a deque's may throw
  NameTable& operator=(NameTable&&) = default;

  /// `no_frame` if the name is unknown.
  FrameId find(std::string_view name) const;
  /// The name must be new.
  void add(std::string_view name, FrameId frame);
  /// Fills an empty table with frames that are named by number, from 0. These take no room for their names.
  void add_numbered(Sequence frames);
  bool is_named(FrameId frame) const;
  std::optional<std::string> first_name(FrameId frame) const;

  std::size_t size() const { return numbered_.size() + entries_.size(); }
  Entry operator[](std::size_t position) const;
  /// Each named frame once.
  const std::vector<FrameId>& distinct() const { return distinct_; }

 private:
  void note_position(FrameId frame, std::size_t position);

  Sequence numbered_;
  std::deque<Entry> entries_;       ///< These follow the numbered frames.
  std::vector<FrameId> by_number_;  ///< Large sets have numbers for names, which need no hashing.
  std::unordered_map<std::string_view, FrameId> by_text_;
  std::vector<std::uint32_t> first_positions_;  ///< By frame: that of its first name, plus 1.
  std::vector<FrameId> distinct_;
};

/// The number that a name spells, if it is written as `std::to_string` would write it.
std::optional<std::uint64_t> number_in(std::string_view name);

}  // namespace tapline
