#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "modules/core/error.hpp"

namespace tapline::testing {

inline ::testing::AssertionResult holds(const std::string& text, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos)
      return ::testing::AssertionFailure() << '"' << part << "\" is not in: " << text.substr(0, 3000);
  }
  return ::testing::AssertionSuccess();
}

/// Whether the action throws an InputError whose message holds each of the parts.
inline ::testing::AssertionResult refuses(const std::function<void()>& action,
                                          const std::vector<std::string>& parts) {
  try {
    action();
  } catch (const InputError& error) {
    return holds(error.what(), parts);
  }
  return ::testing::AssertionFailure() << "accepted; expected: " << parts.back();
}

}  // namespace tapline::testing
