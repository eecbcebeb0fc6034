#include "sim/rtl/nextpnr.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <sstream>

#include "sim/io/atomic_file.hpp"
#include "sim/io/process.hpp"
#include "sim/text/columns.hpp"

namespace tapline::rtl {
namespace {

/// From a line of the log such as `Info:  ICESTORM_LC:   912/ 1280    71%`, which is there even if the design
/// does not fit. The first is the count, and the second the device's.
std::pair<std::uint64_t, std::uint64_t> usage_of(const std::string& log, const std::string& cell) {
  const std::size_t at = log.find(cell + ":");
  std::pair<std::uint64_t, std::uint64_t> usage;
  char slash = 0;
  if (at != std::string::npos)
    std::istringstream{log.substr(at + cell.size() + 1, 32)} >> usage.first >> slash >> usage.second;
  return usage;
}

}  // namespace

Nextpnr::Nextpnr()
    : program_(find_program("nextpnr-ice40", "nextpnr-ice40")),
      packer_(find_program("icepack", "fpga-icestorm")) {}

Routing Nextpnr::route(const Export& design, const Target& target,
                       const std::optional<std::string>& pins) const {
  const std::filesystem::path folder{design.folder};
  // An earlier bitstream must not pass for this design's.
  std::filesystem::remove(folder / "tapline.bin");
  std::vector<std::string> arguments{
      "--" + target.device, "--package",  target.package,       "--json", "synth.json", "--asc", "route.asc",
      "--report",           "route.json", "--timing-allow-fail"};
  if (pins) arguments.insert(arguments.end(), {"--pcf", std::filesystem::absolute(*pins).string()});
  const ProcessResult run = run_process(program_, arguments, {.folder = design.folder});
  write_file((folder / "route.log").string(), run.err);

  const auto [cells, most_cells] = usage_of(run.err, "ICESTORM_LC");
  Routing routing{cells, usage_of(run.err, "ICESTORM_RAM").first};
  if (run.status != 0) {
    const std::size_t error = run.err.find("ERROR:");
    // Until it has counted the cells, a failure says nothing about the fit.
    if (most_cells == 0 || error == std::string::npos)
      throw std::runtime_error(fmt::format("{} failed with status {}:\n{}", program_, run.status, run.err));
    routing.failure = run.err.substr(error, run.err.find('\n', error) - error);
    return routing;
  }
  routing.clock_mhz =
      read_report(design.folder, "route.json").at("fmax").front().at("achieved").get<double>();
  const ProcessResult packed = run_process(packer_, {"route.asc"}, {.folder = design.folder});
  if (packed.status != 0) throw std::runtime_error(fmt::format("{} failed:\n{}", packer_, packed.err));
  write_file((folder / "tapline.bin").string(), packed.out);
  return routing;
}

Finding report_of(const Routing& routing, const Export& design, const Target& target) {
  TextRows rows{{target.name, "routed", "of"},
                {"logic cells", std::to_string(routing.logic_cells), std::to_string(target.logic_cells)},
                {"RAM blocks", std::to_string(routing.ram_blocks), std::to_string(target.ram_blocks)}};
  if (!routing.clock_mhz)
    return {false, fmt::format("{}\nIt does not fit. {}\n", in_columns(rows), routing.failure)};
  rows.push_back({"clock, MHz", fmt::format("{:.1f}", *routing.clock_mhz)});
  std::string report = in_columns(rows);
  if (const StepTimes& recall = design.stream_recall; recall.steps > Steps{}) {
    const double mean = static_cast<double>(recall.total.count) / static_cast<double>(recall.steps.count);
    report += fmt::format(
        "\nThrough the stream, a step of recall takes at most {:.1f} cycles ({:.3g} us) on average, and {} "
        "({:.3g} us) at worst.\n",
        mean, mean / *routing.clock_mhz, recall.worst.count,
        static_cast<double>(recall.worst.count) / *routing.clock_mhz);
  }
  return {true, report};
}

}  // namespace tapline::rtl
