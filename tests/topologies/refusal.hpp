#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "modules/core/error.hpp"

namespace tapline::testing {

/// Whether the action throws an InputError whose message holds each of the parts.
inline ::testing::AssertionResult refuses(const std::function<void()>& action,
                                          const std::vector<std::string>& parts) {
  try {
    action();
  } catch (const InputError& error) {
    const std::string message = error.what();
    for (const std::string& part : parts) {
      if (message.find(part) == std::string::npos)
        return ::testing::AssertionFailure() << "\"" << part << "\" is not in: " << message;
    }
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "accepted; expected: " << parts.back();
}

}  // namespace tapline::testing
