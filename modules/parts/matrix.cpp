#include "modules/parts/matrix.hpp"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tapline {

float dot(std::span<const float> a, std::span<const float> b) {
  constexpr int width = 16;
  using Block = Eigen::Array<float, width, 1>;
  Block sums = Block::Zero();
  std::size_t at = 0;
  for (; at + width <= a.size(); at += width) sums += Block::Map(&a[at]) * Block::Map(&b[at]);
  float total = std::accumulate(sums.data(), sums.data() + width, 0.F);
  for (; at < a.size(); ++at) total += a[at] * b[at];
  return total;
}

void add_scaled(std::span<float> to, float scale, std::span<const float> from) {
  if (scale == 0) return;
  const auto size = static_cast<Eigen::Index>(to.size());
  Eigen::ArrayXf::Map(to.data(), size) += scale * Eigen::ArrayXf::Map(from.data(), size);
}

Vector Matrix::times(std::span<const float> inputs) const {
  Vector outputs(rows_);
  for (std::size_t at = 0; at < inputs.size(); ++at) add_scaled(outputs, inputs[at], column(at));
  return outputs;
}

Vector Matrix::transposed_times(std::span<const float> outputs) const {
  Vector inputs(columns_);
  for (std::size_t at = 0; at < columns_; ++at) inputs[at] = dot(outputs, column(at));
  return inputs;
}

void Matrix::add_outer(float scale, std::span<const float> outputs, std::span<const float> inputs) {
  for (std::size_t at = 0; at < columns_; ++at) add_scaled(column(at), scale * inputs[at], outputs);
}

void save_floats(State& state, const std::string& name, const Vector& values) {
  state.arrays[name] = Reals(values.begin(), values.end());
}

void load_floats(const State& state, const std::string& name, Vector& values) {
  const auto& saved = state.get<Reals>(name);
  State::require(saved.size() == values.size() && std::ranges::all_of(saved, [](double value) {
                   return std::abs(value) <= std::numeric_limits<float>::max();
                 }));
  values.assign(saved.begin(), saved.end());
}

}  // namespace tapline
