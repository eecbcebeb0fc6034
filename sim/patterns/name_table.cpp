#include "sim/patterns/name_table.hpp"

#include "topologies/config/text.hpp"

namespace tapline {
namespace {

std::optional<std::uint64_t> small_number_in(std::string_view name) {
  constexpr std::size_t most_digits = 6;
  return name.size() <= most_digits ? number_in(name) : std::nullopt;
}

}  // namespace

std::optional<std::uint64_t> number_in(std::string_view name) {
  if (name.size() > 1 && name.front() == '0') return std::nullopt;
  return number_from<std::uint64_t>(name);
}

FrameId NameTable::find(std::string_view name) const {
  if (const auto number = small_number_in(name)) {
    return *number < by_number_.size() ? by_number_[*number] : no_frame;
  }
  const auto found = by_text_.find(name);
  return found == by_text_.end() ? no_frame : found->second;
}

void NameTable::add(std::string_view name, FrameId frame) {
  const std::string& kept = entries_.emplace_back(name, frame).first;
  if (const auto number = small_number_in(name)) {
    if (*number >= by_number_.size()) by_number_.resize(*number + 1, no_frame);
    by_number_[*number] = frame;
  } else {
    by_text_.emplace(kept, frame);
  }
  if (first_name(frame) != nullptr) return;
  if (index_of(frame) >= first_names_.size()) first_names_.resize(index_of(frame) + 1);
  first_names_[index_of(frame)] = &kept;
  distinct_.push_back(frame);
}

const std::string* NameTable::first_name(FrameId frame) const {
  return index_of(frame) < first_names_.size() ? first_names_[index_of(frame)] : nullptr;
}

}  // namespace tapline
