#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "sim/patterns/patterns.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {

using Rows = std::vector<std::vector<int>>;

/// The patterns that a config in a sandbox would get.
struct Loaded {
  Loaded(const Sandbox& box, const std::string& yaml, std::uint64_t seed = 1, std::optional<Scale> kept = {})
      : patterns(parse_yaml(yaml, box.path("config.yaml")), seed, stores, inputs,
                 Encoding{.scales = kept ? Scales{*kept} : Scales{}}) {}

  /// The one that all pixels share, if there is one.
  std::optional<Scale> scale() const {
    const Scales scales = patterns.encoding().scales;
    return scales.size() == 1 ? std::optional{scales.front()} : std::nullopt;
  }

  std::vector<int> pixels(const std::string& name) {
    const Pixels frame = patterns.frames()[patterns.frame_of(name, {})];
    return {frame.begin(), frame.end()};
  }

  Rows rows() {
    Rows all;
    for (const auto& [name, frame] : patterns.all()) all.push_back(pixels(name));
    return all;
  }

  FrameStores stores;
  Inputs inputs;
  Patterns patterns;
};

inline ::testing::AssertionResult refuses_patterns(const Sandbox& box, const std::string& yaml,
                                                   const std::string& cause) {
  return refuses([&] { const Loaded loaded(box, yaml); }, {cause});
}

/// Runs Python in the sandbox, and gives what it prints.
inline std::string python(const Sandbox& box, const std::string& code) {
  const ProcessResult result = run_process("/usr/bin/python3", {"-c", code}, {.folder = box.path()});
  EXPECT_EQ(result.status, 0) << result.err;
  return result.out;
}

/// Writes `name`.gz beside a file.
inline void gzip(const Sandbox& box, const std::string& name) {
  EXPECT_EQ(run_process("/bin/gzip", {"-kf", name}, {.folder = box.path()}).status, 0);
}

}  // namespace tapline::testing
