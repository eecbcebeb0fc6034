#pragma once

#include "modules/parts/multiplier_array.hpp"

namespace tapline {

/// One layer of synapses from every input to every output, as the baselines have them.
class Synapses {
 public:
  Synapses(const Parameters& parameters, std::size_t inputs, std::size_t outputs);

  /// `rule`, `ridge` and those of the hardware.
  static std::vector<ParameterSpec> parameters();
  static std::uint64_t host_bytes(const Parameters& parameters, std::size_t inputs, std::size_t outputs);

  Cycles learn(const Vector& input, const Vector& output);
  /// The sums of the output neurons, on the scale of the outputs that were learned. Needs at least one pair.
  Vector respond(const Vector& input);
  /// What the hardware takes for that many responses.
  Cycles count_responses(std::uint64_t times) { return array_.multiply(weights_, times); }

  std::uint64_t pairs() const { return pairs_; }
  Hardware hardware() const;
  State save() const;
  void load(const State& state);

 private:
  Cycles add_covariance(const Vector& input, const Vector& output);
  Cycles project(const Vector& input, const Vector& output);
  void measure_outputs();

  bool projects_;
  Matrix weights_;  ///< Under the covariance rule, the sums of products; the means come off in `respond`.
  Matrix inverse_;  ///< Of the inputs' sums of products plus the ridge. Only for projection.
  Vector input_sums_;
  Vector output_sums_;
  Vector output_squares_;
  Vector output_means_;  ///< Empty until `respond` needs them after a lesson.
  double spread_ = 0;    ///< The sum of the outputs' variances.
  std::uint64_t pairs_ = 0;
  MultiplierArray array_;
};

}  // namespace tapline
