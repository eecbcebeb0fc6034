#include "sim/patterns/patterns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "modules/core/text.hpp"
#include "modules/frames/frame_index.hpp"
#include "sim/patterns/source.hpp"
#include "sim/text/numbers.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

constexpr double least_similarity_to_name = 0.98;
constexpr double least_similarity_to_be_near = 0.5;

std::unique_ptr<PatternSource> open_source(const Node& source, std::uint64_t seed, FrameStores& stores,
                                           Inputs& inputs, const Encoding& kept, NameTable& names) {
  if (source.is_null() || (source.is_scalar() && lower_case(source.text) == "letters")) {
    return letter_source(stores, names);
  }
  if (!source.is_map())
    source.fail("expected letters, {font: PATH}, {file: PATH} or {random: {size: N, active: N}}");
  if (source.find("file")) return file_source(source, kept, stores, inputs, names);
  if (source.find("font")) return font_source(source, stores, inputs);
  source.allow_keys(source.find("random") ? std::vector<std::string>{"random"}
                                          : std::vector<std::string>{"file", "font", "random"});
  return random_source(source.at("random"), seed, stores, names);
}

class RecordedSource final : public PatternSource {
 public:
  explicit RecordedSource(Shape shape) : shape_(shape) {}

  Shape shape() const override { return shape_; }
  Naming naming() const override { return Naming::listed; }
  FrameId make(std::string_view /*name*/, const Location& where) override { refuse(where); }
  std::string name_at(std::uint64_t /*number*/, const Location& where) override { refuse(where); }

 private:
  [[noreturn]] static void refuse(const Location& where) {
    throw InputError(where, "this config's frames come from `data`; write them as {data: NAME, range: 0..9}");
  }

  Shape shape_;
};

}  // namespace

struct Patterns::Table {
  NameTable names;
  std::unique_ptr<PatternSource> source;
  FrameStore* frames = nullptr;
  bool names_by_likeness = true;
  std::vector<std::pair<std::string, Location>> spelled;
  std::optional<FrameIndex> index;  ///< Of the named frames, brought up to date when a search needs it.

  FrameId best_match(FrameId frame, double least_similarity) {
    if (frame == no_frame || names.is_named(frame)) return frame;
    if (!names_by_likeness) return no_frame;
    FrameIndex& named = index ? *index : index.emplace(*frames, Metric::pearson);
    while (named.size() < names.distinct().size()) named.add(names.distinct()[named.size()]);
    const Match match = named.best(frame, threshold_for(Metric::pearson, least_similarity));
    if (match.winners.empty()) return no_frame;
    // Patterns that differ only in brightness or contrast tie under Pearson.
    return named[*std::ranges::max_element(
        match.winners, {}, [&](Slot slot) { return frames->score(Metric::euclidean, frame, named[slot]); })];
  }

  FrameId find_or_make(std::string_view name, const Location& where) {
    FrameId frame = names.find(name);
    if (frame == no_frame) {
      frame = source->make(name, where);
      names.add(name, frame);
    }
    return frame;
  }
};

Patterns::Patterns(const Node& source, std::uint64_t seed, FrameStores& stores, Inputs& inputs,
                   const Encoding& kept)
    : table_(std::make_unique<Table>()) {
  table_->source = open_source(source, seed, stores, inputs, kept, table_->names);
  table_->frames = &stores.of_size(shape().pixels());
}

Patterns::Patterns(Shape shape, FrameStores& stores) : table_(std::make_unique<Table>()) {
  table_->source = std::make_unique<RecordedSource>(shape);
  // Rows of measurements may correlate well and still be far apart.
  table_->names_by_likeness = shape.height > 1;
  table_->frames = &stores.of_size(shape.bytes());
}

Patterns::~Patterns() = default;

Shape Patterns::shape() const { return table_->source->shape(); }

FrameStore& Patterns::frames() const { return *table_->frames; }

