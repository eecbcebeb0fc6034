#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "topologies/config/node.hpp"

namespace tapline::sweeps {

/// Values that are made only when asked for, since a sample may draw a few of billions.
struct Series {
  std::uint64_t size = 0;
  std::function<Node(std::uint64_t)> at;
};

/// The most combinations that a sweep can number, and so sample from.
constexpr std::uint64_t most_combinations = 1'000'000'000'000'000'000;

/// Whether a map describes values, as `{from: 1, to: 8}` does.
bool is_series_rule(const Node& node);

/// The values that `node` gives a key under `vary`: one series for each item of a list.
std::vector<Series> read_series(const std::string& key, const Node& node);

}  // namespace tapline::sweeps
