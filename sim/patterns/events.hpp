#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "topologies/config/inputs.hpp"

namespace tapline {

/// The frames of a stream, from `first` to `last`, in which a word or a gesture happens.
struct Event {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::string label;

  bool operator==(const Event&) const = default;
};

struct Recordings;

/// Reads an Audacity label track or a table of events, for a stream of one recording. The result is in the
/// order of time, and free of overlaps. Adds to the stream's warnings. Throws InputError.
std::vector<Event> read_events(const Node& path, Recordings& stream, Inputs& inputs);
/// Makes one stream of a table's runs of labels. `background` names the labels that are no events, or is
/// null.
void join_labelled_runs(Recordings& stream, const Node* background, const std::string& path);

}  // namespace tapline
