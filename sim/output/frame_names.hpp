#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "modules/core/signals.hpp"
#include "sim/experiment/experiment.hpp"

namespace tapline {

/// A pattern's name for people to read. It is in quotes if it could pass for one of our own marks.
std::string shown_name(std::string_view name);
/// What stands for a value that is no frame: `·` for a blank, and otherwise a word in brackets.
std::string shown_content(Content content);

/// Names the frames on the channels of a netlist.
class FrameNames {
 public:
  struct Identity {
    std::optional<std::string> name;     ///< As in a result.
    std::optional<std::string> nearest;  ///< For a frame without a name: the pattern most like it, if any is.
  };

  explicit FrameNames(const Experiment& experiment);

  Identity identify(std::size_t net, FrameId frame);
  /// `A`, `~A` for a frame that is only like A, `?` for one that is like no pattern, or `shown_content`.
  std::string label(std::size_t net, Content content, FrameId frame);

 private:
  /// The patterns of the net's size, the likelier first.
  std::vector<const Patterns*> sources_of(std::size_t net) const;
  const Identity& identify_in(const Patterns& patterns, FrameId frame);

  const Experiment& experiment_;
  std::vector<std::vector<const Patterns*>> sources_;  ///< By net.
  std::map<const Patterns*, std::unordered_map<FrameId, Identity>> known_;
};

}  // namespace tapline
