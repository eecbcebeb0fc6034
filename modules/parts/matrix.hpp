#pragma once

#include <boost/align/aligned_allocator.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "modules/core/state.hpp"
#include "modules/parts/dense_kernels.hpp"

namespace tapline {

using Vector = std::vector<float>;

inline float dot(std::span<const float> a, std::span<const float> b) { return kernels::dot(a, b.data()); }

/// to += scale x from
inline void add_scaled(std::span<float> to, float scale, std::span<const float> from) {
  if (scale != 0) kernels::add_columns(to, from.data(), 0, {&scale, 1});
}

/// Dense weights, with a row for each output and a column for each input.
class Matrix {
 public:
  Matrix(std::size_t rows, std::size_t columns);

  static constexpr std::uint64_t bytes(std::size_t rows, std::size_t columns) {
    return padded(rows) * columns * sizeof(float);
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::size_t size() const { return rows_ * columns_; }
  std::span<float> column(std::size_t index) { return {weights() + index * stride_, rows_}; }
  std::span<const float> column(std::size_t index) const { return {weights() + index * stride_, rows_}; }

  /// The outputs from `first_row` on. Inputs that are left out at the end count as 0.
  Vector times(std::span<const float> inputs, std::size_t first_row = 0) const;
  Vector transposed_times(std::span<const float> outputs) const;
  /// Adds scale x outputs[i] x inputs[j] to each weight.
  void add_outer(float scale, std::span<const float> outputs, std::span<const float> inputs);

  void save(State& state, const std::string& name) const;
  void load(const State& state, const std::string& name);

 private:
  /// Columns are padded to whole cache lines, so that no vector load spans two.
  static constexpr std::size_t line = 16;
  static constexpr std::size_t padded(std::size_t rows) { return (rows + line - 1) / line * line; }

  using Lines = std::vector<float, boost::alignment::aligned_allocator<float, line * sizeof(float)>>;

  float* weights() const {
    if (!waiting_outputs_.empty()) add_waiting();
    return weights_.data();
  }
  void add_waiting() const;

  std::size_t rows_;
  std::size_t columns_;
  std::size_t stride_;
  mutable Lines weights_;
  mutable Lines sums_;
  // Outer products wait until the weights are read, so that one pass over the weights adds several. The order
  // of the additions stays the same.
  mutable Lines waiting_outputs_;
  mutable Vector waiting_gains_;
};

void save_floats(State& state, const std::string& name, const Vector& values);
/// The saved array must have the size of `values`.
void load_floats(const State& state, const std::string& name, Vector& values);

}  // namespace tapline
