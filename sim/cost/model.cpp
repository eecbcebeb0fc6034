#include "sim/cost/model.hpp"

#include <array>
#include <cmath>

#include "sim/cost/ram_layout.hpp"

namespace tapline {
namespace {

constexpr std::uint64_t quotient_bits = 25;

void outline_ram(const Ram& ram, Family family, Outline& outline) {
  if (ram.words == 0) return;
  const auto add = [&](const char* name, std::uint64_t amount) {
    outline.terms.push_back({name, static_cast<double>(ram.copies) * static_cast<double>(amount)});
  };
  const std::uint64_t width = ram.width.count;
  if (family == Family::cells) {
    add("ram_port", address_bits(ram.words).count);
    return;
  }
  const RamLayout layout = layout_of(ram, family);
  if (layout.in_flip_flops()) {
    add("ram_bit", ram.words * width);
    add("ram_word", ram.words * ram.fields);
  } else {
    add("ram_port", address_bits(ram.words).count);
    add("ram_bank", layout.banks > 1 ? layout.banks * ram.fields : 0);
  }
  add(layout.blocks > 0 ? "ram_choice.blocks" : "ram_choice.small", (layout.banks - 1) * width);
  if (layout.blocks == 0) add("ram_output", width);
  outline.paths.push_back({"ram", 2 + std::log2(static_cast<double>(layout.banks)) / 2});
}

void outline_dividers(const Dividers& dividers, Outline& outline) {
  const auto count = static_cast<double>(dividers.count);
  const auto width = static_cast<double>(dividers.width.count);
  const auto stages = static_cast<double>(dividers.stages);
  outline.terms.push_back({"divider", count * quotient_bits * width});
  // Each stage but the last hands on its remainder and divisor, and each the quotient so far.
  outline.terms.push_back({"register.remainders", count * (stages - 1) * width});
  outline.terms.push_back({"register.quotients", count * (stages + 1) * quotient_bits / 2});
  const auto rounds =
      static_cast<double>(ceil_div(quotient_bits, std::max<std::uint64_t>(dividers.stages, 1)));
  outline.paths.push_back({"divider", 2 * rounds, rounds * width});
}

}  // namespace

Term term_of(const Lanes& lanes) {
  constexpr std::array names{"add.", "multiply.", "compare.", "select.", "gate."};
  const auto width = static_cast<double>(lanes.width.count);
  return {names.at(static_cast<std::size_t>(lanes.operation)) + lanes.name,
          static_cast<double>(lanes.count) * width * (lanes.operation == Operation::multiply ? width : 1)};
}

Outline outline_of(const std::string& kind, const Hardware& parts, Family family) {
  Outline outline{kind, {{"control." + kind, 1}}, parts.paths};
  outline.paths.push_back({"control." + kind, 4});
  for (const Registers& held : parts.registers)
    outline.terms.push_back({"register." + held.name, static_cast<double>(held.bits.count)});
  for (const Lanes& lanes : parts.lanes) {
    outline.terms.push_back(term_of(lanes));
    const auto width = static_cast<double>(lanes.width.count);
    if (lanes.operation == Operation::multiply && width > 0)
      outline.paths.push_back({"multiply", 1 + 2 * std::log2(width), width});
  }
  for (const Dividers& dividers : parts.dividers) outline_dividers(dividers, outline);
  for (const Term& term : outline.terms) outline.bulk += term.amount;
  for (const Ram& ram : parts.rams) outline_ram(ram, family, outline);
  std::erase_if(outline.terms, [](const Term& term) { return term.amount == 0; });
  return outline;
}

double priced(std::span<const Term> terms, const Coefficients& prices) {
  double total = 0;
  for (const Term& term : terms) total += term.amount * coefficient_of(prices, term.name);
  return total;
}

double period_ns(std::span<const Path> paths, double bulk, const Coefficients& delay) {
  const double base = coefficient_of(delay, "base");
  const double gate = coefficient_of(delay, "gate");
  const double carry = coefficient_of(delay, "carry");
  std::map<std::string_view, double> longest;
  for (const Path& path : paths) {
    double& own = longest[path.name];
    own = std::max(own, base + gate * path.gates + carry * path.carries);
  }
  // A little above the maximum when several paths are close, since placement cannot favour them all.
  constexpr double sharpness = 12;
  double sum = 0;
  for (const auto& [name, length] : longest) {
    const auto factor = delay.find(std::string{"path."}.append(name));
    sum += std::pow(length * (factor == delay.end() ? 1 : factor->second), sharpness);
  }
  return std::pow(sum, 1 / sharpness) + coefficient_of(delay, "doubling") * std::log2(1 + bulk / 1000);
}

}  // namespace tapline
