#include "sim/cost/model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "modules/parts/frame_port.hpp"
#include "sim/rtl/stream_level.hpp"
#include "topologies/netlist/words.hpp"

namespace tapline {
namespace {

/// One configuration of an FPGA's RAM primitive. Prices are those of Yosys's libraries, where a flip-flop
/// costs 1.
struct RamShape {
  std::uint64_t words = 0;
  std::uint64_t width = 0;
  std::uint64_t byte = 0;  ///< The fewest bits that can be written alone.
  double price = 0;
  std::uint64_t blocks = 0;
  std::uint64_t luts = 0;
  double shared_price = 0;  ///< The part of the price that is paid only for the bits in use.
};

std::vector<RamShape> xc7_shapes() {
  std::vector<RamShape> shapes{{32, 4, 4, 8, 0, 4, 8}, {64, 2, 2, 8, 0, 4, 8}, {128, 1, 1, 8, 0, 4, 8},
                               {32, 2, 2, 7, 0, 4, 7}, {64, 1, 1, 7, 0, 4, 7}, {32, 6, 6, 8, 0, 4, 7},
                               {64, 3, 3, 8, 0, 4, 7}};
  for (const std::uint64_t blocks : {1U, 2U}) {
    std::uint64_t words = 16384 * blocks;
    for (const std::uint64_t width : {1U, 2U, 4U, 9U, 18U, 36U, 72U}) {
      if (width <= 36 * blocks)
        shapes.push_back(
            {words, width, std::min<std::uint64_t>(width, 9), blocks == 1 ? 129.0 : 257.0, blocks});
      words /= 2;
    }
  }
  shapes.push_back({65536, 1, 1, 513, 4});
  return shapes;
}

Hardware gearbox_parts(Bits frame, Bits from, Bits to) {
  const Bits chunk{std::gcd(from.count, to.count)};
  const std::uint64_t ins = from.count / chunk.count;
  const std::uint64_t outs = to.count / chunk.count;
  return {.registers = {{"gearbox", to - chunk},
                        {"phases", counter_bits(ins) + counter_bits(outs)},
                        {"stream words", counter_bits(ceil_div(frame.count, to.count))}},
          .lanes = {{"chunks", Operation::select, ins - 1, chunk}}};
}

constexpr std::uint64_t quotient_bits = 25;

void add_ram(const Ram& ram, Family family, ModelInputs& inputs) {
  if (ram.words == 0) return;
  const auto add = [&](const char* name, std::uint64_t amount) {
    inputs.terms.push_back({name, static_cast<double>(ram.copies) * static_cast<double>(amount)});
  };
  const std::uint64_t width = ram.width.count;
  if (family == Family::cells) {
    add("ram_port", address_bits(ram.words).count);
    return;
  }
  const RamLayout layout = layout_of(ram, family);
  if (layout.in_flip_flops()) {
    add("ram_bit", ram.words * width);
    add("ram_word", ram.words * ram.segments);
  } else {
    add("ram_port", address_bits(ram.words).count);
    add("ram_bank", layout.banks > 1 ? layout.banks * ram.segments : 0);
  }
  add(layout.blocks > 0 ? "ram_choice.blocks" : "ram_choice.small", (layout.banks - 1) * width);
  if (layout.blocks == 0) add("ram_output", width);
  inputs.paths.push_back({"ram", 2 + std::log2(static_cast<double>(layout.banks)) / 2});
}

void add_dividers(const Dividers& dividers, ModelInputs& inputs) {
  const auto count = static_cast<double>(dividers.count);
  const auto width = static_cast<double>(dividers.width.count);
  const auto stages = static_cast<double>(dividers.stages);
  inputs.terms.push_back({"divider", count * quotient_bits * width});
  // Each stage but the last registers its remainder and divisor. Every stage registers the quotient so far.
  inputs.terms.push_back({"register.remainders", count * (stages - 1) * width});
  inputs.terms.push_back({"register.quotients", count * (stages + 1) * quotient_bits / 2});
  const auto rounds =
      static_cast<double>(ceil_div(quotient_bits, std::max<std::uint64_t>(dividers.stages, 1)));
  inputs.paths.push_back({"divider", 2 * rounds, rounds * width});
}

}  // namespace

RamLayout layout_of(const Ram& ram, Family family) {
  static const std::vector<RamShape> ice40{
      {2048, 2, 1, 64, 1}, {1024, 4, 1, 64, 1}, {512, 8, 1, 64, 1}, {256, 16, 1, 64, 1}};
  static const std::vector<RamShape> xc7 = xc7_shapes();
  const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
  RamLayout best{.banks = ram.words};
  double least = real(ram.words) * real(ram.width.count);
  if (least == 0) return best;
  for (const RamShape& shape : family == Family::ice40 ? ice40 : xc7) {
    const std::uint64_t banks = ceil_div(ram.words, shape.words);
    // Several banks can share a wide primitive, provided that each field starts on a byte boundary.
    const std::uint64_t padded =
        ram.segments * ceil_div(ram.width.count / ram.segments, shape.byte) * shape.byte;
    const std::uint64_t count = ceil_div(banks * padded, shape.width);
    const std::uint64_t choices = (banks - 1) * ram.width.count + (banks > 1 ? banks * ram.segments : 0);
    const double price = (shape.price - shape.shared_price) * real(count) +
                         shape.shared_price * real(banks * ram.width.count) / real(shape.width) +
                         real(choices) / 2 + 2;
    if (price >= least) continue;
    least = price;
    best = {count * shape.blocks, count * shape.luts, banks};
  }
  return best;
}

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
    const auto reads = [&](const Endpoint& sink) { return reads_frames(netlist, *net, sink); };
    if (!net->sinks.empty() && std::ranges::none_of(net->sinks, reads)) continue;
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

Term term_of(const Lanes& lanes) {
  constexpr std::array names{"add.", "multiply.", "compare.", "select.", "gate."};
  const auto width = static_cast<double>(lanes.width.count);
  return {names.at(static_cast<std::size_t>(lanes.operation)) + lanes.name,
          static_cast<double>(lanes.count) * width * (lanes.operation == Operation::multiply ? width : 1)};
}

ModelInputs model_inputs_of(const std::string& kind, const Hardware& parts, Family family) {
  ModelInputs inputs{kind, {{"control." + kind, 1}}, parts.paths};
  inputs.paths.push_back({"control." + kind, 4});
  for (const Registers& held : parts.registers)
    inputs.terms.push_back({"register." + held.name, static_cast<double>(held.bits.count)});
  for (const Lanes& lanes : parts.lanes) {
    inputs.terms.push_back(term_of(lanes));
    const auto width = static_cast<double>(lanes.width.count);
    if (lanes.operation == Operation::multiply && width > 0)
      inputs.paths.push_back({"multiply", 1 + 2 * std::log2(width), width});
  }
  for (const Dividers& dividers : parts.dividers) add_dividers(dividers, inputs);
  for (const Term& term : inputs.terms) inputs.rough_gates += term.amount;
  for (const Ram& ram : parts.rams) add_ram(ram, family, inputs);
  std::erase_if(inputs.terms, [](const Term& term) { return term.amount == 0; });
  return inputs;
}

double priced(std::span<const Term> terms, const Coefficients& prices) {
  double total = 0;
  for (const Term& term : terms) total += term.amount * coefficient_of(prices, term.name);
  return total;
}

double period_ns(std::span<const Path> paths, double rough_gates, const Coefficients& delay) {
  const double base = coefficient_of(delay, "base");
  const double gate = coefficient_of(delay, "gate");
  const double carry = coefficient_of(delay, "carry");
  std::map<std::string_view, double> longest;
  for (const Path& path : paths) {
    double& own = longest[path.name];
    own = std::max(own, base + gate * path.gates + carry * path.carries);
  }
  // A soft maximum: it is a little higher when several paths are close, since placement cannot favour them
  // all.
  constexpr double sharpness = 12;
  double sum = 0;
  for (const auto& [name, length] : longest) {
    const auto factor = delay.find(std::string{"path."}.append(name));
    sum += std::pow(length * (factor == delay.end() ? 1 : factor->second), sharpness);
  }
  return std::pow(sum, 1 / sharpness) + coefficient_of(delay, "doubling") * std::log2(1 + rough_gates / 1000);
}

}  // namespace tapline
