#include "modules/parts/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tapline {

Vector Matrix::times(std::span<const float> inputs) const {
  Vector outputs(rows_);
  kernels::add_columns(outputs, weights_.data(), inputs);
  return outputs;
}

Vector Matrix::transposed_times(std::span<const float> outputs) const {
  Vector inputs(columns_);
  kernels::dots(inputs, weights_.data(), outputs);
  return inputs;
}

void Matrix::add_outer(float scale, std::span<const float> outputs, std::span<const float> inputs) {
  kernels::add_outer(weights_.data(), outputs.first(rows_), scale, inputs.first(columns_));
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
