#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/patterns/name_table.hpp"
#include "sim/patterns/patterns.hpp"

namespace tapline {

enum class Naming : std::uint8_t {
  listed,  ///< Every name is there from the start.
  drawn,   ///< A name's frame is made on first use, and follows from the name.
  coded    ///< It is made on first use, and any distinct frame would do.
};

/// Where patterns come from. A source adds the names that it has from the start to a NameTable, and may make
/// others on request.
class PatternSource {
 public:
  virtual ~PatternSource() = default;

  virtual Shape shape() const = 0;
  virtual Naming naming() const = 0;
  /// The frame for a name that the table lacks. Throws an InputError if there can be none.
  virtual FrameId make(std::string_view name, const Location& where) = 0;
  /// The name that a number of a range or a random sequence stands for.
  virtual std::string name_at(std::uint64_t number, const Location& where) = 0;

  /// Throws an InputError if the source cannot make this many frames.
  virtual void check_room(std::uint64_t /*count*/, const Location& /*where*/) const {}
  virtual std::vector<std::string> warnings() const { return {}; }
  virtual Encoding encoding() const { return {}; }
};

// Each is defined in a file of its own, beside its class.
std::unique_ptr<PatternSource> letter_source(FrameStores& stores, NameTable& names);
std::unique_ptr<PatternSource> random_source(const Node& options, std::uint64_t seed, FrameStores& stores,
                                             const NameTable& names);
std::unique_ptr<PatternSource> font_source(const Node& options, FrameStores& stores, Inputs& inputs);
std::unique_ptr<PatternSource> file_source(const Node& options, const Encoding& kept, FrameStores& stores,
                                           Inputs& inputs, NameTable& names);

}  // namespace tapline
