#include "sim/rtl/yosys.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "sim/io/process.hpp"
#include "sim/rtl/wires.hpp"
#include "sim/text/columns.hpp"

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

/// From lines such as `memory width 16 size 80 \m_net.neurons.words`. Yosys leaves out a width of 1.
std::map<std::string, Bits> ram_bits_by_instance(const Export& design) {
  std::map<std::string, Bits> bits;
  for (const std::vector<std::string>& words : words_of(design, "synth_rams.txt")) {
    if (words.front() != "memory") continue;
    std::uint64_t product = 1;
    for (std::size_t word = 1; word + 2 < words.size(); word += 2) {
      if (words[word] == "width" || words[word] == "size") product *= std::stoull(words[word + 1]);
    }
    bits[words.back().substr(1, words.back().find('.') - 1)] += Bits{product};
  }
  return bits;
}

Finding storage_of(const Export& design) {
  std::map<std::string, Bits> rams = ram_bits_by_instance(design);
  TextRows rows{{"module", "RAM bits", "in a register", "together", "simulator"}};
  bool agrees = true;
  const auto add = [&](const std::string& name, Bits ram, const Block& block) {
    const bool equal = ram + block.in_register == block.stored;
    rows.push_back({name, std::to_string(ram.count), std::to_string(block.in_register.count),
                    std::to_string((ram + block.in_register).count),
                    fmt::format("{}{}", block.stored.count, equal ? "" : " (differs)")});
    agrees = agrees && equal;
  };
  Bits all_rams;
  Block all;
  for (const Block& block : design.blocks) {
    const Bits ram = rams[instance_name(*block.instance)];
    add(block.instance->name, ram, block);
    all_rams += ram;
    all.in_register += block.in_register;
    all.stored += block.stored;
  }
  add("total", all_rams, all);
  return {agrees, in_columns(rows)};
}

std::string cells_of(const Export& design) {
  TextRows rows{{"iCE40 cell", "count"}};
  std::uint64_t total = 0;
  for (const std::vector<std::string>& words : words_of(design, "synth_cells.txt")) {
    if (words.size() != 2 || !words.front().starts_with("SB_")) continue;
    rows.push_back(words);
    total += std::stoull(words.back());
  }
  rows.push_back({"total", std::to_string(total)});
  return in_columns(rows);
}

}  // namespace

Yosys::Yosys() : program_(find_program("yosys", "yosys")) {}

Finding Yosys::synthesise(const Export& design) const {
  run_tool(program_, {"-q", "-s", "synth.ys"}, design.folder);
  const Finding storage = storage_of(design);
  const std::string latches = words_of(design, "synth_latches.txt").at(0).front();
  return {storage.agrees && latches == "0",
          fmt::format("{}\nlatches: {}\n\n{}", cells_of(design), latches, storage.report)};
}

}  // namespace tapline::rtl
