#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "sim/io/atomic_file.hpp"
#include "sim/io/process.hpp"
#include "sim/io/scratch_folder.hpp"
#include "sim/rtl/tools.hpp"
#include "sim/text/json.hpp"
#include "sim/text/json_reader.hpp"

namespace tapline::rtl {
namespace {

/// The first error in nextpnr's log, or an empty text.
std::string error_in(const std::string& log) {
  const std::size_t start = log.find("ERROR:");
  return start == std::string::npos ? "" : log.substr(start, log.find('\n', start) - start);
}

/// It is not if nextpnr stopped before it had counted the cells, or at a cell that the family lacks.
bool is_misfit(const std::string& log, const Router& router) {
  const std::string error = error_in(log);
  const auto names_cell = [&](const std::string& prefix) {
    return error.find("type '" + prefix) != std::string::npos;
  };
  return !error.empty() && number_after(log, router.logic_cell + ":") &&
         (!names_cell("") || std::ranges::any_of(router.cell_prefixes, names_cell));
}

const Router& router_of(const Target& target) {
  const std::optional<Router>& router = target.family->router;
  if (!router) throw InputError(fmt::format("no router for {} is known", target.name));
  return *router;
}

}  // namespace

Nextpnr::Nextpnr(const Target& target)
    : program_(find_program(router_of(target).program, router_of(target).program)),
      packer_(find_program(router_of(target).packer, router_of(target).packer_package)) {}

void Nextpnr::run(const std::string& folder, const Target& target,
                  const std::vector<std::string>& arguments) const {
  std::vector<std::string> all{"--" + target.device, "--package", target.package, "--json",
                               "synth.json",         "--report",  "route.json",   "--timing-allow-fail"};
  all.insert(all.end(), arguments.begin(), arguments.end());
  const ProcessResult run = run_process(program_, all, {.folder = folder});
  write_file(folder + "/route.log", run.err);
  if (run.status != 0 && !is_misfit(run.err, router_of(target)))
    throw std::runtime_error(fmt::format("{} failed with status {}:\n{}", program_, run.status, run.err));
}

Routing read_routing(const std::string& folder, const Target& target) {
  // Lines such as `Info:  ICESTORM_LC:   912/ 1280    71%` are there even if the design does not fit.
  const std::string log = read_text(folder, "route.log");
  const auto used = [&](const std::string& cell) {
    return static_cast<std::uint64_t>(number_after(log, cell + ":").value_or(0));
  };
  const Router& router = router_of(target);
  Routing routing{used(router.logic_cell), used(router.ram_block), used(router.dsp_block)};
  routing.failure = error_in(log);
  if (!routing.failure.empty()) return routing;
  // Beside the design's clock there may be a board's oscillator, which drives only a divider.
  const Node report = read_report(folder, "route.json");
  for (const Node& clock : report.at("fmax").children) {
    const double mhz = any_real(clock.at("achieved"));
    routing.clock_mhz = std::min(mhz, routing.clock_mhz.value_or(mhz));
  }
  return routing;
}

std::string Nextpnr::refusal(const std::string& pcf, const std::vector<std::string>& ports,
                             const Target& target) const {
  // A design of nothing but the ports takes no time to pack.
  const std::string port_list = json_text([&](JsonWriter& json) {
    json.object([&] {
      for (std::size_t bit = 2; const std::string& port : ports)
        json.key(port).verbatim(fmt::format(R"({{"direction": "input", "bits": [{}]}})", bit++));
    });
  });
  const ScratchFolder scratch;
  write_file(scratch.path() + "/ports.json",
             R"({"modules": {"top": {"attributes": {"top": 1}, "ports": )" + port_list + "}}}");
  write_file(scratch.path() + "/ports.pcf", pcf);
  return error_in(run_process(program_,
                              {"--" + target.device, "--package", target.package, "--json", "ports.json",
                               "--pcf", "ports.pcf", "--pack-only"},
                              {.folder = scratch.path()})
                      .err);
}

void Nextpnr::check(const Pins& pins, const Target& target, Bits word_bits) const {
  const std::string error =
      refusal(read_text("/", std::filesystem::absolute(pins.path)), stream_ports(word_bits), target);
  if (!error.empty()) {
    throw InputError(Location::in(pins.path),
                     fmt::format("nextpnr refuses this for the {} in the package {}. {}", target.name,
                                 target.package, error));
  }
}

Routing Nextpnr::route(const Export& design, const Target& target, const std::optional<Pins>& pins) const {
  const std::optional<double> wanted = std::max(design.clock_mhz, pins ? pins->clock_mhz : std::nullopt);
  std::vector<std::string> arguments{"--asc", "route.asc"};
  if (wanted) arguments.insert(arguments.end(), {"--freq", fmt::format("{}", *wanted)});
  if (pins) arguments.insert(arguments.end(), {"--pcf", std::filesystem::absolute(pins->path).string()});
  run(design.folder, target, arguments);
  Routing routing = read_routing(design.folder, target);
  routing.wanted_mhz = wanted;
  // On pins that nextpnr chose, a bitstream could drive against a board's other chips.
  if (!routing.is_usable() || !pins) return routing;
  const ProcessResult packed = run_process(packer_, {"route.asc"}, {.folder = design.folder});
  if (packed.status != 0) throw std::runtime_error(fmt::format("{} failed:\n{}", packer_, packed.err));
  write_file(design.folder + "/tapline.bin", packed.out);
  return routing;
}

std::string Nextpnr::version() const {
  // `nextpnr-ice40 -- Next Generation Place and Route (Version 0.4-1)`
  const std::string line = first_line_of(program_, "--version");
  return std::filesystem::path{program_}.filename().string() + " " +
         line.substr(std::min(line.find('('), line.size()));
}

CheckResult report_of(const Routing& routing, const Export& design) {
  if (!routing.clock_mhz) return {false, fmt::format("\nIt does not fit. {}\n", routing.failure)};
  if (routing.is_too_slow()) {
    return {false,
            fmt::format("\nIt is too slow, so there is no bitstream: it reaches {:.2f} MHz, and the clock "
                        "is {:.2f} MHz.\n",
                        *routing.clock_mhz, *routing.wanted_mhz)};
  }
  const double mhz = routing.wanted_mhz.value_or(*routing.clock_mhz);
  std::string report;
  if (const StepTimes& recall = design.stream_recall; recall.steps > Steps{}) {
    const double mean = static_cast<double>(recall.total.count) / static_cast<double>(recall.steps.count);
    report += fmt::format(
        "\nThrough the stream, a recall step takes {:.1f} cycles ({:.3g} us) on average, and {} "
        "({:.3g} us) at worst. Both are upper bounds.\n",
        mean, mean / mhz, recall.worst.count, static_cast<double>(recall.worst.count) / mhz);
  }
  return {true, report};
}

}  // namespace tapline::rtl
