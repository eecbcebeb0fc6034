#include "sim/cost/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "modules/core/text.hpp"
#include "sim/cost/model.hpp"
#include "sim/cost/power.hpp"
#include "sim/rtl/stream_level.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

/// The area of a RAM in standard cells: an array with a driver per row and a sense amplifier per column, or
/// flip-flops if those are smaller.
double ram_um2(const Ram& ram, const Coefficients& technology) {
  const auto width = static_cast<double>(ram.width.count);
  const double bits = static_cast<double>(ram.words) * width;
  const double flip_flop = coefficient_of(technology, "flip_flop_um2");
  const double array = bits * coefficient_of(technology, "ram_bit_um2") +
                       (2 * std::sqrt(bits) + 2 * width) * coefficient_of(technology, "ram_edge_um2");
  return static_cast<double>(ram.copies) * std::min(array, 2 * bits * flip_flop);
}

Size size_of(const ModelInputs& inputs, std::span<const Ram> rams, const Target& target) {
  Size size = inputs.blocks;
  size.flip_flops = std::round(priced(inputs.terms, target.flip_flops));
  (target.is_fpga() ? size.logic_cells : size.logic_um2) = std::round(priced(inputs.terms, target.logic));
  if (!target.is_fpga()) {
    for (const Ram& ram : rams) size.ram_um2 += std::round(ram_um2(ram, target.technology));
  }
  size.area = target.family->area_of(size);
  return size;
}

std::string misfit_of(const Size& size, const Experiment& experiment) {
  const Target& target = *experiment.target;
  std::vector<std::string> shortages;
  const auto check = [&](double needed, std::uint64_t available, std::string_view what) {
    if (needed <= static_cast<double>(available)) return;
    shortages.push_back(
        fmt::format("{} of {}", counted(static_cast<std::uint64_t>(needed), what), with_commas(available)));
  };
  check(size.logic_cells + size.memory_luts, target.logic_cells, "logic cell");
  // A cell that has one flip-flop was counted for it.
  if (const std::uint64_t per_cell = target.family->flip_flops_per_cell; per_cell > 1)
    check(size.flip_flops, per_cell * target.logic_cells, "flip-flop");
  check(size.ram_blocks, target.ram_blocks, "RAM block");
  check(size.dsp_blocks, target.dsp_blocks, "DSP block");
  // Each direction has a word and 3 control wires. The clock, reset and 2 status outputs make 10.
  if (target.pins > 0) check(2 * static_cast<double>(experiment.word_bits.count) + 10, target.pins, "pin");
  return shortages.empty() ? "" : "needs " + joined(shortages, " and ");
}

bool is_checked(const Instance& module, const Hardware& parts, const Experiment& experiment) {
  const std::optional<Verilog>& verilog = module.kind->verilog;
  if (!verilog || !parts.lacks.empty() ||
      std::ranges::count(experiment.target->kinds, module.kind->name) == 0)
    return false;
  return !verilog->lacks ||
         verilog->lacks(module.parameters, is_on_codes(experiment.netlist, module)).empty();
}

/// Fills in the sizes and the highest clock.
void estimate_logic(const Experiment& experiment, const rtl::Design& design, Estimate& estimate) {
  const Target& target = *experiment.target;
  std::vector<std::pair<ModuleEstimate*, std::vector<Path>>> timed;
  Size whole;
  double rough_gates = 0;
  std::vector<ModelInputs> all_inputs = model_inputs_of(design, experiment.word_bits, target);
  const auto add = [&](ModelInputs& inputs, std::span<const Ram> rams, ModuleEstimate& own) {
    whole += own.size.emplace(size_of(inputs, rams, target));
    rough_gates += inputs.rough_gates;
    timed.emplace_back(&own, std::move(inputs.paths));
  };
  for (std::size_t number = 0; number < estimate.modules.size(); ++number) {
    const Hardware& parts = design.run.modules[number].hardware;
    if (!parts.has_parts()) continue;
    add(all_inputs[number], parts.rams, estimate.modules[number]);
    estimate.modules[number].checked = is_checked(experiment.netlist.modules[number], parts, experiment);
  }
  add(all_inputs.back(), stream_parts(design, experiment.word_bits).rams, estimate.stream);
  estimate.stream.checked = true;
  estimate.checked = std::ranges::all_of(estimate.modules, &ModuleEstimate::checked);

  std::vector<Path> all;
  for (auto& [own, paths] : timed) {
    own->period_ns = period_ns(paths, rough_gates, target.delay);
    std::ranges::move(paths, std::back_inserter(all));
  }
  if (timed.size() <= estimate.modules.size()) return;
  estimate.size = whole;
  const double mhz = 1e3 / period_ns(all, rough_gates, target.delay);
  estimate.reachable_mhz = mhz;
  estimate.safe_mhz = mhz * (1 - target.clock_margin);
  if (!target.is_fpga()) return;
  estimate.misfit = misfit_of(whole, experiment);
  estimate.fits = estimate.misfit.empty();
}

