#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/experiment/scaling.hpp"
#include "sim/experiment/script.hpp"
#include "sim/patterns/recordings.hpp"

namespace tapline {

/// One value of a config's `data`.
struct DataSet {
  std::string name;
  Recordings recordings;
  Scales stated{};    ///< The scales that the config gives, if any.
  Scales scales{};    ///< The scales in use.
  Sequence frames{};  ///< Each is made when the script first uses it.
  Clipping clipping{};
  std::vector<bool> is_checked{};  ///< For each frame of a stream: whether `clipping` has counted it.
};

Numbers numbers_of(const Excerpt& excerpt);
/// The number behind a pixel, in the data's own units and before any clipping.
double value_in(const Excerpt& excerpt, std::size_t position, std::size_t pixel);
/// What clipping has hidden of that frame, as novelty.
float clipped_novelty(const Excerpt& excerpt, std::size_t position);
const Recording& recording_of(const Excerpt& excerpt);
/// The excerpt's frames, counted from the start of its recording.
Range frames_in(const Excerpt& excerpt);
/// The data's own times for the excerpt's frames: from its column of times, or else from its rate. Their
/// values are empty if it has neither.
RowTimes times_of(const Excerpt& excerpt);
/// `taxi 0..4999`, or `train, recording 3`.
std::string name_of(const Excerpt& excerpt);

// These two throw InputError. `things` and `thing` are for its message.
/// `3`, `3..7` or `3..`, of `count` things.
Range part_of(const Node& range, std::size_t count, std::string_view things);
/// The labels that a `classes` names, all of which must be `known`.
std::set<std::string> chosen_classes(const Node& classes, const std::set<std::string>& known,
                                     std::string_view thing);

/// Whether a sequence is written as `{data: NAME}`.
bool names_data(const Node& sequence);

/// A config's named recordings, which become frames by one encoding. Each call throws InputError.
class Data {
 public:
  /// Reads the config's `data`. `kept` is the encoding of a saved memory.
  Data(const Node& config, Encoding kept, Inputs& inputs);

  Shape shape() const { return sets_.begin()->second.recordings.shape; }
  bool has_labels() const;
  /// Set if the config or the memory has streams.
  const std::optional<StreamEncoding>& stream() const { return kept_.stream; }
  /// Whether it is sound for a design that listens, which may take it as hops in place of `shape`.
  bool is_sound_stream() const { return sets_.begin()->second.recordings.is_unread_sound; }
  const std::map<std::string, DataSet>& sets() const { return sets_; }

  /// Fits the encoding to all that the config's script learns, and to nothing else.
  void fit(const Node& config);
  const Encoding& encoding() const { return encoding_; }

  /// The recordings, or the part of one, that `{data: NAME, ...}` chooses.
  std::vector<Excerpt> select(const Node& sequence) const;
  /// Counts the values of a stream that its scale will clip. Throws if it has no scale.
  void check_stream(const Excerpt& excerpt, const Location& where);
  Sequence frames_of(const Excerpt& excerpt, Patterns& patterns, const Location& where);

  std::vector<std::string> warnings() const;

 private:
  /// All sets of a design that listens must be sound, or none, and have one rate.
  void check_stream_form(const DataSet& set, const Node& options);

  std::map<std::string, DataSet> sets_;
  Encoding kept_;
  Encoding encoding_;
};

}  // namespace tapline
