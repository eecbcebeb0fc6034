#pragma once

#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tapline {

/// Calls `work`. If memory runs out, the error says what was being done, such as "reading data.csv". If
/// calls are nested, the innermost activity is named.
template <typename Work>
decltype(auto) while_doing(std::string_view activity, Work&& work) {
  // Made in advance, while there is still memory for it. Copying an exception allocates nothing.
  const std::runtime_error failure(std::string{"out of memory while "}.append(activity));
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(failure);
  }
}

}  // namespace tapline
