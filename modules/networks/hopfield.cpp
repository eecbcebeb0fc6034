#include <fmt/format.h>

#include <cmath>

#include "modules/networks/network.hpp"
#include "modules/parts/activities.hpp"
#include "modules/parts/multiplier_array.hpp"
#include "modules/parts/palette.hpp"

namespace tapline {
namespace {

/// One auto-associative network over the CS, the US and the end flag, side by side. Recall clamps the CS and
/// lets the other neurons, one at a time, move to their least energy.
class Hopfield final : public Network {
 public:
  explicit Hopfield(const Setup& setup)
      : cs_frames_(*setup.ports.at("cs").frames),
        us_frames_(*setup.ports.at("us").frames),
        projects_(setup.parameters.choice("rule") == "projection"),
        most_sweeps_(setup.parameters.whole("sweeps")),
        clamped_(cs_frames_.pixels()),
        free_(us_frames_.pixels() + 1),
        weights_(clamped_ + free_, clamped_ + free_),
        array_(setup.parameters) {}

  Lesson learn(FrameId cs, FrameId us, Place /*place*/) override {
    palette_.see(us_frames_, us);
    Vector pattern = clamp_to(cs);
    const Vector response = activities_of(us_frames_, us);
    pattern.insert(pattern.end(), response.begin(), response.end());
    if (!projects_) return {store(1, pattern)};

    // What the weights cannot yet reproduce. The second pass removes the rounding errors of the first, and
    // the host leaves it out where it cannot change the verdict.
    const float least_novelty = negligible * static_cast<float>(pattern.size());
    float novelty = keep_residual(pattern);
    if (novelty >= least_novelty || novelty * most_growth() >= least_novelty)
      novelty = keep_residual(pattern);
    const bool known = novelty < least_novelty;
    return {array_.multiply(weights_, 2) + (known ? Cycles{} : store(1 / novelty, pattern))};
  }

  Cycles recall(FrameId cs, Response& response) override {
    if (patterns_ == 0) return {};
    Vector free_sums = weights_.times(clamp_to(cs), clamped_);
    for (std::size_t neuron = clamped_ + own_weights_.size(); neuron < weights_.rows(); ++neuron)
      own_weights_.push_back(weights_.column(neuron)[neuron]);
    Vector state(free_);
    std::uint64_t sweeps = 0;
    bool at_rest = false;
    for (; !at_rest && sweeps < most_sweeps_; ++sweeps) at_rest = sweep(state, free_sums) <= settled;
    sweeps_ += sweeps;
    const Cycles cycles = array_.multiply(free_, clamped_) + array_.multiply(free_, free_, sweeps);
    if (!at_rest) return cycles;

    levels_ = levels_of(state);
    response.associations.push_back(
        {.frame = round_levels(us_frames_, levels_, palette_.answer_shades()), .field = levels_});
    response.match = 1;
    return cycles;
  }

  Hardware hardware(const Capacity& /*upstream*/) const override {
    // The weights are symmetric, and a Hebbian weight of black-and-white patterns is a count.
    const bool counts = !projects_ && !palette_.grey();
    return array_.hardware(weights_.rows() * (weights_.rows() + 1) / 2,
                           counts ? address_bits(patterns_ + 1) : MultiplierArray::float_bits);
  }

  Statistics statistics() const override { return {{"patterns", patterns_}, {"sweeps", sweeps_}}; }

  std::vector<std::string> warnings() const override {
    if (!projects_ || patterns_ <= clamped_) return {};
    return {
        fmt::format("saturated: a CS of {} pixels cannot tell its {} patterns apart", clamped_, patterns_)};
  }

  void list_frames(HeldFrames& /*held*/) const override {}

  State save() const override {
    State state{{{"patterns", Wholes{patterns_}}}};
    weights_.save(state, "weights");
    palette_.save(state);
    return state;
  }

  void load(const State& state) override {
    patterns_ = state.whole("patterns", limits::script_steps);
    weights_.load(state, "weights");
    weights_change();
    palette_.load(state);
  }

 private:
  static constexpr float negligible = 1e-5F;
  static constexpr float settled = 1.F / 1024;  ///< An eighth of a shade.

