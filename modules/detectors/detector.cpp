#include "modules/detectors/detector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "modules/frames/frame_store.hpp"
#include "modules/parts/frame_port.hpp"

namespace tapline {
namespace {

constexpr std::uint8_t table_number = 255;
constexpr std::size_t timer_bytes = 2;
constexpr std::size_t threshold_bytes = 4;
/// Eight to read a threshold and the timers, one to finish that, one to update the peak and one to give it.
constexpr Cycles picking_cycles{11};

constexpr std::size_t settings_bytes(std::size_t labels) {
  return 2 * timer_bytes + labels * threshold_bytes;
}

std::vector<std::uint8_t> bytes_of(const DetectorSettings& settings) {
  std::vector<std::uint8_t> bytes;
  append_bytes(bytes, settings.patience, timer_bytes);
  append_bytes(bytes, settings.rest, timer_bytes);
  for (const std::int32_t threshold : settings.thresholds)
    append_bytes(bytes, static_cast<std::uint32_t>(threshold), threshold_bytes);
  return bytes;
}

}  // namespace

Detector::Detector(const Setup& setup)
    : frames_(*setup.ports.at("out").frames),
      goal_{setup.parameters.real("false_alarms_per_hour"), setup.steps_per_second,
            static_cast<std::uint16_t>(setup.parameters.whole("patience")),
            static_cast<std::uint16_t>(setup.parameters.whole("rest"))} {
  table_.set_number(table_number);
}

void Detector::connect(const Drivers& drivers) {
  scorer_ = dynamic_cast<Scorer*>(drivers.at("in").front());
  if (scorer_ == nullptr) throw InputError("its input must come from a comparator that scores a stream");
  install({});
}

Cycles Detector::take(const Token& scores) {
  const Cycles handshake{2};
  answer_ = {scores.mode};
  if (scores.mode == Mode::clear) {
    picker_ = {};
    table_.clear_upload();
  } else if (scores.mode == Mode::prime && scores.label != no_label) {
    if (table_.receive(static_cast<std::uint8_t>(scores.best))) read_settings(capacity());
  }
  if (scores.mode != Mode::recall) return handshake;

  ++steps_;
  const Scored now{scores.label, scores.best};
  const std::optional<Scored> event = picker_.step(now, settings_);
  if (event) answer_ = {Mode::recall, Content::frame, frame_of(event->label)};
  answer_.label = event.value_or(now).label;
  answer_.best = event.value_or(now).score;
  events_ += event ? 1 : 0;
  return handshake + picking_cycles + Cycles{event ? frames_.pixels() : 0};
}

FrameId Detector::frame_of(LabelNumber label) const {
  const std::size_t pixels = frames_.pixels();
  return frames_.intern(table_.words().subspan(settings_bytes(capacity()) + label * pixels, pixels));
}

std::vector<std::uint8_t> Detector::upload(const DetectorSettings& settings) const {
  std::vector<std::uint8_t> bytes = bytes_of(settings);
  bytes.insert(bytes.begin(), table_number);
  return bytes;
}

void Detector::fit() {
  const std::uint64_t lessons = scorer_->lessons_learned();
  if (lessons == 0 || std::exchange(lessons_fitted_, lessons) == lessons) {
    if (capacity() != scorer_->label_capacity()) install(settings_);
    return;
  }
  const Rehearsal rehearsal = scorer_->rehearse();
  // The thresholds of spare labels are a guess, which only a lack of background should keep.
  std::vector<std::int32_t> earlier = settings_.thresholds;
  if (labels_.empty() || rehearsal.full_score != full_score_) earlier.clear();
  const FittedDetector fitted = fit_detector(rehearsal, goal_, earlier);
  labels_ = rehearsal.labels;
  full_score_ = rehearsal.full_score;
  mostly_missed_ = fitted.mostly_missed.size();
  install(fitted.settings);
}

void Detector::install(DetectorSettings settings) {
  std::vector<std::int32_t>& thresholds = settings.thresholds;
  // A label that the chip learns later starts with the strictest threshold.
  const std::int32_t spare = thresholds.empty() ? INT32_MAX : std::ranges::max(thresholds);
  thresholds.resize(std::max(scorer_->label_capacity(), labels_.size()), spare);
  std::vector<std::uint8_t> words = bytes_of(settings);
  for (const FrameId label : labels_) std::ranges::copy(frames_[label], std::back_inserter(words));
  words.resize(settings_bytes(thresholds.size()) + thresholds.size() * frames_.pixels());
  table_.assign(std::move(words));
  settings_ = std::move(settings);
  picker_ = {};
}

void Detector::read_settings(std::size_t capacity) {
  const auto number = [&](std::size_t first, std::size_t bytes) {
    return number_in(table_.words().subspan(first, bytes));
  };
  settings_.patience = static_cast<std::uint16_t>(number(0, timer_bytes));
  settings_.rest = static_cast<std::uint16_t>(number(timer_bytes, timer_bytes));
  settings_.thresholds.resize(capacity);
  for (std::size_t label = 0; label < capacity; ++label)
    settings_.thresholds[label] = static_cast<std::int32_t>(number(settings_bytes(label), threshold_bytes));
}

Hardware Detector::hardware(const Capacity& /*upstream*/) const {
  const Bits score{8 * threshold_bytes};
  const Bits timer{8 * timer_bytes};
  const Bits label = address_bits(capacity());
  const Bits address = address_bits(table_.words().size());
  Hardware parts{.registers = {{"score and label", score + label},
                               {"peak", score + label},
                               {"setting", score},
                               {"steps left", timer},
                               {"table address", address + counter_bits(frames_.pixels())}},
                 .lanes = {{"score", Operation::compare, 2, score, 2 * steps_},
                           {"score", Operation::select, 1, score + label},
                           {"steps left", Operation::add, 1, timer, steps_},
                           {"steps left", Operation::select, 2, timer},
                           {"table address", Operation::add, 1, address},
                           {"table address", Operation::select, 2, address}},
                 .capacity = {.labels = capacity()},
                 .parameters = {{"LABELS", capacity()}, {"LABEL_BYTES", frames_.pixels()}},
                 .paths = {{"score", 2, static_cast<double>(score.count)}}};
  return parts += table_.hardware(steps_ * settings_bytes(1) + events_ * frames_.pixels());
}

Statistics Detector::statistics() const {
  return {{"events", events_}, {"patience", settings_.patience}, {"rest", settings_.rest}};
}

std::vector<std::string> Detector::warnings() const {
  if (mostly_missed_ == 0) return {};
  return {
      fmt::format("at {} false alarms per hour, {} of its {} labels are found less than half the time in "
                  "the learned data; learn more examples and background, or raise `false_alarms_per_hour`",
                  goal_.false_alarms_per_hour, mostly_missed_, labels_.size())};
}

State Detector::save() const {
  State state{{{"labels", FrameList{frames_.pixels(), labels_}},
               {"full_score", Wholes{static_cast<std::uint64_t>(full_score_)}}}};
  table_.save(state);
  return state;
}

void Detector::load(const State& state) {
  const auto& labels = state.get<FrameList>("labels");
  labels_ = labels.frames;
  full_score_ = static_cast<std::int32_t>(state.whole("full_score", INT32_MAX));
  table_.load(state);
  const std::size_t words = table_.words().size();
  const std::size_t saved = words / (threshold_bytes + frames_.pixels());
  State::require(words == settings_bytes(saved) + saved * frames_.pixels() && saved > 0 &&
                 saved >= labels_.size() && labels.pixels == frames_.pixels() && full_score_ > 0 &&
                 std::ranges::count(labels_, no_frame) == 0);
  read_settings(saved);
}

Preload Detector::preload(const State& state, const Capacity& /*upstream*/) const {
  Preload preload{.parameters = {{"LOADED", 1}}};
  table_.preload(state, preload);
  return preload;
}

}  // namespace tapline
