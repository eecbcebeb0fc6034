#include "modules/parts/synapses.hpp"

#include <cmath>

namespace tapline {
namespace {

/// The side of the matrix that only the projection rule needs.
std::size_t inverse_side(const Parameters& parameters, std::size_t inputs) {
  return parameters.choice("rule") == "projection" ? inputs : 0;
}

}  // namespace

Synapses::Synapses(const Parameters& parameters, std::size_t inputs, std::size_t outputs)
    : projects_(inverse_side(parameters, inputs) > 0),
      weights_(outputs, inputs),
      inverse_(inverse_side(parameters, inputs), inverse_side(parameters, inputs)),
      input_sums_(inputs),
      output_sums_(outputs),
      output_squares_(outputs),
      array_(parameters) {
  for (std::size_t at = 0; at < inverse_.rows(); ++at) {
    inverse_.column(at)[at] = static_cast<float>(1 / parameters.real("ridge"));
  }
}

std::vector<ParameterSpec> Synapses::parameters() {
  return MultiplierArray::with_parameters(
      {choice_parameter("rule", {"covariance", "projection"},
                        "Hebbian covariance, or the least-squares weights, which suit correlated frames."),
       real_parameter("ridge", 4, 0.01, 1e6,
                      "Under projection, more tolerates more noise and stores less.")});
}

std::uint64_t Synapses::host_bytes(const Parameters& parameters, std::size_t inputs, std::size_t outputs) {
  return Matrix::bytes(outputs + 1 + inverse_side(parameters, inputs), inputs + 1);
}

Cycles Synapses::learn(const Vector& input, const Vector& output) {
  ++pairs_;
  return projects_ ? project(input, output) : add_covariance(input, output);
}

Cycles Synapses::add_covariance(const Vector& input, const Vector& output) {
  weights_.add_outer(1, output, input);
  output_means_.clear();
  add_scaled(input_sums_, 1, input);
  add_scaled(output_sums_, 1, output);
  for (std::size_t at = 0; at < output.size(); ++at) output_squares_[at] += output[at] * output[at];
  return array_.update(weights_);
}

/// A step of recursive least squares.
Cycles Synapses::project(const Vector& input, const Vector& output) {
  const Vector gain = inverse_.times(input);
  const float share = 1 / (1 + dot(input, gain));
  Vector error = output;
  add_scaled(error, -1, weights_.times(input));
  weights_.add_outer(share, error, gain);
  inverse_.add_outer(-share, gain, gain);
  return array_.multiply(inverse_) + array_.multiply(weights_) + array_.update(weights_) +
         array_.update(inverse_);
}

Vector Synapses::respond(const Vector& input) {
  if (projects_) return weights_.times(input);
  // Centred by multiplying, not dividing, so that the sums of small black-and-white sets are exact.
  const auto pairs = static_cast<float>(pairs_);
  Vector centred(input.size());
  add_scaled(centred, pairs, input);
  add_scaled(centred, -1, input_sums_);
  Vector drive(output_sums_.size());
  add_scaled(drive, pairs, weights_.times(centred));
  add_scaled(drive, -dot(input_sums_, centred), output_sums_);

  // The gain gives the drive the spread of a learned output, however often each pair was shown.
  if (output_means_.empty()) measure_outputs();
  Vector sums = output_means_;
  double energy = 0;
  for (const float value : drive) energy += static_cast<double>(value) * value;
  if (spread_ > 0 && energy > 0) add_scaled(sums, static_cast<float>(std::sqrt(spread_ / energy)), drive);
  return sums;
}

void Synapses::measure_outputs() {
  const auto pairs = static_cast<float>(pairs_);
  spread_ = 0;
  for (std::size_t at = 0; at < output_sums_.size(); ++at) {
    const float mean = output_means_.emplace_back(output_sums_[at] / pairs);
    spread_ += output_squares_[at] / pairs - mean * mean;
  }
}

Hardware Synapses::hardware() const {
  if (projects_) {
    return array_.hardware(weights_.size() + inverse_.size(), MultiplierArray::float_bits);
  }
  // Two-state neurons make each sum a count.
  return array_.hardware(weights_.size() + input_sums_.size() + output_sums_.size(),
                         address_bits(pairs_ + 1));
}

State Synapses::save() const {
  State state{{{"pairs", Wholes{pairs_}}}};
  weights_.save(state, "weights");
  inverse_.save(state, "inverse");
  save_floats(state, "input_sums", input_sums_);
  save_floats(state, "output_sums", output_sums_);
  save_floats(state, "output_squares", output_squares_);
  return state;
}

void Synapses::load(const State& state) {
  output_means_.clear();
  pairs_ = state.whole("pairs", limits::script_steps);
  weights_.load(state, "weights");
  inverse_.load(state, "inverse");
  load_floats(state, "input_sums", input_sums_);
  load_floats(state, "output_sums", output_sums_);
  load_floats(state, "output_squares", output_squares_);
}

}  // namespace tapline
