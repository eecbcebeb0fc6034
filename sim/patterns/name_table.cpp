#include "sim/patterns/name_table.hpp"

#include "modules/core/text.hpp"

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
  if (const auto number = numbered_.empty() ? std::nullopt : number_in(name);
      number && *number < numbered_.size())
    return numbered_[*number];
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
  note_position(frame, size() - 1);
}

void NameTable::add_numbered(Sequence frames) {
  numbered_ = std::move(frames);
  for (std::size_t position = 0; position < numbered_.size(); ++position)
    note_position(numbered_[position], position);
}

void NameTable::note_position(FrameId frame, std::size_t position) {
  if (is_named(frame)) return;
  if (index_of(frame) >= first_positions_.size()) first_positions_.resize(index_of(frame) + 1);
  first_positions_[index_of(frame)] = static_cast<std::uint32_t>(position + 1);
  distinct_.push_back(frame);
}

bool NameTable::is_named(FrameId frame) const {
  return index_of(frame) < first_positions_.size() && first_positions_[index_of(frame)] != 0;
}

std::optional<std::string> NameTable::first_name(FrameId frame) const {
  if (!is_named(frame)) return std::nullopt;
  return (*this)[first_positions_[index_of(frame)] - 1].first;
}

NameTable::Entry NameTable::operator[](std::size_t position) const {
  if (position < numbered_.size()) return {std::to_string(position), numbered_[position]};
  return entries_[position - numbered_.size()];
}

}  // namespace tapline
