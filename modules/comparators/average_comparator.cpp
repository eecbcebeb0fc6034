#include <algorithm>
#include <cmath>
#include <utility>

#include "modules/comparators/voting.hpp"
#include "modules/parts/dense_kernels.hpp"

namespace tapline {
namespace {

enum class Coefficients : std::uint8_t { equal, delay, match };

Coefficients coefficients_of(const std::string& name) {
  if (name == "equal") return Coefficients::equal;
  return name == "delay" ? Coefficients::delay : Coefficients::match;
}

void add_levels(Levels& sums, double weight, const Levels& levels) {
  kernels::add_scaled(sums, weight, levels.data());
}

int largest_difference(Pixels a, Pixels b) {
  std::uint8_t largest = 0;
  for (std::size_t at = 0; at < a.size(); ++at) {
    const auto difference = static_cast<std::uint8_t>(a[at] > b[at] ? a[at] - b[at] : b[at] - a[at]);
    largest = largest > difference ? largest : difference;
  }
  return largest;
}

/// The comparator units of Wang and Alkon (1995, section 3).
class AverageComparator final : public BlendingComparator {
 public:
  explicit AverageComparator(const Setup& setup)
      : BlendingComparator(setup),
        delays_(setup.ports.at("in").delays),
        coefficients_(coefficients_of(setup.parameters.choice("coefficients"))),
        confidence_(setup.parameters.fraction("confidence")),
        shades_(static_cast<unsigned>(setup.parameters.whole("shades"))),
        tolerance_(setup.parameters.real("tolerance")),
        grey_tolerance_(setup.parameters.real("grey_tolerance")),
        ram_(frames().pixels(), setup.parameters.whole("lanes"), Bits{8}),
        blank_(frames().pixels()),
        ballots_(delays_.size()),
        sums_(frames().pixels() + 1) {}

  Hardware hardware(const Capacity& /*upstream*/) const override {
    // Each answer is held as recalled and as scaled, with its end flag and coefficient.
    const std::uint64_t reads = comparisons_ + averaged_;
    return {.rams = {ram_.ram("answers", 2 * ballots_.size(), reads, 2 * frames_in_),
                     {"coefficients", ballots_.size(), Bits{16}, Bits{}, frames_in_ * Bits{16}}},
            .lanes = {
                {"sums", Operation::add, ram_.word_pixels(), Bits{8}, reads * frames().pixels()},
                {"scales", Operation::multiply, ram_.word_pixels(), Bits{8}, averaged_ * frames().pixels()}}};
  }

  void list_frames(HeldFrames& held) const override {
    for (const Ballot& ballot : ballots_) held.add(ballot.frame);
  }

  Statistics statistics() const override { return {{"comparisons", comparisons_}, {"outvoted", outvoted_}}; }

 private:
  /// One network's answer; the mean of them, if it has a set.
  struct Ballot {
    FrameId frame = no_frame;  ///< As recalled, before any scaling.
    Levels output;
    double weight = 0;
    std::size_t input = 0;
    bool grouped = false;
  };
  using Group = std::vector<std::size_t>;

  Cycles count(std::size_t input, const Answer& answer) override {
    gather(ballots_[cast_], answer);
    ++frames_in_;
    if (!answer.last) return ram_.pass();
    ballots_[cast_].input = input;
    ballots_[cast_].weight = coefficient(input, answer);
    comparisons_ += cast_++;
    return cast_ * ram_.pass();
  }

  Verdict elect(std::uint32_t voters) override {
    const bool tied = find_largest_group();
    const Group& group = largest_;
    Verdict verdict = judge(no_frame, static_cast<std::uint32_t>(group.size()), voters, tied, confidence_);
    if (verdict.content == Content::end) {
      verdict.frame = average(group);
      if (verdict.frame != no_frame) verdict.content = Content::frame;
      verdict.winner = static_cast<std::uint32_t>(ballots_[group.front()].input);
      verdict.cycles += (group.size() + 1) * ram_.pass();
      averaged_ += group.size();
    }
    outvoted_ += cast_ - group.size();
    return verdict;
  }

  void clear_votes() override { cast_ = 0; }

  void gather(Ballot& ballot, const Answer& answer) {
    ballot.frame = answer.frame;
    ballot.grouped = false;
    if (answer.field.empty()) {
      TargetLevels(frames(), answer.frame).copy_to(ballot.output);
    } else {
      ballot.output.assign(answer.field.begin(), answer.field.end());
    }
    if (answer.last && set_size_ == 0) return;

    if (set_size_++ == 0) set_sums_.assign(ballot.output.size(), 0);
    add_levels(set_sums_, 1, ballot.output);
    if (!answer.last) return;
    ballot.output = set_sums_;
    kernels::divide(ballot.output, std::exchange(set_size_, 0));
    ballot.frame = round_levels(frames(), ballot.output, all_shades);
  }

