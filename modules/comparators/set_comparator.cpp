#include <utility>

#include "modules/comparators/comparator.hpp"
#include "modules/core/codebook.hpp"
#include "modules/frames/match_list.hpp"
#include "modules/parts/frame_port.hpp"

namespace tapline {
namespace {

class SetComparator final : public Comparator {
 public:
  explicit SetComparator(const Setup& setup)
      : confidence_(setup.parameters.fraction("confidence")),
        agreement_(Likeness::of(*setup.ports.at("in").frames, setup.parameters, "agreement")),
        codes_(setup.ports.at("in").codes),
        ram_(setup.ports.at("in"), setup.parameters.whole("lanes"), setup.pixel_bits),
        pipeline_(agreement_.exact() ? 0 : setup.parameters.whole("pipeline")),
        inputs_(setup.ports.at("in").delays.size()) {}

  Cycles take(std::size_t input, const Answer& answer) override {
    Cycles cycles{1};
    if (answer.mode != Mode::recall || answer.content == Content::blank) return cycles;
    if (answer.last) ++voters_;
    if (answer.content == Content::unknown) return cycles;

    if (candidates_.size() > 0) cycles += candidates_.size() * ram_.pass() + pipeline_;
    comparisons_ += candidates_.size();
    if (const auto position = candidates_.find(answer.frame, agreement_)) {
      Candidate& candidate = candidates_[*position];
      if (std::exchange(candidate.last_voter, input) != input) ++candidate.votes;
      return cycles;
    }
    candidates_.add({answer.frame, 1, input});
    return cycles + ram_.pass();
  }

  Verdict decide(Mode mode) override {
    // Networks that hear the mode at different times can disagree on it, and no vote may outlive its step.
    Verdict verdict = mode == Mode::recall ? count_votes() : Verdict{};
    if (verdict.content == Content::frame) {
      verdict.cycles += ram_.pass();
      ++frames_out_;
    }
    frames_in_ += candidates_.size();
    most_candidates_ = std::max(most_candidates_, candidates_.size());
    candidates_.clear();
    voters_ = 0;
    return verdict;
  }

  Hardware hardware(const Capacity& upstream) const override {
    // Other data may put all that a network holds on offer at once. The end marker is a candidate too.
    const std::uint64_t possible =
        codes_ ? std::min(upstream.associations, codes_->capacity() + 1) : upstream.associations;
    const std::uint64_t rows = std::max(most_candidates_, possible);
    // Beside its frame, a candidate has an end flag, its votes and its last voter.
    const Bits tally = Bits{1} + link_bits(inputs_) + address_bits(inputs_);
    Hardware parts = agreement_.exact() ? ram_.equality(1, comparisons_)
                                        : ram_.scoring(agreement_.metric, 1, pipeline_, comparisons_);
    parts.rams = {ram_.ram("candidates", rows, comparisons_ + frames_out_, frames_in_),
                  {"tallies", rows, tally, Bits{}, frames_in_ * tally}};
    parts.rams[0].spare_words = (rows - most_candidates_) * ram_.pass().count;
    parts.rams[1].spare_words = rows - most_candidates_;
    parts += answer_inputs(ram_, inputs_);
    parts += ram_.addressing(rows);
    return parts += {.registers = {{"candidates", 3 * link_bits(rows)}},
                     .parameters = {{"LANES", ram_.word_pixels()},
                                    {"CANDIDATES", rows},
                                    {"CAN_OVERFLOW", codes_ && rows > codes_->capacity() ? 0 : 1},
                                    {"CONFIDENCE_NUMERATOR", confidence_.numerator},
                                    {"CONFIDENCE_DENOMINATOR", confidence_.denominator}}};
  }

  Statistics statistics() const override {
    return {{"comparisons", comparisons_}, {"most_candidates", most_candidates_}};
  }

 private:
  struct Candidate {
    FrameId pattern;
    std::uint32_t votes;
    std::size_t last_voter;  ///< A set may offer a pattern twice, and still has one vote for it.

    FrameId frame() const { return pattern; }
  };

  Verdict count_votes() const {
    const auto best = std::ranges::max_element(candidates_, {}, &Candidate::votes);
    if (best == candidates_.end()) return judge(no_frame, 0, voters_, false, confidence_);
    const bool tied = std::ranges::count(candidates_, best->votes, &Candidate::votes) > 1;
    Verdict verdict = judge(best->pattern, best->votes, voters_, tied, confidence_);
    if (!tied) verdict.winner = static_cast<std::uint32_t>(best - candidates_.begin());
    return verdict;
  }

  Fraction confidence_;
  Likeness agreement_;
  const Codebook* codes_;
  FramePort ram_;
  Cycles pipeline_;
  std::size_t inputs_;
  MatchList<Candidate> candidates_;
  std::uint32_t voters_ = 0;
  std::uint64_t comparisons_ = 0;
  std::uint64_t frames_in_ = 0;
  std::uint64_t frames_out_ = 0;
  std::size_t most_candidates_ = 0;
};

}  // namespace

Kind set_comparator_kind() {
  std::vector<ParameterSpec> parameters = vote_parameters();
  parameters.insert(parameters.end(), {lanes_parameter(), pipeline_parameter()});
  return comparator_kind(
      {.name = "set_comparator",
       .description =
           "Gives a pattern one vote for each association set that holds it, and never guesses (1999).",
       .parameters = std::move(parameters),
       .statistics = {{"comparisons", "frames", "Associations compared with a candidate."},
                      {"most_candidates", "frames", "The most candidates in one step."}},
       .keeps_binary = always_binary,
       .voting = VotingRule::on_frames,
       .codes = Codes::taken,
       .conflict_on_codes = agreement_on_codes,
       .verilog =
           Verilog{
               .module = "tapline_set_comparator", .lacks = agreement_in_verilog, .reports_overflow = true}},
      [](const Setup& setup) { return std::make_unique<SetComparator>(setup); });
}

}  // namespace tapline
