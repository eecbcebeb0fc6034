#include "sim/rtl/test_bench.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/codebook.hpp"
#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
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

/// Gathers the words on the wires that begin with `source` into the frame `NAME_frame`.
std::string word_gatherer(const Design& design, const Net& net, std::string_view name,
                          std::string_view source) {
  const Bits word = *design.word_bits(net);
  return fmt::format(R"(  reg [{3}-1:0] {0}_words;
  wire [{3}+{2}-1:0] {0}_longer = {{{4}word, {0}_words}};
  wire [{1}-1:0] {0}_frame = {0}_words[{1}-1:0];
  always @(posedge clk) if ({4}word_valid && {4}word_ready) {0}_words <= {0}_longer[{2}+:{3}];
)",
                     name, design.frame_bits(net).count, word.count,
                     ceil_div(design.frame_bits(net).count, word.count) * word.count, source);
}

/// The bench holds whole frames, so a terminal that moves words gets a register.
std::string word_adapter(const Design& design, const TerminalNet& terminal) {
  const Net& net = design.netlist.nets[terminal.net];
  const std::optional<Bits> word = design.word_bits(net);
  if (!word) return "";
  if (!terminal.is_input) {
    return word_gatherer(design, net, terminal.name, terminal.name + "_") +
           fmt::format("  assign {}_word_ready = 1;\n", terminal.name);
  }
  return fmt::format(R"(  wire [{1}-1:0] {0}_frame;
  wire [{3}-1:0] {0}_words = {{{{{3} - {1}{{1'b0}}}}, {0}_frame}};
  reg [{2}-1:0] {0}_latest;
  always @(posedge clk) {0}_latest <= {0}_words[{0}_index*{2}+:{2}];
  assign {0}_word = {0}_latest;
)",
                     terminal.name, design.frame_bits(net).count, word->count,
                     ceil_div(design.frame_bits(net).count, word->count) * word->count);
}

std::string design_under_test(const Design& design) {
  std::string wires = "  wire unused_full, unused_overflow;\n";
  std::vector<std::string> ports{connection("full", "unused_full"),
                                 connection("overflow", "unused_overflow")};
  for (const TerminalNet& terminal : terminals_of(design.netlist)) {
    for (const ChannelWire& signal : design.signals_of(design.netlist.nets[terminal.net])) {
      const std::string name = terminal.name + "_" + signal.name;
      wires += fmt::format("  {}{};\n", wire_type(signal), name);
      ports.push_back(connection(name, name));
    }
    wires += word_adapter(design, terminal);
  }
  return wires + "\n" + instantiation("tapline_top", {}, "dut", std::move(ports));
}

std::string driver(const Design& design) {
  const Netlist& netlist = design.netlist;
  std::vector<std::string> parameters{connection("STEPS", "STEPS")};
  std::vector<std::string> ports{connection("step", "step"), connection("script_ends", "script_ends")};
  for (const auto& [name, width, net] :
       {std::tuple{std::string{"cs_"}, "CS_BITS", netlist.cs}, {"us_", "US_BITS", netlist.us}}) {
    for (const char* signal : {"valid", "ready", "mode", "content", "frame"})
      ports.push_back(connection(name + signal, name + signal));
    parameters.push_back(connection(width, design.frame_bits(netlist.nets[net]).count));
  }

  std::string connected = "3'b";
  std::vector<std::string> valid;
  std::vector<std::string> ready;
  std::string spare;
  for (const auto& [name, net] :
       {std::pair{"out", netlist.out}, {"answer", netlist.answer}, {"sets", netlist.sets}}) {
    connected += net ? "1" : "0";
    valid.push_back(net ? fmt::format("{}_valid", name) : "1'b0");
    ready.push_back(fmt::format("{}_{}", name, net ? "ready" : "unused"));
    if (!net) spare += fmt::format("  wire {};\n", ready.back());
  }
  if (!netlist.sets) spare += "  wire unused_fixate;\n";
  parameters.push_back(connection("OUTPUTS", connected));
  ports.insert(ports.end(), {connection("outputs_valid", "{" + joined(valid) + "}"),
                             connection("outputs_ready", "{" + joined(ready) + "}"),
                             connection("sets_last", netlist.sets ? "sets_last" : "1'b1"),
                             connection("sets_fixate", netlist.sets ? "sets_fixate" : "unused_fixate")});
  return spare + instantiation("tapline_driver", parameters, "driver", std::move(ports));
}

/// The data of a channel that reaches a terminal is checked at the design's ports, and any other inside it.
std::string checker(const Design& design, const Hierarchy& hierarchy, std::size_t channel,
                    std::size_t first_line) {
  const Netlist& netlist = design.netlist;
  const Net& net = netlist.nets[channel];
  const std::string handshake = "dut." + hierarchy.wires[channel];
  std::string data = handshake;
  for (const TerminalNet& terminal : terminals_of(netlist)) {
    if (terminal.net == channel) data = terminal.name + "_";
  }
  std::string frame = net.has_frames() ? data + "frame" : "1'b0";
  std::string gatherer;
  if (data == handshake && design.word_bits(net)) {
    gatherer = word_gatherer(design, net, fmt::format("channel_{}", channel), handshake);
    frame = fmt::format("channel_{}_frame", channel);
  }
  // A code counts as one pixel.
  const std::uint64_t pixels = net.dictionary || !net.has_frames() ? 1 : net.shape.pixels();
  const std::uint64_t pixel_bits = std::max<std::uint64_t>(design.frame_bits(net).count / pixels, 1);
  return gatherer +
         instantiation(
             "tapline_checker",
             {connection("NAME", '"' + net.name + '"'), connection("PIXELS", pixels),
              connection("PIXEL_BITS", pixel_bits), connection("FIRST", first_line),
              connection("SCORED", net.scored ? 1U : 0U)},
             fmt::format("checker_{}", channel),
             {connection("idle", "idle"), connection("valid", handshake + "valid"),
              connection("ready", handshake + "ready"),
              connection("last", net.type == ChannelType::answer ? data + "last" : "1'b1"),
              connection("mode", data + "mode"), connection("content", data + "content"),
              connection("label", net.scored ? data + "label" : "16'd0"),
              connection("score", net.scored ? data + "score" : "32'd0"), connection("frame", frame),
              connection("differs", fmt::format("differences[{}]", channel))});
}

}  // namespace

BenchRecorder::BenchRecorder(const Netlist& netlist, FrameStores& stores, Bits pixel_bits)
    : netlist_(netlist), stores_(stores), pixel_bits_(pixel_bits), transfers_(netlist.nets.size()) {}

void BenchRecorder::wires(Cycles /*edge*/, std::size_t channel, Handshake control, const Answer& /*data*/) {
  if (channel == netlist_.sets) fixating_ = control.fixate;
}

void BenchRecorder::transfer(Cycles edge, std::size_t channel, const Token& token) {
  add(edge, channel, value_of(channel, token), {token.label, token.best});
}

void BenchRecorder::transfer(Cycles edge, std::size_t channel, const Answer& answer) {
  add(edge, channel, value_of(channel, {answer.mode, answer.content, answer.frame}, answer.last));
  if (channel != netlist_.sets) return;
  ++associations_read_;
  if (fixating_) steps_.back().fixate_on = associations_read_;
}

void BenchRecorder::step(Cycles edge, std::size_t /*script_entry*/, const Token& cs, const Token& us) {
  steps_.push_back({edge, value_of(netlist_.cs, cs), value_of(netlist_.us, us)});
  associations_read_ = 0;
}

void BenchRecorder::finish(Cycles edge) {
  end_ = edge;
  // The code for frames outside the dictionary is its size, which is known only now.
  for (const auto& [channel, codes] : std::exchange(codebooks_, {})) {
    codes_ = std::max(codes_, codes->foreign() + 1);
    for (Transfer& transfer : transfers_[channel]) {
      Value& value = transfer.value;
      if (value.content == Content::frame)
        value.frame = static_cast<std::uint32_t>(frames_.size() + codes->code_of(FrameId{value.frame}));
    }
  }
}

StepTimes BenchRecorder::recall_times(std::size_t reply,
                                      const std::function<Cycles(bool, bool)>& extra) const {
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

void BenchRecorder::add(Cycles edge, std::size_t channel, Value value, Scored scored) {
  if (++total_ > most_transfers) {
    throw InputError(
        fmt::format("the test bench would pass the limit of {} transfers; export with a shorter "
                    "script, and set `capacity` and `association_capacity` for the long one",
                    most_transfers));
  }
  transfers_[channel].push_back({edge, value, scored});
}

BenchRecorder::Value BenchRecorder::value_of(std::size_t channel, const Token& token, bool last) {
  if (!token.is_frame()) return {token.mode, token.content, last, 0};
  if (codebooks_.contains(channel))
    return {token.mode, token.content, last, static_cast<std::uint32_t>(token.frame)};
  // A store keeps one copy of each frame at a fixed address, so the address identifies it across all stores.
  const Pixels pixels = stores_.of_size(netlist_.nets[channel].shape.bytes())[token.frame];
  const auto [entry, is_new] =
      frame_numbers_.try_emplace(pixels.data(), static_cast<std::uint32_t>(frames_.size()));
  if (is_new) frames_.push_back(pixels);
  return {token.mode, token.content, last, entry->second};
}

std::string BenchRecorder::Value::hex() const {
  return fmt::format("{}{}_{:08x}", static_cast<int>(mode), static_cast<int>(content), frame);
}

void BenchRecorder::write_steps(const std::string& path) const {
  AtomicFile file(path);
  for (const Step& step : steps_) {
    file.write(fmt::format("{}_{}_{:08x}\n", step.cs.hex(), step.us.hex(), step.fixate_on));
  }
  file.commit();
}

void BenchRecorder::write_transfers(const std::string& path) const {
  AtomicFile file(path);
  for (std::size_t channel = 0; channel < transfers_.size(); ++channel) {
    file.write(fmt::format("// The channel {}\n", netlist_.nets[channel].name));
    for (const auto& [edge, value, scored] : transfers_[channel]) {
      if (netlist_.nets[channel].scored) {
        file.write(fmt::format("{:04x}_{:08x}_{:016x}", scored.label,
                               static_cast<std::uint32_t>(scored.score), edge.count));
      } else {
        file.write(fmt::format("{:x}", edge.count));
      }
      file.write(fmt::format("_{:d}_{}\n", value.last, value.hex()));
    }
    file.write("ffffffffffffffff_0_00_00000000\n");
  }
  file.commit();
}

void BenchRecorder::write_frames(const std::string& path) const {
  AtomicFile file(path);
  for (const Pixels frame : frames_) file.write(frame_in_hex(frame, pixel_bits_) + "\n");
  for (std::uint64_t code = 0; code < codes_; ++code) file.write(fmt::format("{:x}\n", code));
  file.commit();
}

std::string bench_level(const Design& design, const Hierarchy& hierarchy, const BenchRecorder& recorder) {
  const Netlist& netlist = design.netlist;
  std::string parts = design_under_test(design) + "\n" + driver(design);
  std::size_t transfers = 0;
  Bits widest;
  for (std::size_t channel = 0; channel < netlist.nets.size(); ++channel) {
    // Each channel's lines in transfers.hex are followed by an end marker.
    parts += "\n" + checker(design, hierarchy, channel, transfers + channel);
    transfers += recorder.transfers_on(channel);
    widest = std::max(widest, design.frame_bits(netlist.nets[channel]));
  }
  return fmt::format(fmt::runtime(shipped_asset("tapline_bench.v.in")), fmt::arg("steps", recorder.steps()),
                     fmt::arg("transfers", transfers), fmt::arg("channels", netlist.nets.size()),
                     fmt::arg("cycles", design.run.cycles.count), fmt::arg("widest", widest.count),
                     fmt::arg("frames", recorder.frames()), fmt::arg("parts", parts));
}

}  // namespace tapline::rtl
