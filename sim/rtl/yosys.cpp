#include "sim/rtl/yosys.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "sim/io/process.hpp"
#include "sim/rtl/text.hpp"
#include "sim/text/columns.hpp"
#include "topologies/config/text.hpp"

namespace tapline::rtl {
namespace {

/// The words of each line of a report that synth.ys wrote.
TextRows words_of(const Export& design, const std::string& report) {
  const std::filesystem::path path = std::filesystem::path{design.folder} / report;
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  TextRows rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    rows.emplace_back(std::istream_iterator<std::string>{words}, std::istream_iterator<std::string>{});
    if (rows.back().empty()) rows.pop_back();
  }
  return rows;
}

/// From lines such as `memory width 16 size 80 \top.m_net.neurons.words`. Yosys leaves out a width of 1.
std::map<std::string, Bits> ram_bits_by_name(const Export& design) {
  std::map<std::string, Bits> bits;
  for (const std::vector<std::string>& words : words_of(design, "synth_rams.txt")) {
    if (words.front() != "memory") continue;
    std::uint64_t product = 1;
    for (std::size_t word = 1; word + 2 < words.size(); word += 2) {
      if (words[word] == "width" || words[word] == "size") product *= std::stoull(words[word + 1]);
    }
    bits[words.back()] = Bits{product};
  }
  return bits;
}

Finding storage_of(const Netlist& netlist, const Export& design) {
  const std::map<std::string, Bits> rams = ram_bits_by_name(design);
  TextRows rows{{"module", "RAM bits", "spare", "in a register", "stored", "simulator"}};
  bool agrees = true;
  struct Storage {
    Bits ram;
    Bits spare;
    Bits in_register;
    Bits simulator;
  };
  const auto add = [&](const std::string& name, const Storage& bits) {
    const auto stored = static_cast<std::int64_t>((bits.ram + bits.in_register - bits.spare).count);
    const bool equal = std::cmp_equal(stored, bits.simulator.count);
    rows.push_back({name, std::to_string(bits.ram.count), std::to_string(bits.spare.count),
                    std::to_string(bits.in_register.count), std::to_string(stored),
                    fmt::format("{}{}", bits.simulator.count, equal ? "" : " (differs)")});
    agrees = agrees && equal;
  };
  Storage all;
  for (std::size_t number = 0; number < netlist.modules.size(); ++number) {
    const ModuleResult& module = design.run.modules[number];
    const std::string path = "\\top." + instance_path(netlist.modules[number].name) + ".";
    Storage own{.simulator = module.cost.stored};
    for (auto ram = rams.lower_bound(path); ram != rams.end() && ram->first.starts_with(path); ++ram)
      own.ram += ram->second;
    for (const Ram& ram : module.hardware.rams) own.spare += ram.copies * ram.spare_words * ram.width;
    for (const Registers& held : module.hardware.registers)
      own.in_register += held.stores ? held.bits : Bits{};
    add(netlist.modules[number].name, own);
    all = {all.ram + own.ram, all.spare + own.spare, all.in_register + own.in_register,
           all.simulator + own.simulator};
  }
  add("total", all);
  return {agrees, in_columns(rows)};
}

std::string cells_of(const Export& design, const Target& target) {
  TextRows rows{{target.family == Family::ice40 ? "iCE40 cell" : "7-series cell", "count"}};
  std::uint64_t total = 0;
  const nlohmann::json report = read_report(design.folder, "synth_cells.json");
  for (const auto& [cell, count] : report.at("design").at("num_cells_by_type").items()) {
    // Newer versions list notes about scopes as cells.
    if (cell.starts_with('$')) continue;
    rows.push_back({cell, count.dump()});
    total += count.get<std::uint64_t>();
  }
  rows.push_back({"total", std::to_string(total)});
  return in_columns(rows);
}

}  // namespace

std::string synthesis_script(const Target& target, const std::vector<std::string>& files) {
  constexpr std::string_view ice40 = R"(synth_ice40 -top tapline_stream -run :map_gates
# A carry chain costs a cell or two at its ends, which a short adder does not repay.
techmap t:$alu r:Y_WIDTH<=8 %i
# Eight cells share one enable, so an enable for only a few leaves cells that cannot be used.
synth_ice40 -top tapline_stream -dffe_min_ce_use 4 -run map_gates:check
check -assert
write_json synth.json)";
  constexpr std::string_view xc7 =
      R"(# The hierarchy stays until the end, so that modules which are alike are synthesised once.
synth_xilinx -top tapline_stream -run :check
flatten)";
  const std::string_view synthesis = target.family == Family::ice40 ? ice40 : xc7;
  return fmt::format(
      R"(# Written by `tapline rtl`. Run `yosys -s synth.ys` in this folder: the reports go to synth_*.
read_verilog -defer {}
hierarchy -check -top tapline_stream
proc
design -push-copy
flatten
tee -q -o synth_rams.txt dump m:*
tee -q -o synth_latches.txt select -count t:$*latch* t:$sr
design -pop
{}
tee -q -o synth_cells.json stat -json -top tapline_stream
)",
      joined(files, " "), synthesis);
}

Yosys::Yosys() : program_(find_program("yosys", "yosys")) {}

Finding Yosys::synthesise(const Netlist& netlist, const Export& design, const Target& target) const {
  run_tool(program_, {"-q", "-s", "synth.ys"}, design.folder);
  const Finding storage = storage_of(netlist, design);
  const std::string latches = words_of(design, "synth_latches.txt").at(0).front();
  return {storage.agrees && latches == "0",
          fmt::format("{}\nlatches: {}\n\n{}", cells_of(design, target), latches, storage.report)};
}

}  // namespace tapline::rtl
