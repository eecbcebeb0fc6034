#pragma once

#include <vector>

#include "modules/parts/frame_port.hpp"
#include "modules/parts/matrix.hpp"

namespace tapline {

/// The hardware that works through dense weights: `engines` rows at a time, `lanes` weights of each in a
/// cycle.
class MultiplierArray {
 public:
  static constexpr Bits float_bits{32};

  explicit MultiplierArray(const Parameters& parameters)
      : lanes_(parameters.whole("lanes")),
        engines_(parameters.whole("engines")),
        pipeline_(parameters.whole("pipeline")) {}

  /// A kind's own parameters, followed by those of the array.
  static std::vector<ParameterSpec> with_parameters(std::vector<ParameterSpec> parameters) {
    const auto add = [&](ParameterSpec spec, const char* unit, const char* description) {
      spec.unit = unit;
      spec.description = description;
      parameters.push_back(std::move(spec));
    };
    add(lanes_parameter(), "weights", "Of one neuron, in one cycle.");
    add(engines_parameter(), "engines", "Neurons that are worked on at once.");
    add(pipeline_parameter(), "cycles", "Stages from a neuron's last weight to its output.");
    return parameters;
  }

  Cycles multiply(std::size_t rows, std::size_t columns, std::uint64_t times = 1) {
    read_ += times * rows * columns;
    return times * (Cycles{ceil_div(rows, engines_) * ceil_div(columns, lanes_)} + pipeline_);
  }
  Cycles multiply(const Matrix& matrix, std::uint64_t times = 1) {
    return multiply(matrix.rows(), matrix.columns(), times);
  }
  Cycles update(const Matrix& matrix, std::uint64_t times = 1) {
    written_ += times * matrix.size();
    return multiply(matrix, times);
  }

  Hardware hardware(std::uint64_t weights, Bits each) const {
    return {.rams = {{"weights", weights, each, read_ * each, written_ * each}},
            .lanes = {{"products", Operation::multiply, engines_ * lanes_, each, read_},
                      {"sums", Operation::add, engines_ * lanes_, each, read_}}};
  }

 private:
  std::uint64_t lanes_;
  std::uint64_t engines_;
  Cycles pipeline_;
  std::uint64_t read_ = 0;
  std::uint64_t written_ = 0;
};

}  // namespace tapline
