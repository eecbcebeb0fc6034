#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/output/confusion.hpp"
#include "sim/output/frame_names.hpp"
#include "sim/output/pictures.hpp"
#include "sim/output/place_origins.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// A script entry and its result as printable text, for the terminal and the report.
struct EntryView {
  std::string subject;   ///< The part of `data` that it uses, shown in place of frame names.
  std::string settings;  ///< `5% noise, cyclic`.
  std::optional<Strip> input;
  std::optional<Strip> output;
  std::optional<Strip> expected;
  std::string outcome;  ///< Such as why a recall stopped.
  std::optional<bool> met;
  std::string difference;  ///< The first mismatch, if the expectation is unmet.
  std::string advice;
  Confusion confusion;
  TextRows mistakes;  ///< A heading, and the first trials that did not get their label. Or else empty.
};

/// A script entry that is shown, or a run of entries that is left out.
struct ListedEntry {
  std::size_t entry = 0;
  std::size_t left_out = 0;
};

std::string_view verb_of(const Entry& entry);
/// `file:line`.
std::string location_of(const Entry& entry);

class EntryViews {
 public:
  EntryViews(const Experiment& experiment, const Result& result, FrameNames& names);

  /// A strip longer than its limit is abridged to its start, its end and its first mismatch.
  /// `most_outputs` also limits the mistakes.
  EntryView view(std::size_t entry, std::size_t most_inputs, std::size_t most_outputs) const;
  /// Chooses the entries to show: the first `most` queries, the first `most` evaluations, and the first few
  /// that learn or fail. The recordings that one `learn` takes from `data` count as one entry.
  std::vector<ListedEntry> abridged(std::size_t most) const;
  /// One message for each of the first unmet expectations.
  std::vector<std::string> complaints() const;

  /// Null for an entry that learns or sets thresholds.
  const EntryResult* result(std::size_t entry) const { return results_[entry]; }

 private:
  /// Whether this entry and the one before it learn recordings for the same `learn` in the config.
  bool continues_learning(std::size_t entry) const;

  const Experiment& experiment_;
  FrameNames& names_;
  PlaceOrigins origins_;
  std::vector<const EntryResult*> results_;  ///< By entry; null for one that learns.
};

}  // namespace tapline
