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
const Recording& recording_of(const Excerpt& excerpt);
/// The excerpt's frames, counted from the start of its recording.
Range frames_in(const Excerpt& excerpt);
/// `taxi 0..4999`, or `train, recording 3`.
std::string name_of(const Excerpt& excerpt);

/// Whether a sequence is written as `{data: NAME}`.
bool names_data(const Node& sequence);

/// A config's named recordings, which become frames at one scale. Each call throws InputError.
class Data {
 public:
  /// `kept` are the scales of a saved memory.
  Data(const Node& sets, Scales kept, Inputs& inputs);

  Shape shape() const { return sets_.begin()->second.recordings.shape; }
  bool has_labels() const;
  const std::map<std::string, DataSet>& sets() const { return sets_; }

  /// Fits the scales to the first data that the script learns, and to nothing else.
  void fit(const Node& script);
  /// The scales of the data that is learned.
  const Scales& scales() const { return scales_; }

  /// The recordings, or the part of one, that `{data: NAME, ...}` chooses.
  std::vector<Excerpt> select(const Node& sequence) const;
  Sequence frames_of(const Excerpt& excerpt, Patterns& patterns, const Location& where);

  std::vector<std::string> warnings() const;

 private:
  void add_excerpts(const Node& sequence, std::vector<Excerpt>& excerpts) const;

  std::map<std::string, DataSet> sets_;
  Scales kept_;
  Scales scales_;
};

}  // namespace tapline
