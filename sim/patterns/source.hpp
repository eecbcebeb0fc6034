#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/patterns/name_table.hpp"
#include "sim/patterns/patterns.hpp"

namespace tapline {

/// Where patterns come from. A source adds the names that it has from the start to a NameTable, and may make
/// others on request.
class PatternSource {
 public:
  virtual ~PatternSource() = default;

  virtual Shape shape() const = 0;
  /// The frame for a name that the table lacks. Throws an InputError if there can be none.
  virtual FrameId make(std::string_view name, const Location& where) = 0;
  /// The name that a number of a range or a random sequence stands for.
  virtual std::string name_at(std::uint64_t number, const Location& where) = 0;

  virtual std::vector<std::string> warnings() const { return {}; }
  virtual std::optional<Patterns::Scaling> scaling() const { return std::nullopt; }
};

std::unique_ptr<PatternSource> letter_source(FrameStores& stores, NameTable& names);
std::unique_ptr<PatternSource> random_source(const Node& options, std::uint64_t seed, FrameStores& stores,
                                             const NameTable& names);

/// `WxH`, or a count of pixels in one row.
Shape shape_in(const Node& size);
/// Refuses a shape that is empty or past the limit.
Shape checked_shape(std::uint64_t width, std::uint64_t height, const Location& where);
/// The first few items, and how many more there are.
std::string abridged(const std::vector<std::string>& items);

}  // namespace tapline
