#include <fmt/format.h>

#include <chrono>
#include <filesystem>
#include <thread>

#include "modules/core/text.hpp"
#include "sim/io/process.hpp"
#include "sim/io/scratch_folder.hpp"
#include "sim/rtl/tools.hpp"

namespace tapline::rtl {
namespace {

namespace fs = std::filesystem;

/// Up to here, optimising the test bench takes longer than it saves.
constexpr Cycles short_run{1'000'000};

}  // namespace

Verilator::Verilator() : program_(find_program("verilator", "verilator")) {
  find_program("make", "make");
  find_program("g++", "g++");
}

CheckResult Verilator::verify(const Export& design, const std::function<void(Cycles)>& progress) const {
  // Verilator cannot build in a folder with a space in its path, as the user's may have.
  const ScratchFolder scratch;
  const std::string clock = scratch.path() + "/main.cpp";
  fs::copy_file(design.folder + "/bench/main.cpp", clock);
  run_tool(program_,
           {"--cc",
            "--exe",
            "--build",
            "-j",
            "0",
            "-Wno-fatal",
            "--no-MMD",
            "--Mdir",
            scratch.path(),
            "-MAKEFLAGS",
            "OPT_GLOBAL=-O0",
            "-MAKEFLAGS",
            design.run.cycles > short_run ? "OPT_FAST=-O2" : "OPT_FAST=-O0",
            "--top-module",
            "tapline_bench",
            "-f",
            "design.f",
            "-f",
            "bench.f",
            clock},
           design.folder);
  const auto report = [&](const std::string& counts) {
    const std::string_view lines = trimmed(counts);
    if (const auto cycles = number_from<std::uint64_t>(lines.substr(lines.rfind('\n') + 1)))
      progress(Cycles{*cycles});
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
    return true;
  };
  const ProcessResult run = run_process(scratch.path() + "/Vtapline_bench", {"--progress"},
                                        {.folder = design.folder, .keep_waiting = report});
  if (run.status != 0 && run.out.find("FAIL") == std::string::npos) {
    throw std::runtime_error(
        fmt::format("the test bench stopped with status {}:\n{}{}", run.status, run.out, run.err));
  }
  return {run.status == 0, run.out};
}

}  // namespace tapline::rtl
