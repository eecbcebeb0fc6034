#include "modules/comparators/voting.hpp"

#include <cmath>

namespace tapline {

Token Verdict::token(Mode mode) const {
  Token token{mode, content, frame, votes, voters};
  if (names_place && winner && voters > 0) {
    token.place = *winner;
    token.novelty = 1 - static_cast<float>(votes) / static_cast<float>(voters);
  }
  return token;
}

Verdict judge(FrameId best, std::uint32_t votes, std::uint32_t voters, bool tied, Fraction confidence) {
  Verdict verdict{.votes = votes, .voters = voters};
  if (votes == 0 || !confidence.met_by(votes, voters)) {
    verdict.content = Content::unknown;
  } else if (tied) {
    verdict.content = Content::ambiguous;
  } else {
    verdict.content = best == no_frame ? Content::end : Content::frame;
    verdict.frame = best;
  }
  return verdict;
}

ParameterSpec confidence_parameter() {
  return free_on_load(
      fraction_parameter("confidence", {2, 3}, "The share of the votes that the best candidate needs."));
}

std::vector<ParameterSpec> vote_parameters() {
  return {confidence_parameter(), following_upstream(metric_parameter(), "similarity"),
          following_upstream(
              threshold_parameter("agreement", 1, "The similarity at which two answers count as one."),
              "us_vigilance")};
}

State BlendingComparator::save() const {
  State state;
  palette_.save(state);
  return state;
}

Cycles BlendingComparator::learn(std::size_t input, const Answer& us) {
  if (input == 0) palette_.see(frames_, us.frame);
  return {};
}

FrameChoice::FrameChoice(const Setup& setup)
    : confidence(setup.parameters.fraction("confidence")),
      agreement(Likeness::of(*setup.ports.at("in").frames, setup.parameters, "agreement")),
      ram(setup.ports.at("in"), setup.parameters.whole("lanes"), setup.pixel_bits),
      pipeline(agreement.exact() ? 0 : setup.parameters.whole("pipeline")),
      inputs(setup.ports.at("in").delays.size()) {}

Kind FrameChoice::describe(Kind kind, ComparatorFactory make) {
  std::vector<ParameterSpec> shared = vote_parameters();
  shared.insert(shared.end(), {lanes_parameter(), pipeline_parameter()});
  kind.parameters.insert(kind.parameters.begin(), shared.begin(), shared.end());
  kind.codes = Codes::taken;
  kind.conflict_on_codes = [](const Parameters& values) {
    return values.real("agreement") == 1 ? "" : "codes are equal or not, so `agreement` must be 1";
  };
  kind.verilog->lacks = [own = kind.verilog->lacks](const Parameters& values, bool on_codes) {
    std::string setting = own ? own(values, on_codes) : "";
    if (!setting.empty() || values.real("agreement") == 1) return setting;
    return "`agreement: " + to_text(values.at("agreement")) + "`; it must be 1";
  };
  return comparator_kind(std::move(kind), std::move(make));
}

Hardware FrameChoice::comparing(std::uint64_t pairs) const {
  return agreement.exact() ? ram.equality(1, pairs) : ram.scoring(agreement.metric, 1, pipeline, pairs);
}

Hardware FrameChoice::input_stage() const {
  Hardware parts = ram.frame_register();
  return parts +=
         {.registers = {{"votes", counter_bits(inputs) + 2 * link_bits(inputs) + Bits{1}},
                        {"turn", Bits{inputs > 1 ? inputs : 0}}},
          .lanes = {{"inputs", Operation::select, inputs - 1, ram.pixels() * ram.pixel_bits() + Bits{7}},
                    {"fetched", Operation::select, 1, ram.word_bits()}},
          .parameters = {{"PIXELS", ram.pixels()},
                         {"PIXEL_BITS", ram.pixel_bits().count},
                         {"INPUTS", inputs}},
          .paths = {{"inputs", 2 + std::log2(static_cast<double>(inputs))},
                    // A word from the RAM is compared, and that decides whether the vote is cast.
                    {"vote", 4 + std::log2(static_cast<double>(ram.word_bits().count * inputs)) / 2}}};
}

Hardware quorum_parameters(Fraction confidence) {
  return {.parameters = {{"CONFIDENCE_NUMERATOR", confidence.numerator},
                         {"CONFIDENCE_DENOMINATOR", confidence.denominator}}};
}

}  // namespace tapline
