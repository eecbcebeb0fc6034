#include "sim/emulator/chip.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "modules/core/resource.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/io/process.hpp"
#include "sim/io/scratch_folder.hpp"
#include "sim/patterns/loaded_library.hpp"
#include "sim/rtl/tools.hpp"
#include "sim/text/messages.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline::emulator {
namespace {

namespace fs = std::filesystem;

using Sources = std::map<std::string, std::string>;

fs::path cache_folder() {
  for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "tapline"}, {"HOME", ".cache/tapline"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder == '/') return fs::path{folder} / below;
  }
  throw InputError("there is nowhere to keep the emulator's build; set XDG_CACHE_HOME to a folder");
}

/// Returns the bytes of a shared library.
std::string build_library(const Sources& sources, const std::string& package) {
  const std::string unpacker = find_program("iceunpack", "fpga-icestorm");
  const std::string verilator = find_program("verilator", "verilator");
  // Yosys has the models of the RAM and DSP blocks.
  const fs::path yosys = fs::canonical(find_program("yosys", "yosys"));
  const std::string cells = yosys.parent_path() / "../share/yosys/ice40/cells_sim.v";
  find_program("make", "make");
  find_program("g++", "g++");

  const ScratchFolder scratch;
  for (const auto& [name, text] : sources) write_file(scratch.path() + "/" + name, text);
  if (run_process(unpacker, {"chip.bin", "chip.asc"}, {.folder = scratch.path()}).status != 0)
    throw InputError("tapline.bin is not a whole iCE40 bitstream; export it again");
  rtl::run_tool(find_program("python3", "python3"),
                {"to_verilog.py", find_program("icebox_vlog", "fpga-icestorm"), package, "chip.pcf",
                 "chip.asc", "chip.v"},
                scratch.path());
  // g++ takes far longer over a few huge functions, and over many files.
  rtl::run_tool(verilator,
                {"--cc",
                 "--exe",
                 "--build",
                 "-j",
                 "0",
                 "-O3",
                 "--output-split-cfuncs",
                 "500",
                 "-Wno-fatal",
                 "-Wno-lint",
                 "--no-timing",
                 "--no-MMD",
                 "-DNO_ICE40_DEFAULT_ASSIGNMENTS",
                 "-CFLAGS",
                 "-fPIC -fvisibility=hidden",
                 "-LDFLAGS",
                 "-shared",
                 "-MAKEFLAGS",
                 "VM_PARALLEL_BUILDS=0 OPT_GLOBAL=-O0 OPT_FAST=-O1",
                 "--top-module",
                 "chip",
                 "-o",
                 "chip.so",
                 "chip.v",
                 "-v",
                 cells,
                 "chip.cpp"},
                scratch.path());
  return rtl::read_text(scratch.path(), "obj_dir/chip.so");
}

std::string cached_library(const std::string& folder, const std::string& package) {
  const Sources sources{{"chip.bin", rtl::read_text(folder, "tapline.bin")},
                        {"chip.pcf", rtl::read_text(folder, "board.pcf")},
                        {"chip.cpp", std::string{shipped_asset("tapline_chip.cpp.in")}},
                        {"to_verilog.py", std::string{shipped_asset("bitstream_to_verilog.py")}}};
  std::string all = package;
  for (const auto& [name, text] : sources) all += text;
  const fs::path library = cache_folder() / fmt::format("chip-{}.so", content_hash(all));
  if (!fs::exists(library)) {
    fs::create_directories(library.parent_path());
    tell::note("turning the bitstream back into Verilog, and building it with Verilator");
    write_file(library, build_library(sources, package));
  }
  return library;
}

}  // namespace

Chip::Chip(const std::string& folder, const std::string& package)
    : tick_(
          LoadedLibrary(cached_library(folder, package), "verilator").find<Outputs(Inputs)>("tapline_tick")) {
}

}  // namespace tapline::emulator
