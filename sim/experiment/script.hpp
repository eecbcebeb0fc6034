#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "modules/core/error.hpp"
#include "modules/core/frame.hpp"
#include "modules/core/units.hpp"
#include "topologies/config/node.hpp"

namespace tapline {

/// Why a recall stopped.
enum class Stop : std::uint8_t { steps, end, unknown, ambiguous };

std::string_view name_of(Stop stop);

/// The noise added to each frame on its way in.
struct Noise {
  double invert = 0;        ///< The share of pixels that are inverted.
  std::uint64_t move = 0;   ///< The number of active pixels that are moved.
  double gaussian = 0;      ///< Its standard deviation, in levels of 255.
  double gain = 1;          ///< Multiplies each pixel.
  double occlusion = 0;     ///< The share of the frame that a black rectangle covers.
  std::uint64_t shift = 0;  ///< The most pixels by which the frame moves along each axis.

  bool operator==(const Noise&) const = default;
  bool is_none() const { return *this == Noise{}; }
  bool makes_grey() const { return gaussian > 0 || gain < 1; }
};

/// Which of a cue's frames are shown.
struct Pace {
  double speed = 1;  ///< At 2 every other frame is shown, and at 0.5 each is shown twice.
  double drop = 0;   ///< The chance that a frame is lost.

  bool operator==(const Pace&) const = default;
};

class Data;
struct DataSet;
struct Stream;

/// Where a sequence lies in a config's `data`.
struct Excerpt {
  const DataSet* set = nullptr;  ///< Null for any other sequence.
  std::size_t recording = 0;
  std::size_t first = 0;  ///< Among all frames of the set.
  std::size_t size = 0;
};

enum class Ending : std::uint8_t {
  marker,  ///< The end marker follows the last frame.
  open,    ///< Nothing does.
  cyclic,  ///< The first frame does.
};

/// Where a sequence came from, so that a result can name it.
struct Origin {
  std::string file{};       ///< With the line or place in it. Empty unless it came from `data`.
  std::uint64_t first = 0;  ///< The number of its first frame in that recording.
  /// In a saved memory: how often it was shown. It is 0 if the memory is too old to say.
  std::uint64_t presentations = 0;
};

/// A sequence as the user gave it, free of noise.
struct StoredSequence {
  Sequence cs;
  Sequence us;  ///< Empty when it equals the CS.
  Ending ending = Ending::marker;
  /// If set, the US of every step, the step after the last frame included.
  FrameId label = no_frame;
  Origin origin{};

  bool has_label() const { return label != no_frame; }
  /// Positions wrap in a cyclic sequence. Past the end of any other, this is the label or `no_frame`.
  FrameId us_at(std::size_t position) const;
};

struct Learn {
  StoredSequence sequence;
  Noise noise;
  std::uint64_t presentations = 1;
  Excerpt source{};
  std::shared_ptr<const Stream> stream{};  ///< If set, it is learned instead, and the sequence is empty.
};

/// Enough to regenerate the noisy copies from which a sequence was learned.
struct NoisyLesson {
  std::size_t sequence = 0;  ///< Among all that were learned, from 0.
  Noise noise;
  std::uint64_t presentations = 1;
  std::uint64_t key = 0;  ///< Its entry's `Experiment::random_key`.
};

/// Frames that are shown to a system that is recalling.
struct Cue {
  Sequence frames;
  Noise noise;
  Range hold{1, 1};  ///< Each frame stays for a seeded number of steps in this range.
  Pace pace{};
  Excerpt source{};
};

struct Recall {
  Cue cue;
  std::optional<Steps> steps;  ///< None: the number of frames learned so far.
  std::optional<Sequence> expect;
  std::optional<Stop> expect_stop;
};

struct Predict {
  Cue cue;
  std::optional<Sequence> expect;  ///< `no_frame` expects no answer.
};

/// Asks for the label of the stored sequence that the cue comes from.
struct Classify {
  Cue cue;
  std::optional<FrameId> expect;  ///< `no_frame` expects the system to decline.
};

/// Asks a network for the association set of one frame.
struct List {
  Cue cue;
  std::optional<std::uint64_t> first;  ///< Stops reading at this association, counted from 1.
  std::optional<Sequence> expect;
};

/// A sequence with the right answers, which the system is not told.
struct TestSequence {
  StoredSequence sequence;
  Excerpt source{};
};

/// Measures accuracy on what is stored, or on given sequences.
struct Evaluate {
  Steps cue_length{3};
  Noise noise;
  double gap_rate = 0;
  Steps steps{1};  ///< How many frames must be right; fewer if the sequence ends sooner.
  std::optional<std::uint64_t> samples;
  Pace pace{};
  Steps tolerance{};                  ///< How early or late a right frame may be.
  std::vector<TestSequence> given{};  ///< In place of the stored sequences.
  /// Whether each given sequence is shown whole, to be labelled or forecast, rather than cut into cues.
  bool shows_whole = false;
  std::shared_ptr<const Stream> stream{};  ///< If set, it is listened to, and nothing above applies.
};

/// Changes the thresholds of a running detector.
struct SetThresholds {
  std::optional<double> of_all{};
  std::map<std::string, double> by_label{};
};

struct Entry {
  Location where;
  std::variant<Learn, Recall, Predict, Classify, List, Evaluate, SetThresholds> action;
};

using Script = std::vector<Entry>;

}  // namespace tapline
