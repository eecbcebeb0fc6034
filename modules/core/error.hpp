#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tapline {

/// A position in a user's file. Lines and columns count from 1; 0 means that there is none.
struct Location {
  std::shared_ptr<const std::string> file;  ///< Shared, since every node of a config has a location.
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  static Location in(std::string file, std::uint32_t line = 0, std::uint32_t column = 0);
  /// `file:line:column`, without the parts that are missing.
  std::string text() const;
};

/// Bad usage or input: exit status 2. Any other exception gives exit status 3.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause) : std::runtime_error(cause) {}
  InputError(const Location& where, std::string_view cause);
};

}  // namespace tapline
