#pragma once

#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tapline {

/// Calls `work`. If memory runs out, the error says what was being done, such as "reading data.csv". Of
/// nested calls, the innermost names it.
template <typename Work>
decltype(auto) while_doing(std::string_view activity, Work&& work) {
  // Made now, since there may be no room for it later. Copying an exception takes none.
  const std::runtime_error failure(std::string{"out of memory while "}.append(activity));
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(failure);
  }
}

}  // namespace tapline
