#include "sim/rtl/host_view.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <variant>

#include "modules/core/detection.hpp"
#include "sim/rtl/stream_level.hpp"
#include "sim/run/driver.hpp"
#include "sim/run/simulation.hpp"
#include "sim/text/json.hpp"

namespace tapline::rtl {
namespace {

void add_lessons(HostView& view, const Experiment& experiment, bool has_lessons, const Detecting* detector) {
  const Patterns& us = *experiment.workload->us_patterns;
  std::set<FrameId> known{no_frame};
  const auto add_label = [&](FrameId label, bool is_held) {
    if (!known.insert(label).second) return;
    const Pixels pixels = us.frames()[label];
    view.labels.push_back({us.name_of(label).value_or(""), {pixels.begin(), pixels.end()}});
    if (is_held) ++view.labels_held;
  };
  const auto add = [&](const StoredSequence& sequence, bool is_held) {
    add_label(sequence.label, is_held);
    if (is_held) view.frames_learned += sequence.cs.size();
  };
  for (const FrameId label : detector != nullptr ? detector->labels() : Sequence{}) add_label(label, true);
  for (const StoredSequence& sequence : experiment.past.sequences) add(sequence, true);
  for (const Entry& entry : experiment.workload->script) {
    if (const auto* learn = std::get_if<Learn>(&entry.action)) add(learn->sequence, has_lessons);
  }
}

/// A detector cannot fit itself, but it has a threshold ready for each label that is learned later.
bool learns_on_chip(const Netlist& netlist) {
  return std::ranges::all_of(netlist.modules, [](const Instance& module) {
    return module.kind->verilog->learns || module.kind->detects;
  });
}

void write_input(JsonWriter& json, const HostView::Input& input) {
  json.begin_object(JsonWriter::Layout::line_per_item);
  json.add("width", input.shape.width);
  json.add("height", input.shape.height);
  json.add("sample_bits", input.shape.sample_bits);
  add_encoding(json, input.encoding);
  json.end_object();
}

void write_design(JsonWriter& json, const HostView& design) {
  constexpr std::array forecasts{"never", "where_recall_stops", "always"};
  json.begin_object(JsonWriter::Layout::line_per_item);
  json.add("pixel_bits", design.pixel_bits.count);
  json.add("labels_held", design.labels_held);
  json.add("frames_learned", design.frames_learned);
  json.add("longest_delay", design.longest_delay.count);
  json.add("lag", design.lag);
  json.add("scored", design.is_scored);
  json.add("learns", design.learns);
  json.add("forecasts", std::string_view{forecasts.at(static_cast<std::size_t>(design.forecasts))});
  json.end_object();
}

void write_detector(JsonWriter& json, const HostView::Detector& detector) {
  json.object([&] {
    json.add("full_score", detector.full_score);
    json.key("thresholds").list(detector.thresholds);
    json.key("upload_start").list(detector.upload_start);
  });
}

}  // namespace

HostView host_view(const Experiment& experiment, bool has_lessons) {
  const Netlist& netlist = experiment.netlist;
  Simulation simulation(experiment, {}, [] {});
  const Kernel::Turn turn(simulation.kernel(), [] {});
  HostView view{.cs = HostView::Input{experiment.workload->patterns->shape(), experiment.encoding()},
                .us = HostView::Input{experiment.workload->us_patterns->shape(), experiment.us_encoding()},
                .pixel_bits = experiment.pixel_bits(),
                .longest_delay = netlist.longest_delay,
                .lag = answer_lag(netlist),
                .is_scored = netlist.nets[replying_terminal(netlist).net].scored,
                .learns = learns_on_chip(netlist),
                .forecasts = simulation.forecasts()};
  add_lessons(view, experiment, has_lessons, simulation.detector());
  if (const Detecting* detector = simulation.detector()) {
    const auto& [thresholds, patience, rest] = detector->settings();
    view.detector = {detector->full_score(), thresholds, detector->upload({{}, patience, rest})};
  }
  return view;
}

std::string encoding_file(const HostView& design) {
  constexpr auto lines = JsonWriter::Layout::line_per_item;
  return json_text([&](JsonWriter& json) {
    const auto write_label = [&](const HostView::Label& label) {
      json.object([&] {
        json.add("name", label.name);
        json.key("pixels").list(label.pixels);
      });
    };
    json.begin_object(lines);
    write_input(json.key("cs"), design.cs);
    write_input(json.key("us"), design.us);
    json.key("labels").list(design.labels, write_label, lines);
    write_design(json.key("design"), design);
    design.detector ? write_detector(json.key("detection"), *design.detector) : json.key("detection").null();
    json.end_object();
  });
}

}  // namespace tapline::rtl
