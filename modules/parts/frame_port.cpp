#include "modules/parts/frame_port.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "modules/core/codebook.hpp"
#include "modules/frames/frame_store.hpp"

namespace tapline {
namespace {

double real(Bits bits) { return static_cast<double>(bits.count); }

double doublings(std::uint64_t count) { return std::log2(static_cast<double>(count)); }

/// A divisor's trailing zeros need no logic, and a short one is subtracted in LUTs, without a carry chain.
Path constant_divider(std::uint64_t divisor, std::uint64_t stages) {
  const auto rounds = static_cast<double>(ceil_div(25, stages));
  const auto bits = static_cast<double>(std::bit_width(divisor >> std::countr_zero(divisor)));
  return {"constant divider", rounds * std::min(bits / 4, 2.0), bits > 8 ? rounds * bits : 0};
}

}  // namespace

FramePort::FramePort(std::uint64_t frame_pixels, std::uint64_t word_pixels, Bits pixel_bits)
    : pixels_(frame_pixels),
      word_pixels_(std::min(word_pixels, frame_pixels)),
      pixel_bits_(pixel_bits),
      channel_bits_(pixel_bits),
      pass_(ceil_div(frame_pixels, word_pixels)) {}

FramePort::FramePort(const PortSetup& port, std::uint64_t word_pixels, Bits pixel_bits)
    : FramePort(port.shape.pixels(), word_pixels,
                port.shape.sample_bits > 8 ? Bits{port.shape.sample_bits} : pixel_bits) {
  frames_ = port.frames;
  codes_ = port.codes;
  if (codes_ == nullptr) return;
  pixel_bits_ = channel_bits_ = Bits{1};
  pass_ = Cycles{1};
}

FramePort FramePort::rounded_from(Bits channel_bits) const {
  FramePort port = *this;
  if (codes_ == nullptr) port.channel_bits_ = channel_bits;
  return port;
}

std::uint64_t FramePort::pixels() const { return codes_ ? codes_->bits().count : pixels_; }

std::uint64_t FramePort::word_pixels() const { return codes_ ? pixels() : word_pixels_; }

Ram FramePort::ram(std::string name, std::uint64_t frames, std::uint64_t reads, std::uint64_t writes) const {
  return {std::move(name), frames * pass_.count, word_bits(), reads * frame_bits(), writes * frame_bits()};
}

Hardware FramePort::frame_register() const {
  const Registers frame = buffer("frame", channel_bits_);
  return {.registers = {frame, {"word", counter_bits(pass_.count)}},
          .lanes = {{"frame", Operation::select, pass_ > Cycles{1} ? 1U : 0U, frame.bits}}};
}

Hardware FramePort::addressing(std::uint64_t frames) const {
  if (frames <= 1 || std::has_single_bit(pass_.count)) return {};
  const auto adders = static_cast<std::uint64_t>(std::popcount(pass_.count));
  return {.lanes = {{"addresses", Operation::add, 2 * adders, address_bits(frames) + Bits{1}}},
          .paths = {{"address", 3 + doublings(adders), real(address_bits(frames * pass_.count))}}};
}

Hardware FramePort::late_addressing(std::uint64_t frames, const std::string& path_name) const {
  Hardware parts = addressing(frames);
  for (Path& path : parts.paths) path = {path_name, path.gates + 2, path.carries};
  return parts;
}

Hardware FramePort::shades(std::uint64_t words) const {
  if (pixel_bits_ == channel_bits_) return {};
  // Rounding to one bit just takes the top bit. A width that divides 8 is widened by repeating its bits.
  const bool repeats = std::has_single_bit(pixel_bits_.count);
  return {.lanes = {{"narrowing", Operation::gate, word_pixels(), 4 * (pixel_bits_ - Bits{1})},
                    {"widening", Operation::gate, repeats ? 0 : words * word_pixels(), channel_bits_}}};
}

Bits FramePort::score_bits(Metric metric) const {
  return metric == Metric::manhattan ? link_bits(pixels() * ((1U << channel_bits_.count) - 1)) : Bits{25};
}

Hardware FramePort::equality(std::uint64_t engines, std::uint64_t frames) const {
  return {
      .lanes = {{"equality", Operation::compare, engines * word_pixels(), pixel_bits_, frames * pixels()}},
      .paths = {{"equality", 3 + doublings(word_bits().count) / 2}}};
}

Hardware FramePort::scoring(Metric metric, std::uint64_t engines, Cycles pipeline,
                            std::uint64_t frames) const {
  return metric == Metric::manhattan ? distances(engines, pipeline, frames)
                                     : ratios(metric, engines, pipeline, frames);
}

Hardware FramePort::distances(std::uint64_t engines, Cycles pipeline, std::uint64_t frames) const {
  const bool binary = channel_bits_ == Bits{1};
  const std::uint64_t lanes = engines * word_pixels();
  const std::uint64_t pairs = ceil_div(word_pixels(), 2);
  const Bits total = score_bits(Metric::manhattan);
  const Bits word = channel_bits_ + address_bits(2 * pairs);
  Hardware parts{.registers = {{"pairs", 2 * engines * pairs * (pixel_bits_ + Bits{1})},
                               {"distances", 2 * engines * (word + total)},
                               {"stages", engines * (pipeline.count - 3) * (total + Bits{2})}},
                 .lanes = {{binary ? "bit distances" : "distances", Operation::add, 2 * lanes, pixel_bits_,
                            2 * frames * pixels()},
                           {"widened distances", Operation::add, 2 * lanes, channel_bits_ - pixel_bits_}},
                 .paths = {{"word distance", 1 + 1.5 * doublings(pairs), real(word)}}};
  if (binary) return parts;
  // A lone lane has no pair to add. A lone engine takes the query straight from a RAM, and may round it.
  const bool rounds = pixel_bits_ > Bits{1} && pixel_bits_ < channel_bits_;
  const double query_gates = rounds ? 2.5 : 0.5;
  const double gates = (word_pixels() > 1 ? 5 : 3.5) + (engines == 1 ? query_gates : 0);
  return parts += {.lanes = {{"lower and higher", Operation::select, 2 * lanes, channel_bits_}},
                   .paths = {{"pair distance", gates, real(channel_bits_ + 2 * pixel_bits_)}}};
}

Hardware FramePort::ratios(Metric metric, std::uint64_t engines, Cycles pipeline,
                           std::uint64_t frames) const {
  const bool binary = channel_bits_ == Bits{1};
  const std::uint64_t lanes = engines * word_pixels();
  const std::uint64_t scored = frames * pixels();
  const Bits sum = link_bits(pixels()) + (binary ? Bits{} : channel_bits_);
  const Bits products = binary ? sum : sum + channel_bits_;
  const Bits term = metric == Metric::pearson ? 2 * sum : products;
  // The sums of xy, y and y squared. Products of single bits are AND gates, and y squared is then y.
  const bool multiplies = pixel_bits_ > Bits{1};
  const std::uint64_t sums = multiplies ? 3 : 2;
  Hardware parts{
      .registers = {{"sums", 3 * engines * products}},
      .lanes = {{binary ? "bit sums" : "sums", Operation::add, sums * lanes, pixel_bits_, sums * scored}},
      .paths = {{"sum", (binary ? 2 : 7) + 1.5 * doublings(word_pixels()), real(products)}}};
  if (!binary)
    parts.lanes.push_back(
        {"products", Operation::multiply, 3 * lanes, channel_bits_, multiplies ? 2 * scored : 0});

  const std::uint64_t stages = pipeline.count - 3;
  if (metric == Metric::euclidean) {
    const std::uint64_t white = (1U << channel_bits_.count) - 1;
    return parts += {.registers = {{"terms", 2 * engines * term},
                                   {"constant remainders", engines * (stages - 1) * term},
                                   {"quotients", Bits{engines * (stages + 1) * 25 / 2}}},
                     .lanes = {{"constant divider", Operation::add, 25 * engines, term}},
                     .paths = {constant_divider(pixels() * white * white, stages)}};
  }
  if (metric == Metric::pearson) {
    const auto adders = static_cast<std::uint64_t>(std::popcount(pixels()));
    parts += {.lanes = {{"centres", Operation::multiply, 3 * engines, sum},
                        {"pixel count", Operation::add, 3 * engines * adders, products}}};
  }
  return parts += {.registers = {{"terms", 7 * engines * term}},
                   .lanes = {{"squares", Operation::multiply, 2 * engines, term}},
                   .dividers = {{engines, 2 * term, stages}}};
}

void FramePort::write_word(RamImage& image, FrameId frame, std::uint64_t word) const {
  if (codes_) {
    image.append(codes_->code_of(frame), codes_->bits());
    return;
  }
  const Pixels pixels = frame == no_frame ? Pixels{} : (*frames_)[frame];
  const std::uint64_t white = (1U << pixel_bits_.count) - 1;
  for (std::uint64_t at = word * word_pixels_; at < (word + 1) * word_pixels_; ++at)
    image.append(at < pixels.size() ? (2 * white * pixels[at] + 255) / 510 : 0, pixel_bits_);
}

void FramePort::write_frame(RamImage& image, FrameId frame) const {
  for (std::uint64_t word = 0; word < pass_.count; ++word) {
    write_word(image, frame, word);
    image.end_word();
  }
}

void require_room(std::uint64_t saved, std::uint64_t capacity, std::string_view parameter) {
  if (capacity > 0 && saved > capacity)
    throw InputError(
        fmt::format("the memory needs a `{}` of {}, and this design has {}", parameter, saved, capacity));
}

std::string beyond_verilog(const Parameters& parameters, std::string_view name) {
  // This is the longest generate loop that Verilator will unroll.
  constexpr std::uint64_t most = 1024;
  const std::uint64_t value = parameters.whole(name);
  return value > most ? fmt::format("`{}: {}`; the limit is {}", name, value, most) : "";
}

}  // namespace tapline
