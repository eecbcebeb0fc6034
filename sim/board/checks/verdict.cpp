#include "sim/board/checks/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "modules/core/text.hpp"
#include "modules/sound/hops.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"
#include "topologies/netlist/settings.hpp"

namespace tapline {
namespace {

struct PartResource {
  const char* name;
  double Size::* used;
  std::uint64_t Target::* available;
};

constexpr std::array part_resources{PartResource{"RAM blocks", &Size::ram_blocks, &Target::ram_blocks},
                                    PartResource{"logic cells", &Size::logic_cells, &Target::logic_cells}};

/// An estimate must be this many times too large before synthesis is thought a waste of time.
constexpr double certain_excess = 1.25;
/// Fewer are not worth building without being asked.
constexpr double least_count = 4;
/// A rough bound on the logic that takes the place of a DSP block.
constexpr double cells_for_a_multiplier = 800;

/// The first resource of which the part has too little, or else null.
const PartResource* lacking(const Size& size, const Target& target, double allowance = 1) {
  const auto* const found = std::ranges::find_if(part_resources, [&](const PartResource& resource) {
    return size.*resource.used > allowance * static_cast<double>(target.*resource.available);
  });
  return found == part_resources.end() ? nullptr : found;
}

std::string rounded_count(double count) {
  return with_commas(static_cast<std::uint64_t>(std::llround(count)));
}

/// The group of modules that has the greatest sum of `amount(number)`.
std::string greatest_group(const Netlist& netlist, const auto& amount) {
  std::map<std::string, double> sums;
  for (std::size_t number = 0; number < netlist.modules.size(); ++number)
    sums[netlist.modules[number].group] += amount(number);
  return std::ranges::max_element(sums, {}, [](const auto& sum) { return sum.second; })->first;
}

bool is_count_for_accuracy(const ParameterSpec& spec) {
  return spec.searched == Searched::accuracy && std::holds_alternative<std::uint64_t>(spec.fallback) &&
         spec.unit != "bits";
}

bool is_users_choice(const Instance& module, const std::string& parameter, const Node& config) {
  if (module.defaulted.contains(parameter)) return false;
  const Node* topology = config.find("topology");
  if (topology != nullptr && !is_shipped_topology(topology->text)) return true;
  const Node* set = config.find("set");
  const auto names_it = [&](const Node& value) { return ("." + value.key).ends_with("." + parameter); };
  return set != nullptr && std::ranges::any_of(Settings{*set}.all(), names_it);
}

std::string excess_of(const PartResource& resource, const Size& size, const Target& target, const char* how) {
  return fmt::format("with its serial link it needs {}{} {}, and the {} has {}", how,
                     rounded_count(size.*resource.used), resource.name, printable(target.name),
                     with_commas(target.*resource.available));
}

}  // namespace

void check_pins_exist(const Board& board, const rtl::Nextpnr& nextpnr) {
  const Target& target = *board.target;
  const auto refusal = [&](const std::vector<Board::Pin>& pins) {
    std::vector<std::string> ports(pins.size());
    std::ranges::transform(pins, ports.begin(), &Board::Pin::port);
    return nextpnr.refusal(pin_file(pins), ports, target);
  };
  const std::vector<Board::Pin> pins = pins_in_use(board, true);
  const std::string error = refusal(pins);
  if (error.empty()) return;
  for (const auto& [port, name] : pins) {
    if (error.find(fmt::format("pin named '{}'", name.text)) != std::string::npos)
      name.fail(
          fmt::format("the {} has no pin {} in the package {}", target.name, name.text, target.package));
  }
  const Node* package = board.file.find("package");
  (package != nullptr ? *package : board.file)
      .fail(fmt::format("nextpnr refuses the {} in the package {}. {}", target.name, target.package, error));
}

BoardVerdict::BoardVerdict(const Board& board, const Experiment& experiment, const rtl::Export& design,
                           std::string search)
    : board_(board),
      experiment_(experiment),
      design_(design),
      search_(std::move(search)),
      estimate_(estimate_of(experiment, design.run)),
      rate_(traffic_of(experiment).steps_per_second) {
  if (estimate_.size && design.link) *estimate_.size += design.link->size();
}

double BoardVerdict::cycles_per_step() const {
  // The microphone's queue takes a third cycle for each sample.
  const bool has_queue = design_.link && design_.link->has_microphone;
  return static_cast<double>(design_.stream_recall.worst.count + (has_queue ? sound::hop_samples : 0));
}

double BoardVerdict::load_at(double hertz) const { return cycles_per_step() * rate_ / hertz; }

std::string BoardVerdict::smaller_setting(const Node& users_config) const {
  const Netlist& netlist = experiment_.netlist;
  const Size size = estimate_.size.value_or(Size{});
  const double excess = size.ram_blocks - static_cast<double>(board_.target->ram_blocks);
  if (excess <= 0 || !experiment_.past.modules.empty()) return "";
  for (const Instance& module : netlist.modules) {
    const auto spec = std::ranges::find_if(module.kind->parameters, is_count_for_accuracy);
    if (spec == module.kind->parameters.end() || is_users_choice(module, spec->name, users_config)) continue;
    double blocks = 0;
    for (std::size_t number = 0; number < netlist.modules.size(); ++number) {
      if (netlist.modules[number].group == module.group)
        blocks += estimate_.modules[number].size.value_or(Size{}).ram_blocks;
    }
    const double count =
        std::floor(static_cast<double>(module.parameters.whole(spec->name)) * (1 - excess / blocks));
    if (count >= std::max(spec->minimum, least_count))
      return fmt::format("{}.{}={}", module.group, spec->name, count);
  }
  return "";
}

rtl::CheckResult BoardVerdict::before_synthesis() const {
  const Size size = estimate_.size.value_or(Size{});
  if (const PartResource* resource = lacking(size, *board_.target, certain_excess))
    return too_large(size, excess_of(*resource, size, *board_.target, "about "));
  return load_at(board_.clock_hz()) >= 1 ? too_slow_for_stream() : rtl::CheckResult{true, ""};
}

rtl::CheckResult BoardVerdict::after(const rtl::Routing& routing) const {
  if (routing.is_usable()) return {true, rates()};
  if (routing.clock_mhz) return misses_clock(*routing.clock_mhz);
  const Size size{.logic_cells = static_cast<double>(routing.logic_cells),
                  .ram_blocks = static_cast<double>(routing.ram_blocks),
                  .dsp_blocks = static_cast<double>(routing.dsp_blocks)};
  const PartResource* resource = lacking(size, *board_.target);
  return too_large(size, resource != nullptr ? excess_of(*resource, size, *board_.target, "")
                                             : "nextpnr could not place and route it. " + routing.failure);
}

rtl::CheckResult BoardVerdict::too_large(const Size& size, const std::string& excess) const {
  std::string text = fmt::format("\nIt does not fit, so there is no bitstream: {}.", excess);
  if (const PartResource* resource = lacking(size, *board_.target)) {
    const std::string group = greatest_group(experiment_.netlist, [&](std::size_t number) {
      return estimate_.modules[number].size.value_or(Size{}).*resource->used;
    });
    text += fmt::format(" The largest share is that of `{}`.", printable(group));
  }
  std::vector<std::string> larger;
  for (const std::string& name : shipped_board_names()) {
    const Target other = *find_board(Node::scalar(name)).target;
    Size there = size;
    if (other.dsp_blocks == 0) there.logic_cells += cells_for_a_multiplier * size.dsp_blocks;
    there.logic_cells *= certain_excess;
    if (other.name != board_.target->name && lacking(there, other) == nullptr) larger.push_back(name);
  }
  if (!larger.empty()) text += fmt::format("\nThere is room for it with --board {}.", joined(larger, " or "));
  return {false, fmt::format("{}\nTo find a smaller design:\n  {}\n", text, search_)};
}

rtl::CheckResult BoardVerdict::too_slow_for_stream() const {
  const std::string group = greatest_group(experiment_.netlist, [&](std::size_t number) {
    const ModuleResult& module = design_.run.modules[number];
    return static_cast<double>(module.busy.count) * module.recall_shares.busy;
  });
  return {false, fmt::format(
                     "\nIt cannot keep up, so there is no bitstream: a step takes {} cycles, and at {:g} MHz "
                     "a frame comes every {}. Most of the work is that of `{}`.\n"
                     "To find a faster design:\n  {}\n",
                     rounded_count(cycles_per_step()), board_.clock_hz() / 1e6,
                     rounded_count(board_.clock_hz() / rate_), printable(group), search_)};
}

rtl::CheckResult BoardVerdict::misses_clock(double reached_mhz) const {
  // Another placement may reach a little less.
  constexpr double safe_share = 0.9;
  const auto divisor = static_cast<std::uint64_t>(
      std::ceil(static_cast<double>(board_.oscillator_hz) / (safe_share * reached_mhz * 1e6)));
  const Board slower{.oscillator_hz = board_.oscillator_hz, .clock_divisor = divisor};
  const std::string cause = fmt::format(
      "\nIt is too slow, so there is no bitstream: it reaches {:.2f} MHz, and the board's clock is {:g} "
      "MHz.\n",
      reached_mhz, board_.clock_hz() / 1e6);
  if (load_at(slower.clock_hz()) >= 1 || slower.best_baud() == 0)
    return {false, fmt::format("{}To find a faster design:\n  {}\n", cause, search_)};
  const bool is_shipped = std::ranges::count(shipped_board_names(), board_.name) > 0;
  return {false,
          fmt::format("{}To run it at {:g} MHz, give --board a file with these lines:\n{}  divide_clock: {}\n"
                      "  baud: {}\n",
                      cause, slower.clock_hz() / 1e6, is_shipped ? "  based_on: " + board_.name + "\n" : "",
                      divisor, slower.best_baud())};
}

std::string BoardVerdict::rates() const {
  if (design_.stream_recall.steps == Steps{}) return "";
  const double hertz = board_.clock_hz();
  const std::string step = fmt::format("\nAt the board's {:g} MHz, a step of recall takes up to {} cycles",
                                       hertz / 1e6, rounded_count(cycles_per_step()));
  std::string text = rate_ > 0 ? fmt::format("{}, which is {:.2g}% of the time between two frames.\n", step,
                                             100 * load_at(hertz))
                               : fmt::format("{}, so {} are possible per second.\n", step,
                                             rounded_count(hertz / cycles_per_step()));
  // A byte takes ten bits.
  const double carried =
      static_cast<double>(board_.baud) / 10 / static_cast<double>(traffic_of(experiment_).show_bytes);
  text +=
      fmt::format("At {} baud, a host can send at most {} frames per second{}.\n", with_commas(board_.baud),
                  with_three_digits(carried), carried < rate_ ? ", which is less than the stream has" : "");
  return text;
}

}  // namespace tapline
