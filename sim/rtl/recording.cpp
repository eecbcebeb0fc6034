#include "sim/rtl/recording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/codebook.hpp"
#include "sim/io/atomic_file.hpp"

namespace tapline::rtl {
namespace {

/// The test bench holds them all in memory, and 20 million fill 560 MB of text.
constexpr std::uint64_t most_transfers = 20'000'000;

/// One number, with pixel 0 in its lowest bits.
std::string frame_in_hex(Pixels frame, Bits pixel_bits) {
  std::string text(std::max<std::size_t>(ceil_div(frame.size() * pixel_bits.count, 4), 1), '\0');
  for (std::size_t pixel = 0; pixel < frame.size(); ++pixel) {
    if (pixel_bits == Bits{1}) {
      text[pixel / 4] = static_cast<char>(text[pixel / 4] | (frame[pixel] & 1) << (pixel % 4));
    } else {
      text[2 * pixel] = static_cast<char>(frame[pixel] % 16);
      text[2 * pixel + 1] = static_cast<char>(frame[pixel] / 16);
    }
  }
  std::ranges::reverse(text);
  for (char& digit : text) digit = std::string_view{"0123456789abcdef"}[digit];
  return text;
}

}  // namespace

Recording::Recording(const Netlist& netlist, FrameStores& stores, Bits pixel_bits)
    : netlist_(netlist), stores_(stores), pixel_bits_(pixel_bits), transfers_(netlist.nets.size()) {}

void Recording::wires(Cycles /*edge*/, std::size_t channel, Handshake control, const Answer& /*data*/) {
  if (channel == netlist_.sets) fixating_ = control.fixate;
}

void Recording::transfer(Cycles edge, std::size_t channel, const Token& token) {
  add(edge, channel, value_of(channel, token));
}

void Recording::transfer(Cycles edge, std::size_t channel, const Answer& answer) {
  add(edge, channel, value_of(channel, {answer.mode, answer.content, answer.frame}, answer.last));
  if (channel != netlist_.sets) return;
  ++associations_read_;
  if (fixating_) steps_.back().fixate_on = associations_read_;
}

void Recording::step(Cycles edge, std::size_t /*script_entry*/, const Token& cs, const Token& us) {
  steps_.push_back({edge, value_of(netlist_.cs, cs), value_of(netlist_.us, us)});
  associations_read_ = 0;
}

void Recording::finish(Cycles edge) {
  end_ = edge;
  // The code of a foreign frame is known only now.
  for (const auto& [channel, codes] : std::exchange(codebooks_, {})) {
    codes_ = std::max(codes_, codes->foreign() + 1);
    for (Transfer& transfer : transfers_[channel]) {
      Value& value = transfer.value;
      if (value.content == Content::frame)
        value.frame = static_cast<std::uint32_t>(frames_.size() + codes->code_of(FrameId{value.frame}));
    }
  }
}

StepTimes Recording::recall_times(std::size_t reply, const std::function<Cycles(bool, bool)>& extra) const {
  StepTimes times;
  auto transfer = transfers_[reply].begin();
  for (std::size_t number = 0; number < steps_.size(); ++number) {
    const Step& step = steps_[number];
    const Cycles end = number + 1 < steps_.size() ? steps_[number + 1].start : end_;
    Cycles cycles = end - step.start;
    for (bool first = true; transfer != transfers_[reply].end() && transfer->edge <= end; ++transfer)
      cycles += extra(std::exchange(first, false) && step.cs.content == Content::frame,
                      transfer->value.content == Content::frame);
    if (step.us.mode == Mode::recall)
      times = {times.steps + Steps{1}, times.total + cycles, std::max(times.worst, cycles)};
  }
  return times;
}

void Recording::add(Cycles edge, std::size_t channel, Value value) {
  if (++total_ > most_transfers) {
    throw InputError(
        fmt::format("the test bench would pass the limit of {} transfers; export with a shorter "
                    "script, and set `capacity` and `association_capacity` for the long one",
                    most_transfers));
  }
  transfers_[channel].push_back({edge, value});
}

Recording::Value Recording::value_of(std::size_t channel, const Token& token, bool last) {
  if (!token.is_frame()) return {token.mode, token.content, last, 0};
  if (codebooks_.contains(channel))
    return {token.mode, token.content, last, static_cast<std::uint32_t>(token.frame)};
  // A store has one copy of a frame, which never moves, so its address tells it from those of every store.
  const Pixels pixels = stores_.of_size(netlist_.nets[channel].shape.pixels())[token.frame];
  const auto [entry, is_new] =
      frame_numbers_.try_emplace(pixels.data(), static_cast<std::uint32_t>(frames_.size()));
  if (is_new) frames_.push_back(pixels);
  return {token.mode, token.content, last, entry->second};
}

std::string Recording::Value::hex() const {
  return fmt::format("{}{}_{:08x}", static_cast<int>(mode), static_cast<int>(content), frame);
}

void Recording::write_steps(const std::string& path) const {
  AtomicFile file(path);
  for (const Step& step : steps_) {
    file.write(fmt::format("{}_{}_{:08x}\n", step.cs.hex(), step.us.hex(), step.fixate_on));
  }
  file.commit();
}

void Recording::write_transfers(const std::string& path) const {
  AtomicFile file(path);
  for (std::size_t channel = 0; channel < transfers_.size(); ++channel) {
    file.write(fmt::format("// The channel {}\n", netlist_.nets[channel].name));
    for (const auto& [edge, value] : transfers_[channel]) {
      file.write(fmt::format("{:x}_{:d}_{}\n", edge.count, value.last, value.hex()));
    }
    file.write("ffffffffffffffff_0_00_00000000\n");
  }
  file.commit();
}

void Recording::write_frames(const std::string& path) const {
  AtomicFile file(path);
  for (const Pixels frame : frames_) file.write(frame_in_hex(frame, pixel_bits_) + "\n");
  for (std::uint64_t code = 0; code < codes_; ++code) file.write(fmt::format("{:x}\n", code));
  file.commit();
}

}  // namespace tapline::rtl
