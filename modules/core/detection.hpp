#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "modules/core/signals.hpp"

/// Finding events in an endless stream. The detector, its fitting, evaluations and reports share these rules.
namespace tapline {

/// The label that fits best in one step, and how well. Higher is better.
struct Scored {
  LabelNumber label = no_label;  ///< `no_label` in a step without a score, such as a gap.
  std::int32_t score = no_score;

  bool operator==(const Scored&) const = default;
};

/// The steps from `first` to `last` of a stream, in which a word or a gesture really happened.
struct Occurrence {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  LabelNumber label = no_label;  ///< `no_label` if it is none of the learned ones.

  bool operator==(const Occurrence&) const = default;
};

struct Detection {
  std::uint64_t step = 0;  ///< In which the detector gave it.
  Scored peak;

  bool operator==(const Detection&) const = default;
};

struct DetectorSettings {
  std::vector<std::int32_t> thresholds{};  ///< By label. A label beyond them is never detected.
  std::uint16_t patience = 0;              ///< The steps for which a peak must stay unbeaten, after its own.
  std::uint16_t rest = 0;                  ///< The steps below the thresholds that part two events.

  bool operator==(const DetectorSettings&) const = default;
};

/// Turns scores into one event for each occurrence, as tapline_detector.v does. A score that reaches its
/// label's threshold becomes the peak, unless the peak is at least as high. After `patience` more steps the
/// peak is the event. No new peak is then taken until `rest` steps in a row have stayed below the thresholds.
class PeakPicker {
 public:
  std::optional<Scored> step(Scored now, const DetectorSettings& settings);

 private:
  bool has_peak_ = false;
  Scored peak_;
  std::uint16_t steps_left_ = 0;  ///< Of patience if it has a peak, and otherwise of rest.
};

std::vector<Detection> detect(std::span<const Scored> steps, const DetectorSettings& settings);

/// The median length, or 1 if there are none.
std::uint64_t typical_steps(std::span<const Occurrence> occurrences);
/// How long after its event's end a detection is still a hit: 0.5 s, or half a typical event if that is
/// longer. `steps_per_second` is 0 if the stream has no rate.
std::uint64_t grace_steps(std::span<const Occurrence> occurrences, double steps_per_second);

/// For each detection, the number of the occurrence that it hits, or none for a false alarm. A hit has its
/// occurrence's label, comes between its start and `grace` steps after its end, and is the first to do so.
/// Both lists must be in the order of time.
std::vector<std::optional<std::size_t>> match_detections(std::span<const Detection> detections,
                                                         std::span<const Occurrence> occurrences,
                                                         std::uint64_t grace);

/// How a comparator would have scored the streams that it learned, had they been new to it.
struct Rehearsal {
  Sequence labels{};               ///< By number.
  std::size_t label_capacity = 0;  ///< The labels that it is built for.
  std::int32_t full_score = 1;     ///< That of a perfect fit. No fit at all scores about 0.
  std::vector<Scored> steps{};     ///< The streams one after another.
  std::vector<Occurrence> occurrences{};
};

/// The behaviour of a comparator that can feed a detector. Its port of scores has no frames. In each step of
/// recall, that port's token has a `Scored` in `label` and `best`. In a step of `prime` with a frame, `label`
/// is 0 and `best` is the frame's first byte, which fills the detector's table. Otherwise `label` is
/// `no_label`.
class Scorer {
 public:
  virtual ~Scorer() = default;

  /// Changes whenever `rehearse` would give something new. It is 0 if nothing was learned since loading.
  virtual std::uint64_t lessons_learned() const = 0;
  /// The labels that it is built for, which are at least one.
  virtual std::size_t label_capacity() const = 0;
  /// The detector calls it after the comparator's `fit`.
  virtual Rehearsal rehearse() = 0;
};

/// The behaviour of a kind that `detects`. In the step of an event, its answer is the label's frame, with the
/// peak in `label` and `best`. In any other step of recall it is blank, with that step's own `Scored`.
class Detecting {
 public:
  virtual ~Detecting() = default;

  /// By number. There may be more thresholds, for labels that are yet to be learned.
  virtual const Sequence& labels() const = 0;
  /// Users see scores and thresholds divided by this.
  virtual std::int32_t full_score() const = 0;
  virtual const DetectorSettings& settings() const = 0;
  /// The bytes that give a running design these settings: one in each step of `prime`, after a clear.
  virtual std::vector<std::uint8_t> upload(const DetectorSettings& settings) const = 0;
};

}  // namespace tapline
