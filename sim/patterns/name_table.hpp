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
  /// Null if the frame has no name.
  const std::string* first_name(FrameId frame) const;

  const std::deque<Entry>& entries() const { return entries_; }
  /// Each named frame once.
  const std::vector<FrameId>& distinct() const { return distinct_; }

 private:
  std::deque<Entry> entries_;
  std::vector<FrameId> by_number_;  ///< Large sets have numbers for names, which need no hashing.
  std::unordered_map<std::string_view, FrameId> by_text_;
  std::vector<const std::string*> first_names_;
  std::vector<FrameId> distinct_;
};

/// The number that a name spells, if it is written as `std::to_string` would write it.
std::optional<std::uint64_t> number_in(std::string_view name);

}  // namespace tapline
