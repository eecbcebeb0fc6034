#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>

namespace tapline {

/// Throws std::system_error, with `errno`, unless a call to the system has succeeded.
inline void check_call(bool succeeded, std::string_view failure, std::string_view path = "") {
  if (succeeded) return;
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(),
                          std::string{failure}.append(path.empty() ? "" : " ").append(path));
}

}  // namespace tapline
