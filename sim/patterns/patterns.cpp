#include "sim/patterns/patterns.hpp"

#include <fmt/core.h>

#include "modules/frames/frame_index.hpp"
#include "sim/patterns/source.hpp"

namespace tapline {
namespace {

constexpr double least_similarity_to_name = 0.98;

std::unique_ptr<PatternSource> open_source(const Node& source, std::uint64_t seed, FrameStores& stores,
                                           Inputs& /*inputs*/, NameTable& names) {
  if (source.is_null()) return letter_source(stores, names);
  if (source.is_scalar()) {
    source.as_choice({"letters"});
    return letter_source(stores, names);
  }
  source.allow_keys({"random"});
  return random_source(source.at("random"), seed, stores, names);
}

}  // namespace

struct Patterns::Table {
  NameTable names;
  std::unique_ptr<PatternSource> source;
  FrameStore* frames = nullptr;
  std::optional<FrameIndex>
      index;  ///< Of the named frames; made and brought up to date when a blend needs it.
};

Patterns::Patterns(const Node& source, std::uint64_t seed, FrameStores& stores, Inputs& inputs)
    : table_(std::make_unique<Table>()) {
  table_->source = open_source(source, seed, stores, inputs, table_->names);
  table_->frames = &stores.of_size(shape().pixels());
}

Patterns::~Patterns() = default;

Shape Patterns::shape() const { return table_->source->shape(); }

FrameStore& Patterns::frames() const { return *table_->frames; }

FrameId Patterns::frame_of(std::string_view name, const Location& where) {
  FrameId frame = table_->names.find(name);
  if (frame == no_frame) {
    frame = table_->source->make(name, where);
    table_->names.add(name, frame);
  }
  return frame;
}

FrameId Patterns::frame_at(std::uint64_t number, const Location& where) {
  return frame_of(table_->source->name_at(number, where), where);
}

void Patterns::add(std::string_view name, FrameId frame) {
  if (table_->names.find(name) == no_frame) table_->names.add(name, frame);
}

FrameId Patterns::identify(FrameId frame) const {
  if (frame == no_frame || table_->names.first_name(frame) != nullptr) return frame;
  FrameIndex& index = table_->index ? *table_->index : table_->index.emplace(frames(), Metric::pearson);
  const std::vector<FrameId>& named = table_->names.distinct();
  while (index.size() < named.size()) index.add(named[index.size()]);
  const Match match = index.best(frame, threshold_for(Metric::pearson, least_similarity_to_name));
  return match.winners.empty() ? no_frame : index[match.winners.front()];
}

std::optional<std::string> Patterns::name_of(FrameId frame) const {
  const std::string* name = table_->names.first_name(identify(frame));
  return name ? std::optional{*name} : std::nullopt;
}

std::vector<std::pair<std::string, FrameId>> Patterns::all() const {
  return {table_->names.entries().begin(), table_->names.entries().end()};
}

std::vector<std::string> Patterns::warnings() const {
  std::vector<std::string> warnings = table_->source->warnings();
  std::vector<std::string> twins;
  for (const auto& [name, frame] : table_->names.entries()) {
    const std::string& first = *table_->names.first_name(frame);
    if (&first != &name) twins.push_back(fmt::format("'{}' as '{}'", name, first));
  }
  if (!twins.empty()) {
    warnings.push_back("names with identical frames are reported under the first: " + abridged(twins));
  }
  return warnings;
}

std::optional<Patterns::Scaling> Patterns::scaling() const { return table_->source->scaling(); }

}  // namespace tapline
