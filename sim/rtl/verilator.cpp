#include <fmt/format.h>

#include <filesystem>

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

CheckResult Verilator::verify(const Export& design) const {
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
  const ProcessResult run = run_process(scratch.path() + "/Vtapline_bench", {}, {.folder = design.folder});
  if (run.status != 0 && run.out.find("FAIL") == std::string::npos) {
    throw std::runtime_error(
        fmt::format("the test bench stopped with status {}:\n{}{}", run.status, run.out, run.err));
  }
  return {run.status == 0, run.out};
}

}  // namespace tapline::rtl
