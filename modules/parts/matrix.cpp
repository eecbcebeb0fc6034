#include "modules/parts/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tapline {

Matrix::Matrix(std::size_t rows, std::size_t columns)
    : rows_(rows), columns_(columns), stride_(padded(rows)), weights_(stride_ * columns) {}

Vector Matrix::times(std::span<const float> inputs, std::size_t first_row) const {
  const std::size_t start = first_row - first_row % line;
  sums_.assign(stride_ - start, 0);
  kernels::add_columns(sums_, weights() + start, stride_, inputs);
  return {sums_.data() + (first_row - start), sums_.data() + (rows_ - start)};
}

Vector Matrix::transposed_times(std::span<const float> outputs) const {
  Vector inputs(columns_);
  for (std::size_t at = 0; at < columns_; ++at) inputs[at] = dot(outputs, column(at));
  return inputs;
}

void Matrix::add_outer(float scale, std::span<const float> outputs, std::span<const float> inputs) {
  const std::size_t waiting = waiting_outputs_.size() / stride_;
  waiting_outputs_.resize((waiting + 1) * stride_);
  std::ranges::copy(outputs.first(rows_), &waiting_outputs_[waiting * stride_]);
  waiting_gains_.resize((waiting + 1) * columns_);
  float* gains = &waiting_gains_[waiting * columns_];
  for (std::size_t at = 0; at < columns_; ++at) gains[at] = scale * inputs[at];
  constexpr std::size_t most_waiting = 16;
  if (waiting + 1 == most_waiting) add_waiting();
}

void Matrix::add_waiting() const {
  kernels::add_product(weights_, stride_, waiting_outputs_, waiting_gains_.data());
  waiting_outputs_.clear();
  waiting_gains_.clear();
}

void Matrix::save(State& state, const std::string& name) const {
  Reals saved;
  saved.reserve(size());
  for (std::size_t at = 0; at < columns_; ++at)
    saved.insert(saved.end(), column(at).begin(), column(at).end());
  state.arrays[name] = std::move(saved);
}

void Matrix::load(const State& state, const std::string& name) {
  Vector saved(size());
  load_floats(state, name, saved);
  for (std::size_t at = 0; at < columns_; ++at) std::copy_n(&saved[at * rows_], rows_, column(at).begin());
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
