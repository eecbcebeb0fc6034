#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "sim/io/atomic_file.hpp"
#include "sim/io/process.hpp"
#include "sim/rtl/tools.hpp"

namespace tapline::rtl {
Nextpnr::Nextpnr()
    : program_(find_program("nextpnr-ice40", "nextpnr-ice40")),
      packer_(find_program("icepack", "fpga-icestorm")) {}

void Nextpnr::run(const std::string& folder, const Target& target,
                  const std::vector<std::string>& arguments) const {
  std::vector<std::string> all{"--" + target.device, "--package", target.package, "--json",
                               "synth.json",         "--report",  "route.json",   "--timing-allow-fail"};
  all.insert(all.end(), arguments.begin(), arguments.end());
  const ProcessResult run = run_process(program_, all, {.folder = folder});
  write_file(folder + "/route.log", run.err);
  // If nextpnr fails before it has counted the cells, the tool is at fault and not the design.
  if (run.status != 0 &&
      (!number_after(run.err, "ICESTORM_LC:") || run.err.find("ERROR:") == std::string::npos))
    throw std::runtime_error(fmt::format("{} failed with status {}:\n{}", program_, run.status, run.err));
}

Routing read_routing(const std::string& folder) {
  // Lines such as `Info:  ICESTORM_LC:   912/ 1280    71%` are there even if the design does not fit.
  const std::string log = read_text(folder, "route.log");
  const auto used = [&](std::string_view cell) {
    return static_cast<std::uint64_t>(number_after(log, cell).value_or(0));
  };
  Routing routing{used("ICESTORM_LC:"), used("ICESTORM_RAM:")};
  if (const std::size_t error = log.find("ERROR:"); error != std::string::npos) {
    routing.failure = log.substr(error, log.find('\n', error) - error);
  } else {
    routing.clock_mhz = read_report(folder, "route.json").at("fmax").front().at("achieved").get<double>();
  }
  return routing;
}

Routing Nextpnr::route(const Export& design, const Target& target,
                       const std::optional<std::string>& pins) const {
  const std::filesystem::path bitstream = std::filesystem::path{design.folder} / "tapline.bin";
  // An earlier bitstream must not pass for this design's.
  std::filesystem::remove(bitstream);
  std::vector<std::string> arguments{"--asc", "route.asc"};
  if (pins) arguments.insert(arguments.end(), {"--pcf", std::filesystem::absolute(*pins).string()});
  run(design.folder, target, arguments);
  Routing routing = read_routing(design.folder);
  if (!routing.clock_mhz) return routing;
  const ProcessResult packed = run_process(packer_, {"route.asc"}, {.folder = design.folder});
  if (packed.status != 0) throw std::runtime_error(fmt::format("{} failed:\n{}", packer_, packed.err));
  write_file(bitstream.string(), packed.out);
  return routing;
}

std::string Nextpnr::version() const {
  // `nextpnr-ice40 -- Next Generation Place and Route (Version 0.4-1)`
  const std::string line = first_line_of(program_, "--version");
  return "nextpnr-ice40 " + line.substr(std::min(line.find('('), line.size()));
}

CheckResult report_of(const Routing& routing, const Export& design) {
  if (!routing.clock_mhz) return {false, fmt::format("\nIt does not fit. {}\n", routing.failure)};
  std::string report;
  if (const StepTimes& recall = design.stream_recall; recall.steps > Steps{}) {
    const double mean = static_cast<double>(recall.total.count) / static_cast<double>(recall.steps.count);
    report += fmt::format(
        "\nThrough the stream, a recall step takes {:.1f} cycles ({:.3g} us) on average, and {} "
        "({:.3g} us) at worst. Both are upper bounds.\n",
        mean, mean / *routing.clock_mhz, recall.worst.count,
        static_cast<double>(recall.worst.count) / *routing.clock_mhz);
  }
  return {true, report};
}

}  // namespace tapline::rtl
