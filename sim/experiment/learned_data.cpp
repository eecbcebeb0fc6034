#include "sim/experiment/learned_data.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "sim/experiment/script_reader.hpp"

namespace tapline {
namespace {

const Node* key_in(const Node& node, std::string_view key) {
  return node.is_map() ? node.find(key) : nullptr;
}

void add_named_sets(const Node& sequence, const Node& sets, std::vector<const Node*>& named) {
  if (const Node* name = key_in(sequence, "data")) {
    const Node* set = sets.find(name->text);
    if (set != nullptr && std::ranges::count(named, set) == 0) named.push_back(set);
  }
  for (const Node& item : sequence.children) add_named_sets(item, sets, named);
}

/// Follows sequences back to the data. A gap is an excerpt of no set. The script's reader reports mistakes.
class ExcerptTracer {
 public:
  explicit ExcerptTracer(const Data& data) : data_(data) {}

  void define(const std::string& name, const Node& sequence) { named_.emplace(name, trace(sequence)); }

  std::vector<Excerpt> trace(const Node& sequence) {
    if (names_data(sequence)) return data_.select(sequence);
    if (const Node* name = key_in(sequence, "slice")) return slice(name->text, sequence.find("range"));
    if (!sequence.is_list()) return {Excerpt{.size = 1}};
    std::vector<Excerpt> all;
    for (const Node& item : sequence.children) std::ranges::copy(trace(item), std::back_inserter(all));
    return all;
  }

 private:
  std::vector<Excerpt> slice(const std::string& name, const Node* range) {
    const Range wanted = range ? range->as_range(0, SIZE_MAX - 1) : Range{0, SIZE_MAX - 1};
    std::vector<Excerpt> parts;
    std::size_t start = 0;
    for (const Excerpt& excerpt : named_[name]) {
      const std::size_t first = std::max<std::size_t>(wanted.first, start);
      const std::size_t end = std::min<std::size_t>(wanted.last + 1, start + excerpt.size);
      if (first < end)
        parts.push_back({excerpt.set, excerpt.recording, excerpt.first + first - start, end - first});
      start += excerpt.size;
    }
    // Slices of slices can double their number at each level.
    constexpr std::size_t most_sliced = 1'000'000;
    sliced_ += parts.size();
    return sliced_ > most_sliced ? std::vector<Excerpt>{} : parts;
  }

  const Data& data_;
  std::map<std::string, std::vector<Excerpt>> named_;
  std::size_t sliced_ = 0;
};

}  // namespace

std::vector<const Node*> learned_sets_first(const Node& config) {
  const Node& sets = config.at("data");
  std::vector<const Node*> ordered;
  for (const Node& entry : config.at("script").as_list()) {
    if (const Node* lesson = key_in(entry, "learn")) add_named_sets(*lesson, sets, ordered);
  }
  for (const Node& set : sets.children) {
    if (std::ranges::count(ordered, &set) == 0) ordered.push_back(&set);
  }
  return ordered;
}

std::vector<LearnedExcerpt> learned_excerpts(const Node& config, const Data& data) {
  ExcerptTracer tracer(data);
  if (const Node* sequences = config.find("sequences")) {
    for (const Node& sequence : sequences->as_map()) tracer.define(sequence.key, sequence);
  }
  std::vector<LearnedExcerpt> learned;
  for (const Node& entry : config.at("script").as_list()) {
    if (const Node* lesson = key_in(entry, "learn")) {
      const Node* label = entry.find("label");
      for (const Excerpt& excerpt : tracer.trace(*lesson)) {
        if (excerpt.set) learned.push_back({excerpt, label ? label->text : recording_of(excerpt).label});
      }
    }
    const Node* name = key_in(entry, "name");
    for (const Verb& verb : script_verbs()) {
      if (name && entry.find(verb.name)) tracer.define(name->text, entry.at(verb.name));
    }
  }
  return learned;
}

}  // namespace tapline
