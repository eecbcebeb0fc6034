#include "sim/rtl/stream_level.hpp"

#include <fmt/format.h>

#include <array>
#include <numeric>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "sim/rtl/top_level.hpp"

namespace tapline::rtl {
namespace {

/// Between tapline_commands.v and tapline_replies.v.
constexpr std::array step_wires{"step_begins", "clear_begins", "is_silent", "wants_brief", "is_replying"};

/// The cycles in which tapline_gearbox.v turns a frame from one size of word into another.
std::uint64_t gearbox_cycles(Bits frame, Bits from, Bits to) {
  return ceil_div(frame.count, to.count) * to.count / std::gcd(from.count, to.count);
}

/// An instance that is reset at power-up, as well as by `rst`.
std::string stream_part(std::string_view module, const std::vector<std::string>& parameters,
                        std::string_view name, std::vector<std::string> ports) {
  std::string text = instantiation(module, parameters, name, std::move(ports));
  const std::string plain = connection("rst", "rst");
  return text.replace(text.find(plain), plain.size(), connection("rst", "reset"));
}

std::string commands(const Design& design) {
  const Netlist& netlist = design.netlist;
  const bool by_words = design.word_bits(netlist.nets[netlist.cs]).has_value();
  std::vector<std::string> parameters{connection("WORD_BITS", "WORD_BITS"),
                                      connection("BY_WORDS", by_words ? 1U : 0U),
                                      connection("CLEARS", std::max<std::size_t>(netlist.delays_in_line, 1))};
  std::vector<std::string> ports{connection("s_axis_tready", "commands_ready")};
  for (const char* wire : {"s_axis_tvalid", "s_axis_tdata"}) ports.push_back(connection(wire, wire));
  for (const char* wire : step_wires) ports.push_back(connection(wire, wire));
  for (const auto& [side, capitals, number] :
       {std::tuple{"cs_", "CS_", netlist.cs}, {"us_", "US_", netlist.us}}) {
    const Net& net = netlist.nets[number];
    const auto wire = [prefix = std::string{side}](const char* field) { return prefix + field; };
    parameters.push_back(connection(std::string{capitals} + "BITS", design.frame_bits(net).count));
    parameters.push_back(connection(std::string{capitals} + "WIDTH",
                                    design.word_bits(net).value_or(design.frame_bits(net)).count));
    for (const char* field : {"valid", "ready", "mode", "content"})
      ports.push_back(connection(wire(field), wire(field)));
    ports.push_back(connection(wire("index"), by_words ? wire("index") : "32'd0"));
    ports.push_back(connection(wire("data"), wire(by_words ? "word" : "frame")));
  }
  return stream_part("tapline_commands", parameters, "commands", std::move(ports));
}

std::string replies(const Design& design, const TerminalNet& terminal) {
  const Net& net = design.netlist.nets[terminal.net];
  const std::optional<Bits> word = design.word_bits(net);
  const auto wire = [&](const char* field) { return terminal.name + "_" + field; };
  std::vector<std::string> ports{connection("valid", wire("valid")),
                                 connection("ready", wire("ready")),
                                 connection("last", net.type == ChannelType::answer ? wire("last") : "1'b1"),
                                 connection("content", wire("content")),
                                 connection("label", net.scored ? wire("label") : "16'd0"),
                                 connection("score", net.scored ? wire("score") : "32'd0"),
                                 connection("word_valid", word ? wire("word_valid") : "1'b0"),
                                 connection("word_ready", word ? wire("word_ready") : "unused_word_ready"),
                                 connection("data", wire(word ? "word" : "frame"))};
  for (const char* name : step_wires) ports.push_back(connection(name, name));
  for (const char* name : {"design_full", "design_overflow", "m_axis_tvalid", "m_axis_tready", "m_axis_tdata",
                           "m_axis_tlast", "full", "overflow"})
    ports.push_back(connection(name, name));
  return (word ? "" : "  wire unused_word_ready;\n") +
         stream_part("tapline_replies",
                     {connection("WORD_BITS", "WORD_BITS"), connection("BITS", design.frame_bits(net).count),
                      connection("BY_WORDS", word ? 1U : 0U),
                      connection("WIDTH", word.value_or(design.frame_bits(net)).count),
                      connection("SCORED", net.scored ? 1U : 0U)},
                     "replies", std::move(ports));
}

}  // namespace

TerminalNet replying_terminal(const Netlist& netlist) {
  if (netlist.answer) return {"answer", *netlist.answer};
  return netlist.out ? TerminalNet{"out", *netlist.out} : TerminalNet{"sets", *netlist.sets};
}

std::string stream_level(const Design& design, Bits word, Cycles start) {
  const Netlist& netlist = design.netlist;
  const TerminalNet replying = replying_terminal(netlist);
  std::string wires;
  std::vector<std::string> unused{"s_axis_tlast"};
  std::vector<std::string> ports{connection("full", "design_full"),
                                 connection("overflow", "design_overflow")};
  for (const TerminalNet& terminal : terminals_of(netlist)) {
    // Any other output is taken as soon as it comes.
    const bool dropped = !terminal.is_input && terminal.name != replying.name;
    for (const ChannelWire& field : design.signals_of(netlist.nets[terminal.net])) {
      const std::string name = terminal.name + "_" + field.name;
      const bool constant = !field.from_driver && (dropped || field.name == "fixate");
      wires += fmt::format("  {}{}{};\n", wire_type(field), name,
                           constant ? fmt::format(" = {:d}", field.name != "fixate") : "");
      if (field.from_driver && !terminal.is_input && (dropped || field.name == "mode"))
        unused.push_back(name);
      ports.push_back(connection(name, name));
    }
  }
  const std::string body =
      fmt::format("{}  wire unused = &{{{}}};\n\n{}\n{}\n{}", wires, joined(unused), commands(design),
                  stream_part("tapline_top", {}, "top", std::move(ports)), replies(design, replying));
  return fmt::format(
      fmt::runtime(shipped_asset("tapline_stream.v.in")), fmt::arg("word_bits", word.count),
      fmt::arg("start", start.count), fmt::arg("cs_bits", design.frame_bits(netlist.nets[netlist.cs]).count),
      fmt::arg("us_bits", design.frame_bits(netlist.nets[netlist.us]).count),
      fmt::arg("cs_sample_bits", netlist.nets[netlist.cs].sample_bits(design.pixel_bits).count),
      fmt::arg("brief", netlist.nets[replying.net].scored ? "This design gives them."
                                                          : "This design has no scores, and ignores it."),
      fmt::arg("pixel_bits", design.pixel_bits.count), fmt::arg("primes", netlist.longest_delay.count),
      fmt::arg("body", body));
}

StreamCycles stream_cycles(const Design& design, Bits word) {
  const Netlist& netlist = design.netlist;
  const auto inward = [&](const Net& net) {
    return Cycles{gearbox_cycles(design.frame_bits(net), word, design.word_bits(net).value_or(word))};
  };
  const Net& out = netlist.nets[replying_terminal(netlist).net];
  const std::optional<Bits> from = design.word_bits(out);
  std::uint64_t reply = gearbox_cycles(design.frame_bits(out), from.value_or(word), word);
  // A design that gives words has counted a cycle for each.
  if (from) reply -= ceil_div(design.frame_bits(out).count, from->count);
  return {inward(netlist.nets[netlist.cs]), inward(netlist.nets[netlist.us]), Cycles{reply}};
}

Cycles stream_overhead(const Design& design, Bits word, bool frame_in, bool frame_out) {
  const StreamCycles frames = stream_cycles(design, word);
  return 2 * StreamCycles::header + StreamCycles::start + StreamCycles::turn +
         (frame_in ? frames.cs : Cycles{}) + (frame_out ? frames.reply : Cycles{});
}

}  // namespace tapline::rtl