void estimate_energy(const Experiment& experiment, const Result& result, Estimate& estimate) {
  const std::optional<double> seconds = estimate.seconds(result.cycles);
  Consumption all;
  const auto add = [&](const ModuleResult& module, ModuleEstimate& own) {
    if (experiment.energy) {
      own.energy = energy_by(*experiment.energy, module);
      return;
    }
    const Consumption use = consumption_of(*experiment.target, result, module, own.size, seconds);
    own.energy = use.logic;
    own.energy += use.rams;
    all.logic += use.logic;
    all.switched += use.switched;
    all.switched_per_cycle += use.switched_per_cycle;
  };
  for (std::size_t number = 0; number < result.modules.size(); ++number) {
    add(result.modules[number], estimate.modules[number]);
    estimate.energy += estimate.modules[number].energy;
  }
  // The stream is not simulated, so it is only clocked.
  add(ModuleResult{}, estimate.stream);

  if (const Steps steps = result.recalling.steps; steps > Steps{})
    estimate.recall_step_pj = estimate.energy.recalling / static_cast<double>(steps.count);
  if (!estimate.size || !seconds || *seconds == 0) return;
  estimate.power_mw = (estimate.energy.total() + estimate.stream.energy.total()) * 1e-9 / *seconds;
  if (all.switched_per_cycle == 0) return;
  estimate.logic_power_mw = all.logic.total() * 1e-9 / *seconds;
  estimate.activity = all.switched / all.switched_per_cycle / static_cast<double>(result.cycles.count);
}

bool on_any(const Family& /*family*/) { return true; }
bool on_fpga(const Family& family) { return family.is_fpga; }
bool on_cells(const Family& family) { return !family.is_fpga; }
bool on_lut_ram(const Family& family) { return family.has_memory_luts(); }

template <double Size::* Member, bool (*Applies)(const Family&) = on_any>
std::optional<double> sized(const Estimate& estimate) {
  return estimate.size && Applies(*estimate.family) ? std::optional{(*estimate.size).*Member} : std::nullopt;
}

template <std::optional<double> Estimate::* Member>
std::optional<double> given(const Estimate& estimate) {
  return estimate.*Member;
}

constexpr Figure::Form whole_number = Figure::Form::whole;
constexpr std::size_t figures_of_size = 9;
constexpr std::array all_figures{
    Figure{"logic_cells", sized<&Size::logic_cells, on_fpga>, whole_number},
    Figure{"flip_flops", sized<&Size::flip_flops>, whole_number},
    Figure{"memory_luts", sized<&Size::memory_luts, on_lut_ram>, whole_number},
    Figure{"ram_blocks", sized<&Size::ram_blocks, on_fpga>, whole_number},
    Figure{"dsp_blocks", sized<&Size::dsp_blocks, on_fpga>, whole_number},
    Figure{"logic_area_um2", sized<&Size::logic_um2, on_cells>, whole_number},
    Figure{"ram_area_um2", sized<&Size::ram_um2, on_cells>, whole_number},
    Figure{"area_um2", sized<&Size::area, on_cells>, whole_number},
    Figure{"area", sized<&Size::area>},
    Figure{"clock_mhz", given<&Estimate::clock_mhz>},
    Figure{"reachable_mhz", given<&Estimate::reachable_mhz>},
    Figure{"safe_mhz", given<&Estimate::safe_mhz>},
    Figure{"steps_per_second", given<&Estimate::steps_per_second>},
    Figure{"power_mw", given<&Estimate::power_mw>},
    Figure{"learning_energy_pj",
           [](const Estimate& estimate) { return std::optional{estimate.energy.learning}; }},
    Figure{"recall_energy_pj",
           [](const Estimate& estimate) { return std::optional{estimate.energy.recalling}; }},
    Figure{"energy_per_step_pj", given<&Estimate::recall_step_pj>},
    Figure{"fits",
           [](const Estimate& estimate) {
             return estimate.fits ? std::optional{*estimate.fits ? 1.0 : 0.0} : std::nullopt;
           },
           Figure::Form::yes_or_no}};

}  // namespace

Energy& Energy::operator+=(const Energy& other) {
  return *this = {learning + other.learning, recalling + other.recalling};
}

std::optional<double> Estimate::seconds(Cycles cycles) const {
  return clock_mhz ? std::optional{static_cast<double>(cycles.count) * 1e-6 / *clock_mhz} : std::nullopt;
}

Estimate estimate_of(const Experiment& experiment, const Result& result) {
  const rtl::Design design{experiment.netlist, result, experiment.pixel_bits()};
  Estimate estimate{experiment.target->family, std::vector<ModuleEstimate>(result.modules.size())};
  estimate_logic(experiment, design, estimate);
  estimate.clock_mhz =
      experiment.clock_is_set ? 1e6 / static_cast<double>(experiment.clock.count) : estimate.reachable_mhz;
  const Cycles slowest =
      result.recalling.worst + rtl::stream_overhead(design, experiment.word_bits, true, true);
  if (const auto seconds = estimate.seconds(slowest); seconds && result.recalling.steps > Steps{})
    estimate.steps_per_second = 1 / *seconds;
  estimate_energy(experiment, result, estimate);
  return estimate;
}

std::span<const Figure> figures() { return all_figures; }

std::span<const Figure> size_figures() { return figures().first(figures_of_size); }

}  // namespace tapline
