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
    std::ranges::copy(activities_of(us_frames_, us), std::back_inserter(pattern));
    if (!projects_) return {store(1, pattern)};

    // What the weights cannot yet reproduce. The second pass removes the rounding errors of the first.
    for (int pass = 0; pass < 2; ++pass) add_scaled(pattern, -1, weights_.times(pattern));
    const float novelty = dot(pattern, pattern);
    const bool known = novelty < negligible * static_cast<float>(pattern.size());
    return {array_.multiply(weights_, 2) + (known ? Cycles{} : store(1 / novelty, pattern))};
  }

  Cycles recall(FrameId cs, Response& response) override {
    if (patterns_ == 0) return {};
    const Vector sums = weights_.times(clamp_to(cs));
    Vector free_sums(sums.data() + clamped_, sums.data() + sums.size());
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

  State save() const override {
    State state{{{"patterns", Wholes{patterns_}}}};
    save_floats(state, "weights", weights_.weights());
    palette_.save(state);
    return state;
  }

  void load(const State& state) override {
    patterns_ = state.whole("patterns", limits::script_steps);
    load_floats(state, "weights", weights_.weights());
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

  Cycles store(float scale, const Vector& pattern) {
    ++patterns_;
    weights_.add_outer(scale, pattern, pattern);
    return array_.update(weights_);
  }

  /// Updates each free neuron, keeps their input sums in step, and returns the largest move.
  float sweep(Vector& state, Vector& sums) const {
    float largest = 0;
    for (std::size_t neuron = 0; neuron < free_; ++neuron) {
      const std::span<const float> column = weights_.column(clamped_ + neuron).subspan(clamped_);
      const float move =
          response_to(sums[neuron] - column[neuron] * state[neuron], column[neuron]) - state[neuron];
      state[neuron] += move;
      add_scaled(sums, move, column);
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
