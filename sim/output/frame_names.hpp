#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "modules/core/signals.hpp"
#include "sim/experiment/experiment.hpp"

namespace tapline {

/// A pattern's name for display. It is quoted if it could be mistaken for a marker such as `?` or `~A`.
std::string shown_name(std::string_view name);
/// The marker for content that is not a frame: `·` for a blank, and otherwise a word in brackets.
std::string shown_content(Content content);

/// Names the frames on the channels of a netlist.
class FrameNames {
 public:
  struct Identity {
    std::optional<std::string> name;     ///< The name that results give it.
    std::optional<std::string> nearest;  ///< For a frame without a name: the pattern most like it, if any is.
  };

  explicit FrameNames(const Experiment& experiment);

  Identity identify(std::size_t net, FrameId frame);
  /// `A`, `~A` for a frame that only resembles A, `?` for one that resembles no pattern, or `shown_content`.
  std::string label(std::size_t net, Content content, FrameId frame);

 private:
  struct Known {
    std::uint32_t generation = 0;  ///< Of the handle.
    Identity identity;
  };

  /// The pattern sets whose frames have the net's size, with the likelier source first.
  std::vector<const Patterns*> sources_of(std::size_t net) const;
  const Identity& identify_in(const Patterns& patterns, FrameId frame);

  const Experiment& experiment_;
  std::vector<std::vector<const Patterns*>> sources_;  ///< By net.
  std::map<const Patterns*, std::unordered_map<FrameId, Known>> known_;
};

}  // namespace tapline
