#include "sim/cost/calibration/attribution.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <sstream>

#include "modules/core/text.hpp"
#include "sim/rtl/tools.hpp"
#include "sim/rtl/top_level.hpp"

namespace tapline {
namespace {

/// A constant is a text: "0", "1" or "x".
YosysBit bit_number(const Node& bit) { return number_from<YosysBit>(bit.text).value_or(0); }

std::vector<YosysCell> cells_in(const Node& top) {
  std::vector<YosysCell> cells;
  for (const Node& listed : top.at("cells").children) {
    YosysCell& cell = cells.emplace_back(YosysCell{listed.at("type").text});
    for (const Node& pin : listed.at("connections").children) {
      const bool drives = listed.at("port_directions").at(pin.key).text == "output";
      for (const Node& bit : pin.children) (drives ? cell.outputs : cell.inputs).push_back(bit_number(bit));
      if (!pin.children.empty()) cell.pins[pin.key] = bit_number(pin.children.front());
    }
  }
  return cells;
}

/// The module that declares each bit of a register or RAM.
std::map<YosysBit, std::size_t> register_owners(const std::string& folder, const Node& top,
                                                const Netlist& netlist) {
  std::set<std::string> names;
  std::istringstream list(rtl::read_text(folder, "synth_registers.txt"));
  for (std::string line; std::getline(list, line);) names.insert(line.substr(line.find('/') + 1));
  std::map<YosysBit, std::size_t> owners;
  for (const Node& net : top.at("netnames").children) {
    const std::string& name = net.key;
    // A RAM that became flip-flops has a wire for each word.
    const std::string declared = name.ends_with(']') ? name.substr(0, name.rfind('[')) : name;
    if (name.starts_with('$') || !names.contains(declared)) continue;
    const auto owner = std::ranges::find_if(netlist.modules, [&](const Instance& module) {
      return std::ranges::any_of(rtl::part_prefixes(module.name),
                                 [&](const std::string& prefix) { return name.starts_with(prefix); });
    });
    for (const Node& bit : net.at("bits").children) {
      if (!bit.quoted) owners.emplace(bit_number(bit), owner - netlist.modules.begin());
    }
  }
  return owners;
}

/// Gives each cell the owner of the nearest register that it feeds, by a breadth-first search back from all
/// registers. A cell that feeds none gets `otherwise`.
std::vector<std::size_t> cell_owners(const std::vector<YosysCell>& cells,
                                     const std::map<YosysBit, std::size_t>& registers,
                                     std::size_t otherwise) {
  std::map<YosysBit, std::size_t> drivers;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    for (const YosysBit wire : cells[cell].outputs) drivers[wire] = cell;
  }
  std::vector<std::size_t> owners(cells.size(), otherwise);
  std::vector<bool> reached(cells.size());
  for (std::deque<std::pair<YosysBit, std::size_t>> waiting(registers.begin(), registers.end());
       !waiting.empty(); waiting.pop_front()) {
    const auto [wire, owner] = waiting.front();
    const auto driver = drivers.find(wire);
    if (driver == drivers.end() || reached[driver->second]) continue;
    reached[driver->second] = true;
    owners[driver->second] = owner;
    for (const YosysBit input : cells[driver->second].inputs) waiting.emplace_back(input, owner);
  }
  return owners;
}

/// From `cell (NAME) { ... area : NUMBER; ...`.
std::map<std::string, double> liberty_areas(const std::string& folder) {
  std::string text = rtl::read_text(folder, "cells.lib");
  std::ranges::replace_if(
      text, [](char letter) { return std::string_view{"(){}:;\""}.find(letter) != std::string_view::npos; },
      ' ');
  std::map<std::string, double> areas;
  std::istringstream words(text);
  for (std::string word, before, cell; words >> word; before = word) {
    if (before == "cell") cell = word;
    if (before == "area") areas.emplace(cell, std::strtod(word.c_str(), nullptr));
  }
  return areas;
}

std::vector<Size> standard_cell_sizes(const std::string& folder, const Node& top,
                                      const std::vector<YosysCell>& cells) {
  std::map<std::string, double> areas = liberty_areas(folder);
  const YosysBit clock = bit_number(top.at("ports").at("clk").at("bits").children.at(0));
  std::vector<Size> sizes;
  for (const YosysCell& cell : cells) {
    const bool is_flip_flop = !cell.type.starts_with('$') && std::ranges::count(cell.inputs, clock) > 0;
    sizes.push_back({.flip_flops = is_flip_flop ? 1.0 : 0.0, .logic_um2 = areas[cell.type]});
  }
  return sizes;
}

}  // namespace

std::vector<Size> sizes_by_module(const std::string& folder, const Target& target, const Netlist& netlist) {
  const Node report = rtl::read_report(folder, "synth.json");
  const Node& top = report.at("modules").at("tapline_stream");
  const std::vector<YosysCell> cells = cells_in(top);
  std::vector<Size> sizes;
  if (target.is_fpga()) {
    for (const YosysCell& cell : cells) sizes.push_back(target.family->size_of(cell.type));
  } else {
    sizes = standard_cell_sizes(folder, top, cells);
  }
  if (target.family->pack) target.family->pack(cells, sizes);

  const std::vector<std::size_t> owners =
      cell_owners(cells, register_owners(folder, top, netlist), netlist.modules.size());
  std::vector<Size> shares(netlist.modules.size() + 1);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) shares[owners[cell]] += sizes[cell];
  return shares;
}

double flip_flop_um2(const std::string& folder) {
  const Node report = rtl::read_report(folder, "synth.json");
  const Node& top = report.at("modules").at("tapline_stream");
  Size all;
  for (const Size& size : standard_cell_sizes(folder, top, cells_in(top)))
    all += size.flip_flops > 0 ? size : Size{};
  return all.logic_um2 / all.flip_flops;
}

}  // namespace tapline
