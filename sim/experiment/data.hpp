#pragma once

#include <map>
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
};

/// The number behind a pixel, in the data's own units and before any clipping.
double value_in(const Excerpt& excerpt, std::size_t position, std::size_t pixel);
/// What clipping has hidden of that frame, as novelty.
float clipped_novelty(const Excerpt& excerpt, std::size_t position);
const Recording& recording_of(const Excerpt& excerpt);
/// The excerpt's frames, counted from the start of its recording.
Range frames_in(const Excerpt& excerpt);
/// `taxi 0..4999`, or `train, recording 3`.
std::string name_of(const Excerpt& excerpt);

/// Whether a sequence is written as `{data: NAME}`.
bool names_data(const Node& sequence);

/// A config's named recordings, which become frames by one encoding. Each call throws InputError.
class Data {
 public:
  /// Reads the config's `data`. `kept` is the encoding of a saved memory.
  Data(const Node& config, Encoding kept, Inputs& inputs);

  Shape shape() const { return sets_.begin()->second.recordings.shape; }
  bool has_labels() const;
  const std::map<std::string, DataSet>& sets() const { return sets_; }

  /// Fits the encoding to all that the config's script learns, and to nothing else.
  void fit(const Node& config);
  const Encoding& encoding() const { return encoding_; }

  /// The recordings, or the part of one, that `{data: NAME, ...}` chooses.
  std::vector<Excerpt> select(const Node& sequence) const;
  Sequence frames_of(const Excerpt& excerpt, Patterns& patterns, const Location& where);

  std::vector<std::string> warnings() const;

 private:
  std::map<std::string, DataSet> sets_;
  Encoding kept_;
  Encoding encoding_;
};

}  // namespace tapline
