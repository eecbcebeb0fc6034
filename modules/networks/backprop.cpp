#include <cmath>
#include <numeric>

#include "modules/core/random.hpp"
#include "modules/networks/network.hpp"
#include "modules/parts/activities.hpp"
#include "modules/parts/multiplier_array.hpp"
#include "modules/parts/palette.hpp"

namespace tapline {
namespace {

/// A perceptron with one hidden layer. It keeps the pairs that it is shown, and when learning is over trains
/// on all of them from its seeded start, so that it forgets no earlier sequence.
class Backprop final : public Network {
 public:
  explicit Backprop(const Setup& setup)
      : cs_frames_(*setup.ports.at("cs").frames),
        us_frames_(*setup.ports.at("us").frames),
        epochs_(setup.parameters.whole("epochs")),
        rate_(setup.parameters.real("rate")),
        jitter_(setup.parameters.real("jitter")),
        seed_(Random{setup.seed, setup.parameters.whole("seed")}.next()),
        hidden_(setup.parameters.whole("hidden"), cs_frames_.pixels() + 1),
        output_(us_frames_.pixels() + 1, hidden_.rows() + 1),
        mean_(cs_frames_.pixels()),
        array_(setup.parameters),
        bus_(cs_frames_.pixels() + us_frames_.pixels() + 1, setup.parameters.whole("bus"), Bits{8}) {}

  Lesson learn(FrameId cs, FrameId us, Place /*place*/) override {
    cs_.push_back(cs);
    us_.push_back(us);
    palette_.see(us_frames_, us);
    ++lessons_;
    return {bus_.pass()};
  }

  Cycles settle() override {
    if (trained_ == cs_.size()) return {};
    trained_ = cs_.size();
    measure_inputs();
    Random random{seed_};
    for (std::size_t input = 0; input < hidden_.columns(); ++input) {
      for (float& weight : hidden_.column(input)) weight = static_cast<float>(2 * random.unit() - 1);
    }
    output_ = Matrix(output_.rows(), output_.columns());

    std::vector<std::size_t> order(trained_);
    std::iota(order.begin(), order.end(), 0);
    for (std::uint64_t epoch = 0; epoch < epochs_; ++epoch) {
      const double rate = rate_ * static_cast<double>(epochs_ - epoch) / static_cast<double>(epochs_);
      for (std::size_t at = 0; at < order.size(); ++at) {
        std::swap(order[at], order[at + random.below(order.size() - at)]);
        train(order[at], static_cast<float>(rate), random);
      }
    }
    const std::uint64_t steps = epochs_ * trained_;
    presentations_ += steps;
    return array_.multiply(hidden_, steps) + array_.multiply(output_, 2 * steps) +
           array_.update(hidden_, steps) + array_.update(output_, steps) + steps * bus_.pass();
  }

  Cycles recall(FrameId cs, Response& response) override {
    if (trained_ == 0) return {};
    Vector outputs = output_.times(hidden_layer(standardised(input_activities_of(cs_frames_, cs))));
    for (float& output : outputs) output = std::clamp(output, -1.F, 1.F);
    levels_ = levels_of(outputs);
    response.associations.push_back(
        {.frame = round_levels(us_frames_, levels_, palette_.answer_shades()), .field = levels_});
    response.match = 1;
    return array_.multiply(hidden_) + array_.multiply(output_);
  }

  Hardware hardware(const Capacity& /*upstream*/) const override {
    const std::size_t weights = hidden_.size() + output_.size() + mean_.size();
    Hardware parts = array_.hardware(weights, MultiplierArray::float_bits);
    return parts += {.rams = {bus_.ram("pairs", cs_.size(), presentations_, lessons_)}};
  }

  Statistics statistics() const override { return {{"pairs", cs_.size()}, {"updates", presentations_}}; }

  void list_frames(HeldFrames& held) const override {
    held.add(cs_);
    held.add(us_);
  }

  State save() const override {
    State state{{{"cs", FrameList{cs_frames_.pixels(), cs_}},
                 {"us", FrameList{us_frames_.pixels(), us_}},
                 {"trained", Wholes{trained_}}}};
    hidden_.save(state, "hidden");
    output_.save(state, "output");
    return state;
  }

  void load(const State& state) override {
    const auto& cs = state.get<FrameList>("cs");
    const auto& us = state.get<FrameList>("us");
    State::require(cs.pixels == cs_frames_.pixels() && us.pixels == us_frames_.pixels() &&
                   cs.frames.size() == us.frames.size() && std::ranges::count(cs.frames, no_frame) == 0);
    cs_ = cs.frames;
    us_ = us.frames;
    trained_ = state.whole("trained", cs_.size());
    hidden_.load(state, "hidden");
    output_.load(state, "output");
    for (const FrameId frame : us_) palette_.see(us_frames_, frame);
    if (trained_ > 0) measure_inputs();
  }

