#include <utility>

#include "modules/comparators/voting.hpp"
#include "modules/parts/activities.hpp"
#include "modules/parts/synapses.hpp"

namespace tapline {
namespace {

/// Two-state neurons that sum the fields of the delayed synapses. It has no way to tell a wrong frame.
class ThresholdComparator : public BlendingComparator {
 public:
  explicit ThresholdComparator(const Setup& setup)
      : BlendingComparator(setup),
        threshold_(activity_of(setup.parameters.real("threshold") * full_level)),
        accepts_grey_(setup.parameters.choice("grey") == "threshold"),
        register_(frames().pixels() + 1, setup.parameters.whole("lanes"), MultiplierArray::float_bits),
        sums_(frames().pixels() + 1) {}

  Hardware hardware(const Capacity& /*upstream*/) const override {
    return {.registers = {{"sums", register_.frame_bits(), true}},
            .lanes = {{"sums", Operation::add, register_.word_pixels(), register_.pixel_bits(),
                       summed_ * sums_.size()}}};
  }

  void list_frames(HeldFrames& /*held*/) const override {}
  Statistics statistics() const override { return {{"fields", summed_}}; }

  std::vector<std::string> warnings() const override {
    if (!declines()) return {};
    return {
        "its two-state neurons cannot hold grey frames, so it recalls nothing; "
        "set its `grey` to `threshold` to recall them in black and white"};
  }

 protected:
  Vector fire(Vector sums) const {
    for (float& sum : sums) sum = sum > threshold_ ? 1 : -1;
    return sums;
  }

  /// From the mean of the fields. Adds any cycles beyond those of one threshold.
  virtual Vector next_state(const Vector& field, Cycles& /*cycles*/) { return fire(field); }

 private:
  Cycles count(std::size_t /*input*/, const Answer& answer) override {
    for (std::size_t at = 0; at < sums_.size(); ++at) sums_[at] += activity_of(answer.field[at]);
    ++fields_;
    ++summed_;
    return register_.pass();
  }

  Verdict elect(std::uint32_t voters) override {
    Verdict verdict{.content = Content::unknown, .votes = fields_, .voters = voters};
    if (fields_ == 0 || declines()) return verdict;
    for (float& sum : sums_) sum /= static_cast<float>(fields_);
    verdict.cycles += register_.pass();
    verdict.frame = round_levels(frames(), levels_of(next_state(sums_, verdict.cycles)), 2);
    verdict.content = verdict.frame == no_frame ? Content::end : Content::frame;
    return verdict;
  }

  void clear_votes() override {
    if (std::exchange(fields_, 0) > 0) std::ranges::fill(sums_, 0.F);
  }

  bool declines() const { return palette().grey() && !accepts_grey_; }

  float threshold_;
  bool accepts_grey_;
  FramePort register_;
  Vector sums_;
  std::uint32_t fields_ = 0;
  std::uint64_t summed_ = 0;
};

/// The same neurons, with symmetric synapses among them: h = S x + lambda (delayed field).
class AttractorComparator final : public ThresholdComparator {
 public:
  explicit AttractorComparator(const Setup& setup)
      : ThresholdComparator(setup),
        lambda_(static_cast<float>(setup.parameters.real("lambda"))),
        tau_(setup.parameters.whole("tau")),
        symmetric_(setup.parameters, frames().pixels() + 1, frames().pixels() + 1) {}

  Hardware hardware(const Capacity& upstream) const override {
    return symmetric_.hardware() += ThresholdComparator::hardware(upstream);
  }

  State save() const override {
    State state = symmetric_.save();
    state.arrays.merge(ThresholdComparator::save().arrays);
    return state;
  }

  void load(const State& state) override {
    symmetric_.load(state);
    ThresholdComparator::load(state);
  }

 private:
  Cycles learn(std::size_t input, const Answer& us) override {
    ThresholdComparator::learn(input, us);
    if (input > 0 || (us.content != Content::frame && us.content != Content::end)) return {};
    const Vector pattern = activities_of(frames(), us.frame);
    return symmetric_.learn(pattern, pattern);
  }

  Vector next_state(const Vector& field, Cycles& cycles) override {
    cycles += symmetric_.count_responses(tau_);
    Vector state = fire(field);
    for (std::uint64_t update = 0; update < tau_ && symmetric_.pairs() > 0; ++update) {
      Vector sums = symmetric_.respond(state);
      add_scaled(sums, lambda_, field);
      for (float& sum : sums) sum /= 1 + lambda_;
      const Vector before = std::exchange(state, fire(std::move(sums)));
      if (state == before) break;
    }
    return state;
  }

  float lambda_;
  std::uint64_t tau_;
  Synapses symmetric_;
};

Kind summing_kind(Kind kind, ComparatorFactory make) {
  kind.parameters.insert(
      kind.parameters.begin(),
      {real_parameter("threshold", 0.5, 0, 1, "A neuron fires above this, from 0 (background) to 1 (ink)."),
       choice_parameter("grey", {"decline", "threshold"},
                        "After learning grey frames: recall nothing, or recall in black and white.")});
  kind.statistics = {{"fields", "answers", "Added to the neurons' sums."}};
  kind.keeps_binary = always_binary;
  kind.needs = Extra::field;
  return comparator_kind(std::move(kind), std::move(make));
}

}  // namespace

std::unique_ptr<Comparator> make_threshold_comparator(const Setup& setup) {
  return std::make_unique<ThresholdComparator>(setup);
}

Kind threshold_comparator_kind() {
  return summing_kind({.name = "threshold_comparator",
                       .description = "Sums the networks' fields, and fires each pixel above a threshold.",
                       .parameters = {lanes_parameter()}},
                      make_threshold_comparator);
}

std::unique_ptr<Comparator> make_attractor_comparator(const Setup& setup) {
  return std::make_unique<AttractorComparator>(setup);
}

Kind attractor_comparator_kind() {
  std::vector<ParameterSpec> parameters = Synapses::parameters();
  for (ParameterSpec& parameter : parameters) {
    if (parameter.name == "rule" || parameter.name == "ridge") parameter.follows_upstream = parameter.name;
  }
  parameters.insert(
      parameters.begin(),
      {real_parameter("lambda", 2, 0, 1000,
                      "The strength of the delayed synapses, against the symmetric ones."),
       whole_parameter("tau", 4, 1, 10'000, "updates", "Of all neurons at once, in each step.")});
  return summing_kind(
      {.name = "attractor_comparator",
       .description =
           "A Hopfield network of the learned frames, which the networks' fields push to the next one.",
       .parameters = std::move(parameters),
       .host_bytes = Synapses::host_bytes},
      make_attractor_comparator);
}

}  // namespace tapline
