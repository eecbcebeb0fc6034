#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "modules/core/error.hpp"
#include "modules/core/frame.hpp"

namespace tapline {

/// Handles into the store whose frames have this many pixels. `no_frame` may be among them.
struct FrameList {
  std::size_t pixels = 0;
  std::vector<FrameId> frames;

  bool operator==(const FrameList&) const = default;
};

using Wholes = std::vector<std::uint64_t>;
using Reals = std::vector<double>;

/// What a module has learned, as named arrays.
struct State {
  std::map<std::string, std::variant<Wholes, Reals, FrameList>> arrays;

  template <typename Array>
  const Array& get(const std::string& name) const {
    const auto found = arrays.find(name);
    const Array* array = found == arrays.end() ? nullptr : std::get_if<Array>(&found->second);
    if (array == nullptr) throw InputError("the array '" + name + "' is missing or has the wrong type");
    return *array;
  }

  /// Reads an array that must hold exactly one number, no larger than `most`.
  std::uint64_t whole(const std::string& name, std::uint64_t most) const {
    const auto& array = get<Wholes>(name);
    require(array.size() == 1 && array[0] <= most);
    return array[0];
  }

  /// Lets `Behaviour::load` refuse a damaged file.
  static void require(bool consistent) {
    if (!consistent) throw InputError("its arrays do not fit the module or each other");
  }

  bool operator==(const State&) const = default;
};

}  // namespace tapline
