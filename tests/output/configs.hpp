#pragma once

#include <gtest/gtest.h>

#include <string>

namespace tapline::testing {

/// Tables I to III of Wang (1999).
constexpr const char* referee_config = R"(topology: mann
script:
  - {learn: REFEREE, end: open}
  - {recall: ERE, steps: 1, expect: E}
  - {recall: RE}
)";

/// Names that mean something to a browser, a spreadsheet, a shell, a terminal or GTKWave.
constexpr const char* awkward_names_config = R"yaml(topology: mann
patterns: {random: {size: 64, active: 8}}
script:
  - learn: [a, "<script>document.title='run'</script>", "\"><img src=x>", "=1+1", "$(x)", "\e[31mred", "?red?x", "a\n^>1 b"]
  - {recall: a, steps: 7}
)yaml";

inline ::testing::AssertionResult holds(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess() << "found " << part;
  return ::testing::AssertionFailure() << "no " << part << " in\n" << text.substr(0, 6000);
}

}  // namespace tapline::testing
