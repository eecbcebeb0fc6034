#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "modules/frames/frame_store.hpp"
#include "sim/patterns/encoding.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline {

/// Named frames of one shape.
class Patterns {
 public:
  /// `source` is the value of a config's `patterns`; null means `letters`. `kept` is the encoding of a saved
  /// memory, which a file follows unless `source` states its own. Throws InputError.
  Patterns(const Node& source, std::uint64_t seed, FrameStores& stores, Inputs& inputs,
           const Encoding& kept = {});
  /// For a config's `data`, which gives its frames their names through `offer_name`. A frame of one row is
  /// identified only if it equals a pattern.
  Patterns(Shape shape, FrameStores& stores);
  Patterns(const Patterns&) = delete;
  Patterns& operator=(const Patterns&) = delete;
  ~Patterns();

  Shape shape() const;
  FrameStore& frames() const;
  /// Whether every name is there from the start, as with a file, rather than made on first use.
  bool is_listed() const;

  bool has(std::string_view name) const;
  /// Names a frame, unless the frame has a name already or the name is taken.
  void offer_name(const std::string& name, FrameId frame);
  /// Records a text that was read as one pattern per character, to warn if it is also a pattern's name.
  void note_spelled(const std::string& text, const Location& where);

  /// The frame of a name that the script uses. Fonts and random codes make it on first use.
  FrameId frame_of(std::string_view name, const Location& where);
  /// The frame that `{range: ...}` and random sequences mean by a number: the nth of a file or of the
  /// letters, the random code of that name, or the nth printable character of a font.
  FrameId frame_at(std::uint64_t number, const Location& where);
  /// Refuses at once if `count` distinct names are more than the source can give frames to.
  void check_room(std::uint64_t count, const Location& where) const;
  /// Adds the names of a saved memory, as if they had been used before the script's. A saved random code
  /// replaces a new one of the same name, so this returns a map from each replaced frame to its replacement.
  std::map<FrameId, FrameId> adopt(const std::vector<std::pair<std::string_view, FrameId>>& saved,
                                   const Location& where);

  /// The pattern that a frame equals, or else the best match at Pearson 0.98 or more. Euclidean distance
  /// breaks ties. `no_frame` if there is none.
  FrameId identify(FrameId frame) const;
  /// The first name of that pattern.
  std::optional<std::string> name_of(FrameId frame) const;
  /// The same for a looser match: Pearson 0.5 or more, where recall accepts one by default.
  std::optional<std::string> nearest_name(FrameId frame) const;
  /// Every name so far, with its frame, in order.
  std::vector<std::pair<std::string, FrameId>> all() const;

  /// Clipped glyphs and values, names with identical frames, and names that were read as characters.
  std::vector<std::string> warnings() const;

  /// How a file's numbers became frames. Empty for letters, fonts and random codes.
  Encoding encoding() const;

 private:
  struct Table;
  std::unique_ptr<Table> table_;
};

}  // namespace tapline
