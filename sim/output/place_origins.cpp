#include "sim/output/place_origins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <variant>

#include "sim/text/printable.hpp"

namespace tapline {
namespace {

std::uint64_t places_in(const StoredSequence& sequence) {
  return sequence.cs.size() + (sequence.ending == Ending::marker ? 1 : 0);
}

}  // namespace

std::string Moment::name() const {
  return sequence->origin.file.empty() ? fmt::format("sequence {}", number)
                                       : printable(sequence->origin.file);
}

std::string Moment::text() const { return fmt::format("{}, frame {}", name(), frame()); }

void Moment::add_to(JsonWriter& json) const {
  json.add_or_null("file", sequence->origin.file);
  json.add("sequence", number);
  json.add("frame", frame());
}

PlaceOrigins::PlaceOrigins(const Experiment& experiment) {
  const auto add = [this](const StoredSequence& sequence, std::uint64_t presentations) {
    const std::uint64_t first = lessons_.empty() ? 0 : lessons_.back().end;
    lessons_.push_back({&sequence, first, first + places_in(sequence) * presentations});
  };
  for (const StoredSequence& sequence : experiment.past.sequences) {
    if (sequence.origin.presentations == 0) return;  // No later place can be traced either.
    add(sequence, sequence.origin.presentations);
  }
  for (const Entry& entry : experiment.workload->script) {
    if (const auto* learn = std::get_if<Learn>(&entry.action)) add(learn->sequence, learn->presentations);
  }
}

std::optional<Moment> PlaceOrigins::of(Place place) const {
  const auto lesson = std::ranges::upper_bound(lessons_, std::uint64_t{place}, {}, &Lesson::end);
  if (place == no_place || lesson == lessons_.end()) return std::nullopt;
  const StoredSequence& sequence = *lesson->sequence;
  const std::uint64_t step = (place - lesson->first) % places_in(sequence);
  const auto number = static_cast<std::size_t>(lesson - lessons_.begin());
  if (step > 0) return Moment{&sequence, number, step - 1};
  return Moment{&sequence, number, sequence.ending == Ending::cyclic ? sequence.cs.size() - 1 : 0};
}

void PlaceOrigins::write(JsonWriter& json, Place place) const {
  const std::optional<Moment> moment = of(place);
  moment ? json.object([&] { moment->add_to(json); }) : json.null();
}

}  // namespace tapline