  /// Under projection the CS is amplified. That leaves a stored pair's US the state of least energy, and
  /// makes the way there short even when frames are much alike.
  Vector clamp_to(FrameId cs) const {
    Vector clamped(clamped_);
    add_scaled(clamped, projects_ ? 16 : 1, input_activities_of(cs_frames_, cs));
    return clamped;
  }

  /// Takes from the pattern what the weights reproduce of it, and returns the squared length of the rest.
  float keep_residual(Vector& pattern) const {
    add_scaled(pattern, -1, weights_.times(pattern));
    return dot(pattern, pattern);
  }

  /// An upper bound on the factor by which `keep_residual` can raise a squared length. In exact arithmetic
  /// that is the sum of the squares of (identity - weights). The margins cover rounding, for up to 65,536
  /// neurons.
  float most_growth() {
    if (most_growth_) return *most_growth_;
    float squares = 0;
    Vector column;
    for (std::size_t neuron = 0; neuron < weights_.columns(); ++neuron) {
      column.assign(weights_.column(neuron).begin(), weights_.column(neuron).end());
      column[neuron] -= 1;
      squares += dot(column, column);
    }
    return most_growth_.emplace(1.5F * squares + 5);
  }

  void weights_change() {
    most_growth_.reset();
    own_weights_.clear();
  }

  Cycles store(float scale, const Vector& pattern) {
    weights_change();
    ++patterns_;
    weights_.add_outer(scale, pattern, pattern);
    return array_.update(weights_);
  }

  /// Updates each free neuron, keeps their input sums in step, and returns the largest move.
  float sweep(Vector& state, Vector& sums) const {
    float largest = 0;
    for (std::size_t neuron = 0; neuron < free_; ++neuron) {
      const float own = own_weights_[neuron];
      const float move = response_to(sums[neuron] - own * state[neuron], own) - state[neuron];
      if (move == 0) continue;
      state[neuron] += move;
      add_scaled(sums, move, weights_.column(clamped_ + neuron).subspan(clamped_));
      largest = std::max(largest, std::abs(move));
    }
    return largest;
  }

  /// Hebbian neurons have two states. The others are graded, so that they can hold grey.
  float response_to(float others, float own_weight) const {
    if (!projects_) return others > 0 ? 1 : -1;
    return 1 - own_weight < settled ? 0 : std::clamp(others / (1 - own_weight), -1.F, 1.F);
  }

  const FrameStore& cs_frames_;
  FrameStore& us_frames_;
  bool projects_;
  std::uint64_t most_sweeps_;
  std::size_t clamped_;
  std::size_t free_;
  Matrix weights_;
  std::uint64_t patterns_ = 0;
  // Worked out from the weights when first needed.
  std::optional<float> most_growth_;
  Vector own_weights_;  ///< From each free neuron to itself.
  Palette palette_;
  Levels levels_;
  MultiplierArray array_;
  std::uint64_t sweeps_ = 0;
};

}  // namespace

std::unique_ptr<Network> make_hopfield(const Setup& setup) { return std::make_unique<Hopfield>(setup); }

Kind hopfield_kind() {
  return network_kind(
      {.name = "hopfield",
       .description = "An auto-associative network that stores CS and US side by side, and completes the US.",
       .parameters = MultiplierArray::with_parameters(
           {choice_parameter(
                "rule", {"projection", "hebb"},
                "The projection rule stores correlated patterns; Hebb's needs uncorrelated ones."),
            free_on_load(
                whole_parameter("sweeps", 100, 1, 100'000, "sweeps",
                                "Updates of each neuron; if they do not settle, it does not know."))}),
       .statistics = {{"patterns", "patterns", "Pairs that changed the weights."},
                      {"sweeps", "sweeps", "Updates of every free neuron, over all recalls."}},
       .provides = provides_field,
       .host_bytes =
           [](const Parameters& /*parameters*/, std::size_t inputs, std::size_t outputs) {
             return Matrix::bytes(inputs + outputs + 1, inputs + outputs + 1);
           }},
      make_hopfield);
}

}  // namespace tapline