  double coefficient(std::size_t input, const Answer& answer) const {
    if (coefficients_ == Coefficients::match) return answer.match;
    if (coefficients_ == Coefficients::equal) return 1;
    return 1 / static_cast<double>(std::max(delays_[input], Steps{1}).count);
  }

  unsigned shades() const {
    if (shades_ > 0) return shades_;
    return palette().grey() ? all_shades : 2;
  }

  bool conflict(const Ballot& a, const Ballot& b) const {
    if (a.frame == b.frame) return false;
    if (std::abs(a.output.back() - b.output.back()) > half_level) return true;
    // Rounded up, since the blend of black and white is stored as 127.
    const double most =
        std::ceil(palette().grey() ? grey_tolerance_ * palette().range() : tolerance_ * full_level);
    return largest_difference(pixels_of(a), pixels_of(b)) > most;
  }

  Pixels pixels_of(const Ballot& ballot) const {
    return ballot.frame == no_frame ? blank_ : frames()[ballot.frame];
  }

  /// Each answer that is in no group yet starts one, which the others join in order if they conflict with no
  /// member. Returns whether another group is as large as `largest_`.
  bool find_largest_group() {
    largest_.clear();
    bool tied = false;
    for (std::size_t first = 0; first < cast_; ++first) {
      if (ballots_[first].grouped) continue;
      group_ = {first};
      for (std::size_t other = 0; other < cast_; ++other) {
        const auto objects = [&](std::size_t member) { return conflict(ballots_[member], ballots_[other]); };
        if (other == first || std::ranges::any_of(group_, objects)) continue;
        group_.push_back(other);
        ballots_[other].grouped = true;
      }
      if (group_.size() >= largest_.size()) tied = group_.size() == largest_.size();
      if (group_.size() > largest_.size()) std::swap(group_, largest_);
    }
    return tied;
  }

  FrameId average(const Group& group) {
    std::ranges::fill(sums_, 0.0);
    double weights = 0;
    for (const std::size_t member : group) {
      add_levels(sums_, ballots_[member].weight, ballots_[member].output);
      weights += ballots_[member].weight;
    }
    kernels::divide(sums_, weights);
    return round_levels(frames(), sums_, shades());
  }

  std::vector<Steps> delays_;
  Coefficients coefficients_;
  Fraction confidence_;
  unsigned shades_;
  double tolerance_;
  double grey_tolerance_;
  FramePort ram_;
  std::vector<std::uint8_t> blank_;  ///< The pixels of the end marker.

  std::vector<Ballot> ballots_;
  std::size_t cast_ = 0;
  Levels set_sums_;
  std::uint32_t set_size_ = 0;
  Group group_;
  Group largest_;
  Levels sums_;

  std::uint64_t frames_in_ = 0;
  std::uint64_t comparisons_ = 0;
  std::uint64_t averaged_ = 0;
  std::uint64_t outvoted_ = 0;
};

}  // namespace

std::unique_ptr<Comparator> make_average_comparator(const Setup& setup) {
  return std::make_unique<AverageComparator>(setup);
}

Kind average_comparator_kind() {
  return comparator_kind(
      {.name = "average_comparator",
       .description = "Takes the weighted average of the answers that agree, and rounds it to shades (1995).",
       .parameters =
           {choice_parameter("coefficients", {"equal", "delay", "match"},
                             "Each network's weight: 1, one over its delay, or the similarity of its match."),
            fraction_parameter("confidence", {2, 3}, "The share of the carrying networks that must agree."),
            whole_parameter("shades", 0, 0, all_shades, "shades",
                            "Of the output. 0 means 2, or 256 once a grey frame has been learned."),
            real_parameter("tolerance", 0.5, 0, 1,
                           "Answers conflict if a pixel differs by more than this share of the range."),
            real_parameter("grey_tolerance", 0.25, 0, 1, "The same, once a grey frame has been learned."),
            lanes_parameter()},
       .statistics = {{"comparisons", "frames", "Pairs of answers checked for a conflict."},
                      {"outvoted", "answers", "Left out of the largest group."}},
       .keeps_binary = [](const Parameters& parameters) { return parameters.whole("shades") <= 2; },
       .conflict =
           [](const Parameters& parameters) {
             return parameters.whole("shades") == 1 ? "shades must be at least 2, or 0 to suit the data" : "";
           }},
      make_average_comparator);
}

}  // namespace tapline