 private:
  /// Inputs are centred, and scaled to a mean length of 1, so that one rate suits frames of any size.
  void measure_inputs() {
    const float share = 1 / static_cast<float>(trained_);
    std::ranges::fill(mean_, 0.F);
    for (std::size_t pair = 0; pair < trained_; ++pair) {
      add_scaled(mean_, share, input_activities_of(cs_frames_, cs_[pair]));
    }
    // The 1 keeps the scale finite when all inputs are alike. An inverted pixel adds up to 4.
    float spread = 1 + static_cast<float>(4 * jitter_) * static_cast<float>(mean_.size());
    for (std::size_t pair = 0; pair < trained_; ++pair) {
      Vector input = input_activities_of(cs_frames_, cs_[pair]);
      add_scaled(input, -1, mean_);
      spread += share * dot(input, input);
    }
    scale_ = 1 / std::sqrt(spread);
  }

  /// Both layers have a last input of 1, for their biases.
  Vector standardised(Vector input) const {
    for (std::size_t at = 0; at < input.size(); ++at) input[at] = (input[at] - mean_[at]) * scale_;
    input.push_back(1);
    return input;
  }

  /// The sigmoid x / (1 + |x|) needs no library function, whose last bit may vary.
  Vector hidden_layer(const Vector& input) const {
    Vector hidden = hidden_.times(input);
    for (float& sum : hidden) sum /= 1 + std::abs(sum);
    hidden.push_back(1);
    return hidden;
  }

  void train(std::size_t pair, float rate, Random& random) {
    Vector input = input_activities_of(cs_frames_, cs_[pair]);
    for (float& pixel : input) pixel = random.unit() < jitter_ ? -pixel : pixel;
    input = standardised(std::move(input));
    const Vector hidden = hidden_layer(input);
    const Vector output = output_.times(hidden);

    Vector error = activities_of(us_frames_, us_[pair]);
    for (std::size_t at = 0; at < error.size(); ++at) error[at] -= std::clamp(output[at], -1.F, 1.F);
    Vector blame = output_.transposed_times(error);
    for (std::size_t at = 0; at < hidden_.rows(); ++at) {
      const float slope = 1 - std::abs(hidden[at]);
      blame[at] *= slope * slope;
    }
    output_.add_outer(rate / dot(hidden, hidden), error, hidden);
    hidden_.add_outer(rate * static_cast<float>(hidden_.rows()) / static_cast<float>(error.size()), blame,
                      input);
  }

  const FrameStore& cs_frames_;
  FrameStore& us_frames_;
  std::uint64_t epochs_;
  double rate_;
  double jitter_;
  std::uint64_t seed_;

  Sequence cs_;
  Sequence us_;
  std::size_t trained_ = 0;  ///< The weights were trained on this many of the pairs.
  Matrix hidden_;
  Matrix output_;
  Vector mean_;
  float scale_ = 1;
  Palette palette_;
  Levels levels_;

  MultiplierArray array_;
  FramePort bus_;
  std::uint64_t lessons_ = 0;
  std::uint64_t presentations_ = 0;
};

}  // namespace

std::unique_ptr<Network> make_backprop(const Setup& setup) { return std::make_unique<Backprop>(setup); }

Kind backprop_kind() {
  return network_kind(
      {.name = "backprop",
       .description = "A perceptron with a hidden layer, trained in epochs once learning is over.",
       .parameters = MultiplierArray::with_parameters(
           {whole_parameter("hidden", 128, 1, 100'000, "neurons", "The size of the hidden layer."),
            whole_parameter("epochs", 600, 1, 1'000'000, "epochs", "Passes over all pairs."),
            real_parameter("rate", 1, 0, 2, "The first epoch's learning rate. It falls evenly towards 0."),
            real_parameter("jitter", 0.05, 0, 0.5, "The chance that training inverts a pixel of the CS."),
            whole_parameter("seed", 0, 0, 1'000'000'000, "", "Varies training within one experiment's seed."),
            bus_parameter()}),
       .statistics = {{"pairs", "pairs", "Kept for training."},
                      {"updates", "updates", "Of the weights: one for each pair in each epoch."}},
       .provides = provides_field,
       .host_bytes =
           [](const Parameters& parameters, std::size_t inputs, std::size_t outputs) {
             return Matrix::bytes(parameters.whole("hidden") + 1, inputs + outputs + 2);
           }},
      make_backprop);
}

}  // namespace tapline
