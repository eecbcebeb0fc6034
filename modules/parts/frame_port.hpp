#pragma once

#include <algorithm>
#include <cstdint>

#include "modules/core/behaviour.hpp"
#include "modules/core/limits.hpp"
#include "modules/frames/similarity.hpp"

namespace tapline {

/// A RAM port or a row of multipliers, through which a frame passes at one word per cycle. A *pass* is
/// the time for a whole frame.
class FramePort {
 public:
  FramePort(std::uint64_t frame_pixels, std::uint64_t word_pixels, Bits pixel_bits);
  /// For the frames or codes on one of a module's ports. A code counts as one word of one-bit pixels. Its
  /// width is final only after the run.
  FramePort(const PortSetup& port, std::uint64_t word_pixels, Bits pixel_bits);

  /// The same port, for weights that have fewer bits than the channel's pixels.
  FramePort rounded_from(Bits channel_bits) const;

  Cycles pass() const { return pass_; }
  std::uint64_t pixels() const;
  std::uint64_t word_pixels() const;
  Bits pixel_bits() const { return pixel_bits_; }
  Bits word_bits() const { return word_pixels() * pixel_bits_; }
  /// The room that a frame takes in the RAM, rounded up to whole words.
  Bits frame_bits() const { return pass_.count * word_bits(); }

  /// A RAM of `frames` frames behind this port. `reads` and `writes` count whole frames.
  Ram ram(std::string name, std::uint64_t frames, std::uint64_t reads, std::uint64_t writes) const;
  /// The register between this port and a channel whose pixels have `channel_bits`.
  Registers buffer(std::string name, Bits channel_bits) const {
    return {std::move(name), pass_.count * word_pixels() * channel_bits};
  }
  /// The parts of tapline_frame.v, and the counter of its words.
  Hardware frame_register() const;
  /// The logic that turns a row and a word into an address, in a RAM of `frames` frames.
  Hardware addressing(std::uint64_t frames) const;
  /// The same where the row is chosen in that cycle, so that the path is longer and has a name of its own.
  Hardware late_addressing(std::uint64_t frames, const std::string& path_name) const;
  /// The tables that round a word from the channel, and that widen `words` words of weights.
  Hardware shades(std::uint64_t words) const;
  /// The width of a score, or of a Manhattan distance.
  Bits score_bits(Metric metric) const;
  /// The circuits of `engines` engines, which together have compared `frames` pairs of frames.
  Hardware equality(std::uint64_t engines, std::uint64_t frames) const;
  Hardware scoring(Metric metric, std::uint64_t engines, Cycles pipeline, std::uint64_t frames) const;

  /// These need a port made from a PortSetup. `write_word` leaves the word open for more bits.
  void write_word(RamImage& image, FrameId frame, std::uint64_t word) const;
  void write_frame(RamImage& image, FrameId frame) const;

 private:
  Hardware distances(std::uint64_t engines, Cycles pipeline, std::uint64_t frames) const;
  Hardware ratios(Metric metric, std::uint64_t engines, Cycles pipeline, std::uint64_t frames) const;

  std::uint64_t pixels_;
  std::uint64_t word_pixels_;
  Bits pixel_bits_;
  Bits channel_bits_;
  Cycles pass_;
  const FrameStore* frames_ = nullptr;
  const Codebook* codes_ = nullptr;
};

/// The width of a counter of `count` values. A single value needs no counter.
constexpr Bits counter_bits(std::uint64_t count) { return count > 1 ? address_bits(count) : Bits{}; }

inline ParameterSpec lanes_parameter() {
  return searched(free_on_load(whole_parameter("lanes", 16, 1, limits::frame_pixels, "pixels",
                                               "Pixels compared per cycle.")),
                  Searched::pixel_lanes);
}

/// For a module that exchanges words with its driver.
inline ParameterSpec following_lanes_parameter() {
  ParameterSpec lanes = searched(lanes_parameter(), Searched::no);
  lanes.description = "Pixels handled per cycle.";
  lanes.follows_upstream = "lanes";
  return lanes;
}

inline ParameterSpec bus_parameter() {
  return searched(free_on_load(whole_parameter("bus", 16, 1, limits::frame_pixels, "pixels",
                                               "Pixels that a RAM port moves per cycle.")),
                  Searched::pixel_lanes);
}

inline ParameterSpec engines_parameter() {
  return searched(free_on_load(whole_parameter("engines", 1, 1, 1'000'000, "engines",
                                               "Stored frames that are searched in parallel.")),
                  Searched::frame_lanes);
}

inline ParameterSpec pipeline_parameter() {
  return free_on_load(
      whole_parameter("pipeline", 8, 4, 28, "cycles",
                      "Pipeline stages between reading a stored frame's last word and ranking its score."));
}

/// For a kind that searches its frames. A divider sets the clock, unless it is spread over more stages.
inline ParameterSpec searched_pipeline_parameter() {
  return searched(pipeline_parameter(), Searched::speed, {"4", "8", "16", "28"});
}

/// Of the two, the first needs the least logic, and the second ignores brightness and contrast.
inline ParameterSpec searched_metric(ParameterSpec metric) {
  return searched(std::move(metric), Searched::method, {"manhattan", "pearson"});
}

inline ParameterSpec weight_bits_parameter() {
  return searched(whole_parameter("weight_bits", 8, 1, 8, "bits",
                                  "Bits per stored pixel. Black-and-white frames always take one."),
                  Searched::pixel_bits);
}

/// The width of a stored pixel: that parameter, or less if the channels' pixels are narrower.
inline Bits weight_bits_of(const Setup& setup) {
  return std::min(Bits{setup.parameters.whole("weight_bits")}, setup.pixel_bits);
}

/// `most` begins the description: "The most frames".
inline ParameterSpec capacity_parameter(std::string name, std::string unit, const std::string& most) {
  return free_on_load(whole_parameter(std::move(name), 0, 0, 1'000'000'000, std::move(unit),
                                      most + "; 0 for as many as are needed."));
}

/// Throws InputError if a saved memory holds more than the parameter of this name allows.
void require_room(std::uint64_t saved, std::uint64_t capacity, std::string_view parameter);

/// For `Verilog::lacks`: refuses a parameter that would generate too many copies of a circuit.
std::string beyond_verilog(const Parameters& parameters, std::string_view name);

}  // namespace tapline
