#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "modules/core/state.hpp"
#include "modules/parts/dense_kernels.hpp"

namespace tapline {

using Vector = std::vector<float>;

inline float dot(std::span<const float> a, std::span<const float> b) {
  float product = 0;
  kernels::dots({&product, 1}, b.data(), a);
  return product;
}

/// to += scale x from
inline void add_scaled(std::span<float> to, float scale, std::span<const float> from) {
  if (scale != 0) kernels::add_outer(to.data(), from.first(to.size()), 1, {&scale, 1});
}

/// Dense weights, with a row for each output and a column for each input.
class Matrix {
 public:
  Matrix(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns), weights_(rows * columns) {}

  static constexpr std::uint64_t bytes(std::size_t rows, std::size_t columns) {
    return rows * columns * sizeof(float);
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::span<float> column(std::size_t index) { return {weights_.data() + index * rows_, rows_}; }
  std::span<const float> column(std::size_t index) const { return {weights_.data() + index * rows_, rows_}; }
  Vector& weights() { return weights_; }
  const Vector& weights() const { return weights_; }

  Vector times(std::span<const float> inputs) const;
  Vector transposed_times(std::span<const float> outputs) const;
  /// Adds scale x outputs[i] x inputs[j] to each weight.
  void add_outer(float scale, std::span<const float> outputs, std::span<const float> inputs);

 private:
  std::size_t rows_;
  std::size_t columns_;
  Vector weights_;
};

void save_floats(State& state, const std::string& name, const Vector& values);
/// The saved array must have the size of `values`.
void load_floats(const State& state, const std::string& name, Vector& values);

}  // namespace tapline
