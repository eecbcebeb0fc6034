#include "sim/rtl/encoding_file.hpp"

#include <set>
#include <variant>

#include "sim/text/json.hpp"

namespace tapline {
namespace {

void write_input(JsonWriter& json, Shape shape, const Encoding& encoding) {
  json.begin_object(JsonWriter::Layout::line_per_item);
  json.add("width", shape.width);
  json.add("height", shape.height);
  add_encoding(json, encoding);
  json.end_object();
}

/// Each once, in the order that they were first learned.
Sequence learned_labels(const Experiment& experiment) {
  Sequence labels;
  std::set<FrameId> known{no_frame};
  const auto add = [&](const StoredSequence& sequence) {
    if (known.insert(sequence.label).second) labels.push_back(sequence.label);
  };
  for (const StoredSequence& sequence : experiment.past.sequences) add(sequence);
  for (const Entry& entry : experiment.workload->script) {
    if (const auto* learn = std::get_if<Learn>(&entry.action)) add(learn->sequence);
  }
  return labels;
}

}  // namespace

std::string encoding_file(const Experiment& experiment) {
  constexpr auto lines = JsonWriter::Layout::line_per_item;
  const Patterns& us = *experiment.workload->us_patterns;
  return json_text([&](JsonWriter& json) {
    const auto write_label = [&](FrameId label) {
      json.object([&] {
        json.add("name", us.name_of(label).value_or(""));
        const Pixels pixels = us.frames()[label];
        json.key("pixels").list(std::vector<std::uint64_t>(pixels.begin(), pixels.end()));
      });
    };
    json.begin_object(lines);
    write_input(json.key("cs"), experiment.workload->patterns->shape(), experiment.encoding());
    write_input(json.key("us"), us.shape(), experiment.us_encoding());
    json.key("labels").list(learned_labels(experiment), write_label, lines);
    json.end_object();
  });
}

}  // namespace tapline
