#include "sim/board/link.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "modules/core/resource.hpp"
#include "modules/sound/hops.hpp"
#include "sim/text/json.hpp"

namespace tapline {
namespace {

// As tapline_link.v lays out its RAM. A request is followed by its length and its CRC, and each part has a
// byte that stays unused.
constexpr std::uint64_t page_bytes = 256;
constexpr std::uint64_t block_bytes = 512;
constexpr std::uint64_t after_request = 4;
constexpr std::uint64_t after_replies = 1;

/// Each of a sample's 64 bits has two edges.
constexpr std::uint64_t sck_edges_per_second = std::uint64_t{128} * sound::sample_rate;

std::uint64_t rounded_up(std::uint64_t count, std::uint64_t unit) { return ceil_div(count, unit) * unit; }

std::uint64_t link_ram_bytes(const SerialLink& link) {
  return link.reply_bytes + after_replies + link.request_bytes + after_request;
}

/// Between two hops, the samples wait for the design's step, and for an event and an answer to be sent.
std::uint64_t waiting_samples(const Board& board, const Traffic& traffic) {
  constexpr double most_bits_sent = 2 * 36 * 10;
  constexpr std::uint64_t spare_samples = 8;
  const double step_seconds = traffic.step ? static_cast<double>(traffic.step->count) / board.clock_hz() : 1;
  const double seconds =
      std::min(step_seconds, 1.0 / sound::hops_per_second) + most_bits_sent / static_cast<double>(board.baud);
  return static_cast<std::uint64_t>(std::ceil(seconds * sound::sample_rate)) + spare_samples;
}

std::string microphone_part(const Board& board, const SerialLink& link, const Traffic& traffic) {
  const std::uint64_t edges = sck_edges_per_second * board.clock_divisor;
  const std::uint64_t common = std::gcd(edges, board.oscillator_hz);
  return fmt::format(fmt::runtime(shipped_asset("tapline_board_microphone.v.in")),
                     fmt::arg("edges", edges / common), fmt::arg("cycles", board.oscillator_hz / common),
                     fmt::arg("gain_bits", std::countr_zero(board.microphone_gain)),
                     fmt::arg("hop_samples", sound::hop_samples),
                     fmt::arg("queue_bits", std::countr_zero(link.queue_samples)),
                     fmt::arg("labels", traffic.labels), fmt::arg("lit_hops", sound::hops_per_second));
}

constexpr std::string_view without_microphone = R"(  wire [31:0] status = {30'b0, fault, activity};
  wire unused_hops = &{listening, is_free, m_axis_tlast, status};
  assign lit = status[LEDS-1:0];
  assign {hop_busy, event_begins} = 0;
  assign {s_axis_tvalid, s_axis_tdata, m_axis_tready} = {command_valid, command_data, reply_ready};
  assign {reply_valid, reply_data} = {m_axis_tvalid, m_axis_tdata};
)";

}  // namespace

Traffic traffic_of(const Experiment& experiment) {
  constexpr std::uint64_t brief_reply_bytes = 7;
  const Netlist& netlist = experiment.netlist;
  const Bits pixel_bits = experiment.pixel_bits();
  const auto frame_bytes = [&](std::size_t number) {
    const Net& net = netlist.nets[number];
    return ceil_div(net.shape.pixels() * net.sample_bits(pixel_bits).count, 8);
  };
  const std::optional<std::size_t> answerer =
      netlist.answer ? netlist.nets[*netlist.answer].driver.module : std::nullopt;
  const bool listens = netlist.nets[netlist.cs].shape == sound::hop_shape && answerer &&
                       netlist.modules[*answerer].kind->detects;
  const std::size_t reply = netlist.answer.value_or(netlist.out.value_or(netlist.sets.value_or(0)));
  return {.command_bytes = 1 + frame_bytes(netlist.cs) + frame_bytes(netlist.us),
          .reply_bytes = std::max(1 + frame_bytes(reply), brief_reply_bytes),
          .listens = listens,
          .show_bytes = 1 + frame_bytes(netlist.cs),
          .steps_per_second = experiment.encoding().stream.value_or(StreamEncoding{}).rate};
}

