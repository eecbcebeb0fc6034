#include "modules/comparators/comparator.hpp"
#include "modules/frames/similarity.hpp"
#include "modules/parts/frame_port.hpp"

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

std::string agreement_on_codes(const Parameters& parameters) {
  return parameters.real("agreement") == 1 ? "" : "codes are equal or not, so `agreement` must be 1";
}

std::string agreement_in_verilog(const Parameters& parameters, bool /*on_codes*/) {
  if (parameters.real("agreement") == 1) return "";
  return "`agreement: " + to_text(parameters.at("agreement")) + "`; it must be 1";
}

Hardware answer_inputs(const FramePort& port, std::uint64_t inputs) {
  Hardware parts = port.frame_register();
  return parts +=
         {.registers = {{"votes", counter_bits(inputs) + 2 * link_bits(inputs)}},
          .lanes = {{"inputs", Operation::select, inputs - 1, port.pixels() * port.pixel_bits() + Bits{7}},
                    {"fetched", Operation::select, 1, port.word_bits()}},
          .parameters = {
              {"PIXELS", port.pixels()}, {"PIXEL_BITS", port.pixel_bits().count}, {"INPUTS", inputs}}};
}

std::vector<ParameterSpec> vote_parameters() {
  return {confidence_parameter(), following_upstream(metric_parameter(), "similarity"),
          following_upstream(
              threshold_parameter("agreement", 1, "The similarity at which two answers count as one."),
              "us_vigilance")};
}

}  // namespace tapline
