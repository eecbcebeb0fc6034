#include <utility>

#include "modules/comparators/voting.hpp"
#include "modules/core/codebook.hpp"

namespace tapline {
namespace {

class SetComparator final : public VotingComparator {
 public:
  explicit SetComparator(const Setup& setup) : choice_(setup), codes_(setup.ports.at("in").codes) {}

  Hardware hardware(const Capacity& upstream) const override {
    // With other data, a network could offer all its associations in one step. The end marker is a candidate
    // too.
    const std::uint64_t possible =
        codes_ ? std::min(upstream.associations, codes_->capacity() + 1) : upstream.associations;
    const std::uint64_t rows = std::max(most_candidates_, possible);
    // Beside its frame, a candidate has an end flag, its votes and its last voter.
    const Bits tally = Bits{1} + link_bits(choice_.inputs) + address_bits(choice_.inputs);
    Hardware parts = choice_.comparing(comparisons_);
    parts.rams = {choice_.ram.ram("candidates", rows, comparisons_ + frames_out_, frames_in_),
                  {"tallies", rows, tally, Bits{}, frames_in_ * tally}};
    parts.rams[0].spare_words = (rows - most_candidates_) * choice_.ram.pass().count;
    parts.rams[1].spare_words = rows - most_candidates_;
    parts += choice_.input_stage();
    // The row is chosen by the state.
    parts += choice_.ram.late_addressing(rows, "candidate address");
    parts += {.registers = {{"candidates", 3 * link_bits(rows) + counter_bits(choice_.inputs)},
                            {"cast vote", choice_.wide_stages() *
                                              (link_bits(rows) + link_bits(choice_.inputs) + Bits{5})}},
              .parameters = {{"LANES", choice_.ram.word_pixels()},
                             {"CANDIDATES", rows},
                             {"CAN_OVERFLOW", codes_ && rows > codes_->capacity() ? 0 : 1}}};
    return parts += quorum_parameters(choice_.confidence);
  }

  Statistics statistics() const override {
    return {{"comparisons", comparisons_}, {"most_candidates", most_candidates_}};
  }

  void list_frames(HeldFrames& held) const override {
    for (const Candidate& candidate : candidates_) held.add(candidate.pattern);
  }

 private:
  struct Candidate {
    FrameId pattern;
    std::uint32_t votes;
    std::size_t last_voter;  ///< A set may offer a pattern twice, and still has one vote for it.

    FrameId frame() const { return pattern; }
  };

  Cycles count(std::size_t input, const Answer& answer) override {
    const Cycles search =
        candidates_.size() == 0 ? Cycles{} : candidates_.size() * choice_.ram.pass() + choice_.pipeline;
    comparisons_ += candidates_.size();
    if (const auto position = candidates_.find(answer.frame, choice_.agreement)) {
      Candidate& candidate = candidates_[*position];
      if (std::exchange(candidate.last_voter, input) != input) ++candidate.votes;
      return search;
    }
    candidates_.add({answer.frame, 1, input});
    return search + choice_.ram.pass();
  }

  Verdict elect(std::uint32_t voters) override {
    Verdict verdict = leader(voters);
    verdict.cycles += waiting();
    return verdict;
  }

  Cycles rest(Mode /*mode*/) override { return waiting(); }

  /// For the last vote to reach the leader, and then for the test of confidence.
  Cycles waiting() const { return Cycles{2 * choice_.wide_stages()}; }

  Verdict leader(std::uint32_t voters) {
    const auto best = std::ranges::max_element(candidates_, {}, &Candidate::votes);
    if (best == candidates_.end()) return judge(no_frame, 0, voters, false, choice_.confidence);
    const bool tied = std::ranges::count(candidates_, best->votes, &Candidate::votes) > 1;
    Verdict verdict = judge(best->pattern, best->votes, voters, tied, choice_.confidence);
    if (!tied) verdict.winner = static_cast<std::uint32_t>(best - candidates_.begin());
    if (verdict.content == Content::frame) {
      verdict.cycles += choice_.ram.pass();
      ++frames_out_;
    }
    return verdict;
  }

  void clear_votes() override {
    frames_in_ += candidates_.size();
    most_candidates_ = std::max(most_candidates_, candidates_.size());
    candidates_.clear();
  }

  FrameChoice choice_;
  const Codebook* codes_;
  MatchList<Candidate> candidates_;
  std::uint64_t comparisons_ = 0;
  std::uint64_t frames_in_ = 0;
  std::uint64_t frames_out_ = 0;
  std::size_t most_candidates_ = 0;
};

}  // namespace

Kind set_comparator_kind() {
  return FrameChoice::describe(
      {.name = "set_comparator",
       .description =
           "Gives a pattern one vote for each association set that holds it, and never guesses (1999).",
       .statistics = {{"comparisons", "frames", "Associations compared with a candidate."},
                      {"most_candidates", "frames", "The most candidates in one step."}},
       .keeps_binary = always_binary,
       .voting = VotingRule::on_frames,
       .verilog = Verilog{.module = "tapline_set_comparator", .reports_overflow = true}},
      [](const Setup& setup) { return std::make_unique<SetComparator>(setup); });
}

}  // namespace tapline
