#include <memory>

#include "modules/core/error.hpp"
#include "modules/core/kind.hpp"
#include "modules/kernel/stage.hpp"
#include "modules/sound/filter_bank.hpp"

namespace tapline {
namespace {

class FilterBankModule final : public Stage<sound::FilterBank, Token> {
 public:
  using Stage::Stage;

 private:
  void take(sound::FilterBank& bank, const Token& hop) override { work(Phase::moving, bank.take(hop)); }
  Token output(sound::FilterBank& bank, const Token& /*hop*/) override { return bank.output(); }
};

Shape shape_of_bands(const Parameters& parameters, Shape input) {
  if (input != sound::hop_shape) {
    throw InputError(
        "a filter_bank takes a stream of sound; give it sound files with `events`, or examples and an item "
        "with "
        "`background: true`");
  }
  return {parameters.whole("bands"), 1};
}

}  // namespace

Kind filter_bank_kind() {
  return {.name = "filter_bank",
          .description = "Turns sound into bands, which adapt to loudness and to steady noise.",
          .ports = {{.name = "in",
                     .description = "A hop: 20 ms of sound, as 320 signed samples of 16 bits.",
                     .size = "hop",
                     .wide = true},
                    {.name = "out",
                     .direction = Direction::output,
                     .description = "A byte for each band, from the lowest.",
                     .size = "bands",
                     .shape = shape_of_bands}},
          // Past these limits, a coefficient would be too coarse or a state could overflow.
          .parameters = {whole_parameter("bands", sound::default_bands, 4, 32, "bands",
                                         "Band-pass filters, evenly spaced in mels."),
                         whole_parameter("top_frequency", sound::default_top_frequency, 3000, 6500, "Hz",
                                         "Where the highest band ends.")},
          .make = [](const Wiring& wiring) { return std::make_shared<FilterBankModule>(wiring); },
          .verilog = Verilog{.module = "tapline_filter_bank",
                             .word_pixels = [](const Parameters&) { return std::uint64_t{1}; }}};
}

}  // namespace tapline