bool Patterns::is_listed() const { return table_->source->naming() == Naming::listed; }

bool Patterns::has(std::string_view name) const {
  return table_->names.find(composed(std::string{name})) != no_frame;
}

void Patterns::offer_name(const std::string& name, FrameId frame) {
  if (!table_->names.is_named(frame) && table_->names.find(name) == no_frame) table_->names.add(name, frame);
}

void Patterns::note_spelled(const std::string& text, const Location& where) {
  table_->spelled.emplace_back(text, where);
}

FrameId Patterns::frame_of(std::string_view name, const Location& where) {
  const FrameId frame = table_->names.find(name);
  return frame != no_frame ? frame : table_->find_or_make(composed(std::string{name}), where);
}

FrameId Patterns::frame_at(std::uint64_t number, const Location& where) {
  return table_->find_or_make(table_->source->name_at(number, where), where);
}

void Patterns::check_room(std::uint64_t count, const Location& where) const {
  table_->source->check_room(count, where);
}

std::map<FrameId, FrameId> Patterns::adopt(const std::vector<std::pair<std::string_view, FrameId>>& saved,
                                           const Location& where) {
  const Naming naming = table_->source->naming();
  const NameTable own = naming == Naming::listed ? NameTable{} : std::exchange(table_->names, {});
  table_->index.reset();
  const auto add = [&](std::string_view name, FrameId frame) {
    if (table_->names.find(name) == no_frame) table_->names.add(name, frame);
  };
  for (const auto& [saved_name, frame] : saved) {
    const std::string name = composed(std::string{saved_name});
    add(name, naming == Naming::drawn && own.find(name) != no_frame ? own.find(name) : frame);
  }
  std::map<FrameId, FrameId> replacements;
  for (std::size_t position = 0; position < own.size(); ++position) {
    const auto [name, frame] = own[position];
    if (naming == Naming::drawn) add(name, frame);
    if (const FrameId now = table_->find_or_make(name, where); now != frame) replacements.emplace(frame, now);
  }
  return replacements;
}

FrameId Patterns::identify(FrameId frame) const {
  return table_->best_match(frame, least_similarity_to_name);
}

std::optional<std::string> Patterns::name_of(FrameId frame) const {
  return table_->names.first_name(identify(frame));
}

std::optional<std::string> Patterns::nearest_name(FrameId frame) const {
  return table_->names.first_name(table_->best_match(frame, least_similarity_to_be_near));
}

std::vector<std::pair<std::string, FrameId>> Patterns::all() const {
  std::vector<NameTable::Entry> entries(table_->names.size());
  for (std::size_t position = 0; position < entries.size(); ++position)
    entries[position] = table_->names[position];
  return entries;
}

std::vector<std::string> Patterns::warnings() const {
  std::vector<std::string> warnings = table_->source->warnings();
  const NameTable& names = table_->names;
  const std::size_t count = names.size() - names.distinct().size();
  std::vector<std::string> duplicates;
  for (std::size_t position = 0; duplicates.size() < std::min(count, abridged_items); ++position) {
    const auto [name, frame] = names[position];
    const std::string first = names.first_name(frame).value_or(name);
    if (first != name) duplicates.push_back(fmt::format("'{}' as '{}'", name, first));
  }
  if (count > 0) {
    warnings.push_back("names with identical frames are reported under the first: " +
                       abridged(duplicates, count - duplicates.size()));
  }
  const auto named = std::ranges::find_if(table_->spelled, [&](const auto& text) { return has(text.first); });
  if (named != table_->spelled.end()) {
    warnings.push_back(fmt::format(
        "{}: {} is read as one pattern a character; put it in [ ] for the pattern of that name, or in quotes",
        named->second.text(), in_quotes(named->first)));
  }
  return warnings;
}

Encoding Patterns::encoding() const { return table_->source->encoding(); }

}  // namespace tapline
