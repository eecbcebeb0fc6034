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

void add_ram(const Ram& ram, const Family& family, ModelInputs& inputs) {
  if (ram.words == 0) return;
  const auto add = [&](const char* name, std::uint64_t amount) {
    inputs.terms.push_back({name, static_cast<double>(ram.copies) * static_cast<double>(amount)});
  };
  const std::uint64_t width = ram.width.count;
  if (!family.is_fpga) {
    add("ram_port", address_bits(ram.words).count);
    return;
  }
  const RamLayout layout = layout_of(ram, family);
  inputs.blocks += {.memory_luts = static_cast<double>(ram.copies * layout.luts),
                    .ram_blocks = static_cast<double>(ram.copies * layout.blocks)};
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

/// Moves as many of the multipliers as it can into DSP blocks, and leaves the rest in `lanes`.
void add_multipliers(Lanes& lanes, const Family& family, std::uint64_t& free_dsp, ModelInputs& inputs) {
  const std::uint64_t each = family.dsp_blocks ? family.dsp_blocks(lanes.width) : 0;
  const std::uint64_t moved = each > 0 ? std::min(lanes.count, free_dsp / each) : 0;
  lanes.count -= moved;
  free_dsp -= moved * each;
  inputs.blocks.dsp_blocks += static_cast<double>(moved * each);
  const auto width = static_cast<double>(lanes.width.count);
  if (moved > 0) inputs.paths.push_back({"dsp", 4 + 2 * std::log2(static_cast<double>(each))});
  if (lanes.count > 0 && width > 0) inputs.paths.push_back({"multiply", 1 + 2 * std::log2(width), width});
}

ModelInputs module_inputs(const std::string& kind, const Hardware& parts, const Family& family,
                          std::uint64_t& free_dsp) {
  ModelInputs inputs{kind, {{"control." + kind, 1}}, parts.paths};
  inputs.paths.push_back({"control." + kind, 4});
  for (const Registers& held : parts.registers)
    inputs.terms.push_back({"register." + held.name, static_cast<double>(held.bits.count)});
  for (Lanes lanes : parts.lanes) {
    if (lanes.operation == Operation::multiply) add_multipliers(lanes, family, free_dsp, inputs);
    inputs.terms.push_back(term_of(lanes));
  }
  for (const Dividers& dividers : parts.dividers) add_dividers(dividers, inputs);
  for (const Term& term : inputs.terms) inputs.rough_gates += term.amount;
  for (const Ram& ram : parts.rams) add_ram(ram, family, inputs);
  std::erase_if(inputs.terms, [](const Term& term) { return term.amount == 0; });
  return inputs;
}

}  // namespace

RamLayout layout_of(const Ram& ram, const Family& family) {
  const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
  RamLayout best{.banks = ram.words};
  double least = real(ram.words) * real(ram.width.count);
  if (least == 0) return best;
  for (const RamShape& shape : family.ram_shapes) {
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
  // A brief reply chooses among the words of a label and a score.
  if (out.scored) parts.lanes.push_back({"brief reply", Operation::select, 1, Bits{48}});
  return parts;
}

Term term_of(const Lanes& lanes) {
  constexpr std::array names{"add.", "multiply.", "compare.", "select.", "gate."};
  const auto width = static_cast<double>(lanes.width.count);
  return {names.at(static_cast<std::size_t>(lanes.operation)) + lanes.name,
          static_cast<double>(lanes.count) * width * (lanes.operation == Operation::multiply ? width : 1)};
}

std::vector<ModelInputs> model_inputs_of(const rtl::Design& design, Bits word, const Target& target) {
  const Family& family = *target.family;
  std::uint64_t free_dsp = family.spills_multipliers ? target.dsp_blocks : UINT64_MAX;
  std::vector<ModelInputs> all;
  all.reserve(design.run.modules.size());
  for (std::size_t number = 0; number < design.run.modules.size(); ++number) {
    all.push_back(module_inputs(design.netlist.modules[number].kind->name,
                                design.run.modules[number].hardware, family, free_dsp));
  }
  all.push_back(module_inputs(stream_kind, stream_parts(design, word), family, free_dsp));
  return all;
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
