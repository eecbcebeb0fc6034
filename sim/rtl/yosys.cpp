#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <sstream>

#include "modules/core/text.hpp"
#include "sim/io/process.hpp"
#include "sim/rtl/tools.hpp"
#include "sim/rtl/top_level.hpp"
#include "sim/text/columns.hpp"
#include "sim/text/json_reader.hpp"

namespace tapline::rtl {
namespace {

/// The words of each line of a report that synth.ys wrote.
TextRows words_of(const Export& design, const std::string& report) {
  std::istringstream file(read_text(design.folder, report));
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
    // On a board, the stream is an instance too.
    constexpr std::string_view on_board = "\\stream.";
    const std::string& name = words.back();
    bits[name.starts_with(on_board) ? "\\" + name.substr(on_board.size()) : name] = Bits{product};
  }
  return bits;
}

CheckResult storage_of(const Netlist& netlist, const Export& design) {
  const std::map<std::string, Bits> rams = ram_bits_by_name(design);
  TextRows rows{{"module", "RAM bits", "spare", "in a register", "stored", "simulator"}};
  bool passed = true;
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
    passed = passed && equal;
  };
  Storage all;
  for (std::size_t number = 0; number < netlist.modules.size(); ++number) {
    const ModuleResult& module = design.run.modules[number];
    Storage own{.simulator = module.cost.stored};
    for (const std::string& prefix : part_prefixes(netlist.modules[number].name)) {
      const std::string path = "\\" + prefix;
      for (auto ram = rams.lower_bound(path); ram != rams.end() && ram->first.starts_with(path); ++ram)
        own.ram += ram->second;
    }
    for (const Ram& ram : module.hardware.rams) own.spare += ram.copies * ram.spare_words * ram.width;
    for (const Registers& held : module.hardware.registers)
      own.in_register += held.stores ? held.bits : Bits{};
    add(netlist.modules[number].name, own);
    all = {all.ram + own.ram, all.spare + own.spare, all.in_register + own.in_register,
           all.simulator + own.simulator};
  }
  add("total", all);
  return {passed, in_columns(rows)};
}

std::map<std::string, std::uint64_t> cell_counts(const std::string& folder) {
  const Node report = read_report(folder, "synth_cells.json");
  std::map<std::string, std::uint64_t> counts;
  for (const Node& count : report.at("design").at("num_cells_by_type").children) {
    if (!count.key.starts_with('$')) counts[count.key] = any_whole(count);  // The others are RAMs left whole.
  }
  return counts;
}

std::string cells_of(const Export& design, const Target& target) {
  TextRows rows{{target.family->cell_title, "count"}};
  std::uint64_t total = 0;
  for (const auto& [cell, count] : cell_counts(design.folder)) {
    rows.push_back({cell, std::to_string(count)});
    total += count;
  }
  rows.push_back({"total", std::to_string(total)});
  return in_columns(rows);
}

}  // namespace

std::string synthesis_script(const Target& target, const std::vector<std::string>& files,
                             std::string_view top) {
  return fmt::format(
      R"(# Written by `tapline rtl`. Run `yosys -s synth.ys` in this folder: the reports go to synth_*.
read_verilog -defer {files}
hierarchy -check -top {top}
proc
design -push-copy
flatten
tee -q -o synth_rams.txt dump m:*
tee -q -o synth_latches.txt select -count t:$*latch* t:$sr
tee -q -o synth_registers.txt select -list t:$dff %co:+[Q] w:* %i m:*
design -pop
{synthesis}tee -q -o synth_cells.json stat -json -top {top}
{json}
)",
      fmt::arg("files", joined(files, " ")), fmt::arg("top", top),
      fmt::arg("synthesis", target.family->synthesis(target, top)),
      // Only a router needs the library's cells beside the design.
      fmt::arg("json",
               target.family->router ? "write_json synth.json" : fmt::format("json -o synth.json {}", top)));
}

double synthesised_period_ns(const std::string& folder, const Target& target) {
  // `Latest arrival time in 'tapline_stream' is 3712:`
  const std::optional<double> picoseconds = number_after(read_text(folder, "synth_timing.txt"), "' is ");
  if (!picoseconds) throw std::runtime_error("Yosys found no path to time in " + folder);
  return *picoseconds / 1000 * target.family->wire_factor;
}

Size synthesised_size(const std::string& folder, const Target& target) {
  Size size;
  if (target.is_fpga()) {
    for (const auto& [type, count] : cell_counts(folder)) {
      const Size each = target.family->size_of(type);
      for (std::uint64_t cell = 0; cell < count; ++cell) size += each;
    }
    return size;
  }
  const std::optional<double> area = number_after(read_text(folder, "synth_area.txt"), "tapline_stream':");
  if (!area) throw std::runtime_error(target.liberty + " gives its cells no area");
  size.logic_um2 = *area;
  return size;
}

Yosys::Yosys() : program_(find_program("yosys", "yosys")) {}

void Yosys::run(const std::string& folder, const Target& target) const {
  if (!target.is_fpga()) {
    if (!std::filesystem::is_regular_file(target.liberty))
      throw std::runtime_error(fmt::format("cannot read {}, the library of this target", target.liberty));
    // A link avoids passing the library's path, which not all the tools can quote.
    const std::filesystem::path link = std::filesystem::path{folder} / "cells.lib";
    if (std::filesystem::is_symlink(link) && link != target.liberty) std::filesystem::remove(link);
    if (!std::filesystem::exists(link) || !std::filesystem::equivalent(link, target.liberty))
      std::filesystem::create_symlink(target.liberty, link);
  }
  run_tool(program_, {"-q", "-s", "synth.ys"}, folder);
}

std::string Yosys::version() const { return first_line_of(program_, "-V"); }

CheckResult Yosys::synthesise(const Netlist& netlist, const Export& design, const Target& target) const {
  run(design.folder, target);
  const CheckResult storage = storage_of(netlist, design);
  const std::string latches = words_of(design, "synth_latches.txt").at(0).front();
  return {storage.passed && latches == "0",
          fmt::format("{}\nlatches: {}\n\n{}", cells_of(design, target), latches, storage.report)};
}

}  // namespace tapline::rtl
