#include "sim/cost/stream_parts.hpp"

#include <numeric>

#include "modules/parts/frame_port.hpp"
#include "sim/rtl/stream_level.hpp"

namespace tapline {
namespace {

Hardware gearbox_parts(Bits frame, Bits from, Bits to) {
  const Bits chunk{std::gcd(from.count, to.count)};
  const std::uint64_t ins = from.count / chunk.count;
  const std::uint64_t outs = to.count / chunk.count;
  return {.registers = {{"gearbox", to - chunk},
                        {"phases", counter_bits(ins) + counter_bits(outs)},
                        {"stream words", counter_bits(ceil_div(frame.count, to.count))}},
          .lanes = {{"chunks", Operation::select, ins - 1, chunk}}};
}

}  // namespace

Hardware stream_parts(const rtl::Design& design, Bits word) {
  const Netlist& netlist = design.netlist;
  const auto padded = [&](Bits frame) { return ceil_div(frame.count, word.count) * word; };
  Hardware parts{.registers = {{"reply", word}}};

  const Net& cs = netlist.nets[netlist.cs];
  const Net& us = netlist.nets[netlist.us];
  for (const Net* net : {&cs, &us}) {
    const Bits frame = design.frame_bits(*net);
    const std::optional<Bits> width = design.word_bits(*net);
    // Frames of one size share a gearbox.
    if (net == &cs || frame != design.frame_bits(cs))
      parts += gearbox_parts(frame, word, width.value_or(word));
    if (width) {
      parts.rams.push_back({"command", ceil_div(frame.count, width->count), *width});
    } else {
      parts.registers.push_back({"command", padded(frame)});
    }
  }

  const Net& out = netlist.nets[rtl::replying_terminal(netlist).net];
  const std::optional<Bits> width = design.word_bits(out);
  parts += gearbox_parts(design.frame_bits(out), width.value_or(word), word);
  if (!width) parts.registers.push_back({"reply frame", design.frame_bits(out)});
  return parts;
}

}  // namespace tapline
