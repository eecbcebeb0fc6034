#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "modules/core/parameters.hpp"
#include "modules/core/signals.hpp"
#include "modules/core/units.hpp"

namespace sc_core {
class sc_module;  // NOLINT(readability-identifier-naming): SystemC's name
}

namespace tapline {

struct Wiring;

enum class Direction : std::uint8_t { input, output };

struct PortSpec {
  std::string name;
  Direction direction = Direction::input;
  ChannelType type = ChannelType::token;
  std::string description{};
  /// Ports of one module that have the same label here must carry frames of one size.
  std::string size = "frame";
  bool array = false;  ///< An input that takes one channel or more.
};

struct StatisticSpec {
  std::string name;
  std::string unit;
  std::string description;
};

/// The one description of a kind of module. Checking, elaboration and the reference page all read it.
struct Kind {
  std::string name;
  std::string description;
  std::vector<PortSpec> ports{};
  std::vector<ParameterSpec> parameters{};
  std::vector<StatisticSpec> statistics{};
  /// Builds the module, under a name that the caller has already given to SystemC.
  std::function<std::shared_ptr<sc_core::sc_module>(const Wiring&)> make{};
  /// The steps by which the outputs trail the inputs. Unset: none.
  std::function<Steps(const Parameters&)> delay{};
  /// Whether black-and-white input gives only black-and-white output. Unset: it may give grey.
  std::function<bool(const Parameters&)> keeps_binary{};
  /// Why these parameters cannot go together, or an empty text. Unset: any can.
  std::function<std::string(const Parameters&)> conflict{};
  /// The extras that its answers carry, and those that it needs of the answers it takes: "places" or "field".
  std::function<std::string(const Parameters&)> provides{};
  std::string needs{};
  /// What the host allocates for weights before anything is learned, given the pixels at the first and last
  /// port.
  std::function<std::uint64_t(const Parameters&, std::size_t input_pixels, std::size_t output_pixels)>
      host_bytes{};
};

/// For `Kind::keeps_binary`.
inline bool always_binary(const Parameters& /*parameters*/) { return true; }

/// The kinds that a topology may name.
class Registry {
 public:
  /// Throws std::logic_error if the name is taken.
  void add(Kind kind);
  const Kind* find(std::string_view name) const;
  const std::map<std::string, Kind, std::less<>>& kinds() const { return kinds_; }

 private:
  std::map<std::string, Kind, std::less<>> kinds_;
};

/// The shipped kinds (modules/kinds.cpp).
Registry shipped_kinds();

}  // namespace tapline
