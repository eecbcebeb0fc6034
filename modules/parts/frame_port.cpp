#include "modules/parts/frame_port.hpp"

#include <fmt/core.h>

#include "modules/core/codebook.hpp"
#include "modules/frames/frame_store.hpp"

namespace tapline {

FramePort::FramePort(std::uint64_t frame_pixels, std::uint64_t word_pixels, Bits pixel_bits)
    : pixels_(frame_pixels),
      word_pixels_(std::min(word_pixels, frame_pixels)),
      pixel_bits_(pixel_bits),
      pass_(ceil_div(frame_pixels, word_pixels)) {}

FramePort::FramePort(const PortSetup& port, std::uint64_t word_pixels, Bits pixel_bits)
    : FramePort(port.shape.pixels(), word_pixels, pixel_bits) {
  frames_ = port.frames;
  codes_ = port.codes;
  if (codes_ == nullptr) return;
  pixel_bits_ = Bits{1};
  pass_ = Cycles{1};
}

std::uint64_t FramePort::pixels() const { return codes_ ? codes_->bits().count : pixels_; }

std::uint64_t FramePort::word_pixels() const { return codes_ ? pixels() : word_pixels_; }

Ram FramePort::ram(std::string name, std::uint64_t frames, std::uint64_t reads, std::uint64_t writes) const {
  return {std::move(name), frames * pass_.count, word_bits(), reads * frame_bits(), writes * frame_bits()};
}

Hardware FramePort::equality(std::uint64_t engines, std::uint64_t frames) const {
  return {
      .lanes = {{"equality", Operation::compare, engines * word_pixels(), pixel_bits_, frames * pixels()}}};
}

Hardware FramePort::scoring(Metric metric, std::uint64_t engines, Cycles pipeline,
                            std::uint64_t frames) const {
  const bool binary = pixel_bits_ == Bits{1};
  const std::uint64_t lanes = engines * word_pixels();
  const std::uint64_t pixels_scored = frames * pixels();
  const Bits sum = address_bits(pixels() + 1) + (binary ? Bits{} : pixel_bits_);
  if (metric == Metric::manhattan) {
    return {.registers = {{"distances", engines * pipeline.count * sum}},
            .lanes = {{"distances", Operation::add, 2 * lanes, pixel_bits_, 2 * pixels_scored}}};
  }
  // The sums of xy, y and y squared. Products of single bits are AND gates, and y squared is then y.
  const std::uint64_t sums = binary ? 2 : 3;
  const Bits products = binary ? sum : sum + pixel_bits_;
  const Bits term = metric == Metric::pearson ? 2 * sum : products;
  const Bits side = metric == Metric::euclidean ? term : 2 * term;
  Hardware parts{.registers = {{"scores", engines * (3 * products + 3 * term + 2 * side)}},
                 .lanes = {{"sums", Operation::add, sums * lanes, pixel_bits_, sums * pixels_scored}},
                 .dividers = {{engines, side, pipeline.count - 3}}};
  if (!binary)
    parts.lanes.push_back({"products", Operation::multiply, 3 * lanes, pixel_bits_, 2 * pixels_scored});
  if (metric == Metric::pearson) parts.lanes.push_back({"centres", Operation::multiply, 3 * engines, sum});
  if (metric != Metric::euclidean) parts.lanes.push_back({"squares", Operation::multiply, 2 * engines, term});
  return parts;
}

void FramePort::count_scoring(Cost& cost, std::uint64_t frames) const {
  cost = cost + scoring(Metric::pearson, 1, Cycles{4}, frames).cost() + Cost{.read = frames * frame_bits()};
}

void FramePort::write_word(RamImage& image, FrameId frame, std::uint64_t word) const {
  if (codes_) {
    image.field(codes_->code_of(frame), codes_->bits());
    return;
  }
  const Pixels pixels = frame == no_frame ? Pixels{} : (*frames_)[frame];
  const std::uint64_t white = (1U << pixel_bits_.count) - 1;
  for (std::uint64_t at = word * word_pixels_; at < (word + 1) * word_pixels_; ++at)
    image.field(at < pixels.size() ? (2 * white * pixels[at] + 255) / 510 : 0, pixel_bits_);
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
  // Verilator unrolls no longer a generate loop.
  constexpr std::uint64_t most = 1024;
  const std::uint64_t value = parameters.whole(name);
  return value > most ? fmt::format("`{}: {}`; the limit is {}", name, value, most) : "";
}

}  // namespace tapline
