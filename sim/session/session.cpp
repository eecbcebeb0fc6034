#include "sim/session/session.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/memory/memory_file.hpp"
#include "sim/patterns/data_file.hpp"
#include "sim/session/live.hpp"
#include "sim/session/live_experiment.hpp"

namespace tapline {

Session::Session(Node topology, const std::vector<Setting>& settings, const Registry& registry, Node scale)
    : scale_(std::move(scale)), registry_(registry) {
  config_.set("topology", std::move(topology));
  for (const Setting& setting : settings) {
    if (changes_workload(setting) && setting.key != "seed")
      setting.value.fail(
          "this is a key of a config's data or script; a live system takes its frames from arrays");
    apply_setting(config_, setting);
  }
  warnings_ = check_design(config_, registry_);
  if (!scale_.is_null()) stated_scales(scale_, scale_.children.size());
}

Session::~Session() = default;

Encoding Session::stated_encoding(Encoding encoding, Shape shape) const {
  if (!scale_.is_null()) encoding.scales = stated_scales(scale_, shape.pixels());
  return encoding;
}

void Session::warn_of(const Clipping& clipping) {
  if (clipping.count > 0)
    warnings_.push_back(fmt::format("{}; values clipped in all: {}", clipping.first, clipping.count));
}

void Session::clear() {
  if (live_) live_->end_loop();
}

Result Session::costs() {
  const Live& live = settled();
  Result result;
  drive({}, [&](const Driver& driver) {
    static_cast<CycleCounts&>(result) = driver.counts();
    live.hardware->simulation.add_modules(result);
  });
  return result;
}

const Experiment& Session::experiment() { return settled().experiment; }

const Encoding& Session::encoding() { return settled().cs.encoding(); }

std::vector<std::string> Session::labels() {
  const Live& live = settled();
  std::vector<std::string> names;
  if (live.answers != Answers::labels) return names;
  for (auto& [name, frame] : live.workload().us_patterns->all()) names.push_back(std::move(name));
  return names;
}

ArrayLayout& Session::reply_form() { return settled().output().form(); }

void Session::save(const std::function<void(std::string_view)>& sink) {
  const Live& live = settled();
  std::vector<State> states;
  drive({}, [&](const Driver& /*driver*/) { states = live.hardware->simulation.states(); });
  write_memory(live.experiment, std::move(states), sink);
}

void Session::start_from(Experiment experiment) {
  const Past& past = experiment.past;
  const Workload& workload = *experiment.workload;
  Answers answers = workload.us_patterns == workload.patterns ? Answers::own_frames : Answers::paired_frames;
  if (workload.stream || std::ranges::any_of(past.sequences, &StoredSequence::has_label))
    answers = Answers::labels;
  const Shape shape = workload.patterns->shape();
  Converter cs = scale_.is_null() ? Converter::of_memory(shape, past.encoding)
                                  : Converter(shape, stated_encoding(past.encoding, shape));
  std::optional<Converter> us;
  if (answers == Answers::paired_frames)
    us = Converter::of_memory(workload.us_patterns->shape(), past.us_encoding);
  auto live = std::make_unique<Live>(std::move(experiment), answers, std::move(cs), std::move(us));
  for (const StoredSequence& sequence : live->experiment.past.sequences)
    live->frames_learned += Steps{sequence.cs.size()};
  live->hardware.emplace(live->experiment);
  live_ = std::move(live);
}

void Session::load_file(const std::string& path) {
  start_from(experiment_from_memory(config_, registry_, path));
}

void Session::load_bytes(std::string_view bytes) {
  start_from(experiment_from_memory(config_, registry_, bytes, "the saved system"));
}

}  // namespace tapline