Size SerialLink::size() const {
  // As routed on a UP5K.
  constexpr double link_cells = 340;
  constexpr double microphone_cells = 280;
  const std::uint64_t blocks = (link_ram_bytes(*this) + 2 * queue_samples) / block_bytes;
  return {.logic_cells = link_cells + (has_microphone ? microphone_cells : 0),
          .ram_blocks = static_cast<double>(blocks)};
}

SerialLink plan_link(const Board& board, const Traffic& traffic, const std::string& verilog,
                     const std::string& learned) {
  const std::uint64_t replies = rounded_up(traffic.reply_bytes + after_replies, page_bytes);
  const std::uint64_t ram = rounded_up(replies + traffic.command_bytes + after_request, block_bytes);
  SerialLink link{.identity = content_hash(verilog).substr(0, 8) + content_hash(learned).substr(0, 8),
                  .baud = board.baud,
                  .request_bytes = ram - replies - after_request,
                  .reply_bytes = replies - after_replies,
                  .has_microphone = traffic.listens && !board.microphone_pins.empty()};
  if (!link.has_microphone) return link;
  if (board.oscillator_hz < sck_edges_per_second * board.clock_divisor) {
    board.file.at(board.clock_divisor > 1 ? "divide_clock" : "clock")
        .fail(fmt::format("a microphone needs a clock of at least {:g} MHz, and this gives {:g} MHz; with "
                          "`microphone: null`, a host can still send the sound",
                          sck_edges_per_second / 1e6, board.clock_hz() / 1e6));
  }
  link.queue_samples = std::bit_ceil(std::max(waiting_samples(board, traffic), block_bytes / 2));
  return link;
}

std::vector<Board::Pin> pins_in_use(const Board& board, bool has_microphone) {
  std::vector<Board::Pin> pins = board.pins;
  if (has_microphone) pins.insert(pins.end(), board.microphone_pins.begin(), board.microphone_pins.end());
  return pins;
}

std::string board_level(const Board& board, const SerialLink& link, const Traffic& traffic) {
  std::string ports;
  if (link.has_microphone)
    ports += "    output wire mic_sck,\n    output wire mic_ws,\n    input  wire mic_sd,\n";
  if (board.leds > 0) ports += "    output wire [LEDS-1:0] led,\n";
  const std::string lights = board.leds == 0
                                 ? "wire unused_lit = &lit"
                                 : fmt::format("assign led = {}lit", board.leds_active_low ? "~" : "");
  return fmt::format(
      fmt::runtime(shipped_asset("tapline_board.v.in")), fmt::arg("ports", ports), fmt::arg("lights", lights),
      fmt::arg("leds", std::max<std::uint64_t>(board.leds, 1)), fmt::arg("divisor", board.clock_divisor),
      fmt::arg("start", board.target->family->start.count), fmt::arg("bit_cycles", board.bit_cycles()),
      fmt::arg("identity", link.identity), fmt::arg("ram_bytes", link_ram_bytes(link)),
      fmt::arg("request_at", link.reply_bytes + after_replies),
      fmt::arg("listens", link.has_microphone ? 1 : 0),
      fmt::arg("between", link.has_microphone ? microphone_part(board, link, traffic)
                                              : std::string{without_microphone}));
}

std::string link_file(const Board& board, const SerialLink& link) {
  return json_text([&](JsonWriter& json) {
    json.begin_object(JsonWriter::Layout::line_per_item);
    json.add("format", 1);
    json.add("board", board.name);
    json.add("device", board.target->device);
    json.add("package", board.target->package);
    json.add("clock_hz", board.oscillator_hz);
    json.add("divide_clock", board.clock_divisor);
    json.add("baud", link.baud);
    json.add("identity", link.identity);
    json.add("request_bytes", link.request_bytes);
    json.add("reply_bytes", link.reply_bytes);
    json.add("leds", board.leds);
    json.add("leds_active_low", board.leds_active_low);
    json.key("microphone");
    link.has_microphone ? json.object([&] { json.add("gain", board.microphone_gain); }) : json.null();
    json.end_object();
  });
}

}  // namespace tapline
