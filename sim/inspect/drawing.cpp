#include "sim/inspect/drawing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <stdexcept>
#include <tuple>

#include "modules/core/text.hpp"
#include "sim/io/process.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

constexpr std::size_t longest_unfolded_array = 8;
/// Above this many boxes and arrows, Graphviz's layered layout is too slow.
constexpr std::size_t most_parts_laid_out_with_care = 3000;
constexpr const char* token_colour = "#455a64";
constexpr const char* block_colour = "#90a4ae";
constexpr const char* answer_colour = "#c75b00";

using Modules = std::span<const Instance>;

/// A box in the drawing: one module, or the folded middle of a long array of modules or blocks.
struct Box {
  Modules modules;
  std::span<const Block* const> blocks{};  ///< If it stands for blocks.

  const std::string& name() const { return blocks.empty() ? modules.front().name : blocks.front()->name; }
  const std::string& last_name() const { return blocks.empty() ? modules.back().name : blocks.back()->name; }
};

/// The members of each array of blocks.
using BlockArrays = std::map<std::string, std::vector<const Block*>>;

/// For one of Graphviz's HTML-like labels, where a backslash starts an escape too.
std::string label_text(const std::string& text) {
  std::string result;
  for (const char letter : as_utf8(text)) {
    if (letter == '&' || letter == '<' || letter == '>' || letter == '"' || letter == ']') {
      result += fmt::format("&#{};", int{letter});
    } else {
      result.append(letter == '\\' ? 2 : 1, static_cast<unsigned char>(letter) < ' ' ? ' ' : letter);
    }
  }
  return result;
}

/// The members of a long array that are folded into one box: all but the first two and the last.
template <typename Member>
std::span<Member> middle_of(std::span<Member> members) {
  return members.size() > longest_unfolded_array ? members.subspan(2, members.size() - 3)
                                                 : std::span<Member>{};
}

std::vector<Box> boxes_of(const Netlist& netlist, const BlockArrays& arrays) {
  std::map<std::string_view, std::span<const Block* const>> folds;
  for (const auto& [group, members] : arrays) {
    for (const Block* block : middle_of(std::span{members}))
      folds[block->name] = middle_of(std::span{members});
  }
  std::vector<Box> boxes;
  for (const Modules group : groups_of(netlist)) {
    std::span<const Block* const> outermost;
    for (auto block = block_of(group.front().name); !block.empty(); block = block_of(block)) {
      if (const auto fold = folds.find(block); fold != folds.end()) outermost = fold->second;
    }
    if (outermost.empty()) {
      const Modules middle = middle_of(group);
      for (std::size_t at = 0; at < group.size(); at += boxes.back().modules.size())
        boxes.push_back({&group[at] == middle.data() ? middle : group.subspan(at, 1)});
    } else if (!boxes.empty() && boxes.back().blocks.data() == outermost.data()) {
      boxes.back().modules = {boxes.back().modules.data(), boxes.back().modules.size() + group.size()};
    } else {
      boxes.push_back({group, outermost});
    }
  }
  return boxes;
}

/// What `describe` says of the members of a box: one text if they agree, or else the first and the last.
template <typename Members, typename Describe>
std::string summary_of(Members box, Describe describe) {
  std::vector<std::string> texts;
  for (const auto& member : box) texts.push_back(describe(member));
  texts.erase(std::ranges::unique(texts).begin(), texts.end());
  return texts.size() <= 3 ? joined(texts) : texts.front() + " … " + texts.back();
}

/// The parameters that differ from their defaults. The length of a delay is always shown.
std::vector<std::string> parameter_lines(Modules box) {
  std::vector<std::string> lines;
  const Kind& kind = *box.front().kind;
  for (const ParameterSpec& spec : kind.parameters) {
    const std::string value = summary_of(box, [&](const Instance& module) {
      return module.kind == &kind ? to_text(module.parameters.at(spec.name)) : "-";
    });
    const ParameterValue& usual =
        spec.follows.empty() ? spec.fallback : box.front().parameters.at(spec.follows);
    if (value != to_text(usual) || (kind.delay && spec.unit == "steps"))
      lines.push_back(spec.name + ": " + value);
  }
  return lines;
}

/// A port's name in the picture. Ports are numbered, since a kind's names may mean something to Graphviz.
std::string port_id(const Kind& kind, const PortSpec& port) {
  return fmt::format("p{}", &port - kind.ports.data());
}

std::string port_rows(const Kind& kind) {
  std::map<Direction, std::vector<std::string>> cells;
  for (const PortSpec& port : kind.ports) {
    cells[port.direction].push_back(
        fmt::format(R"(<td port="{}" align="{}"><font point-size="10">{}</font></td>)", port_id(kind, port),
                    port.direction == Direction::input ? "left" : "right", label_text(port.name)));
  }
  auto& inputs = cells[Direction::input];
  auto& outputs = cells[Direction::output];
  inputs.resize(std::max(inputs.size(), outputs.size()), "<td></td>");
  outputs.resize(inputs.size(), "<td></td>");
  std::string rows;
  for (std::size_t row = 0; row < inputs.size(); ++row) rows += "<tr>" + inputs[row] + outputs[row] + "</tr>";
  return rows;
}

const char* fill_of(const Kind& kind) {
  if (is_comparator(kind)) return "#fde9d4";
  if (is_network(kind)) return "#dcecfb";
  return kind.delay ? "#e2f2df" : "#eceff1";
}

std::string box_statement(const Box& box, bool in_cluster) {
  const Kind& kind = *box.modules.front().kind;
  const bool of_blocks = !box.blocks.empty();
  const std::size_t count = of_blocks ? box.blocks.size() : box.modules.size();
  std::string details = count > 1 ? fmt::format("{} × ", count) : "";
  if (of_blocks) {
    details += label_text(summary_of(box.blocks, [](const Block* block) { return block->topology; }));
  } else {
    details += label_text(summary_of(box.modules, [](const Instance& module) { return module.kind->name; }));
    for (const std::string& line : parameter_lines(box.modules)) details += "<br/>" + label_text(line);
  }
  std::string title{in_cluster ? local_name(box.name()) : box.name()};
  if (count > 1) title += fmt::format(" … {}", local_name(box.last_name()));
  return fmt::format(
      R"(  "{}" [label=<<table cellborder="0" cellspacing="0" cellpadding="3" color="{}" bgcolor="{}"{}>)"
      R"(<tr><td colspan="2"><b>{}</b></td></tr><tr><td colspan="2"><font point-size="11">{}</font></td></tr>)"
      "{}</table>>]\n",
      box.name(), token_colour, of_blocks ? "white" : fill_of(kind), count > 1 ? R"( style="dashed")" : "",
      title, details, of_blocks ? "" : port_rows(kind));
}

/// How many channels each arrow stands for, by its tail, its head and what it carries.
using Arrows = std::map<std::tuple<std::string, std::string, ChannelType>, std::size_t>;

Arrows arrows_of(const Netlist& netlist, const std::vector<Box>& boxes) {
  std::vector<const Box*> shown_as;
  for (const Box& box : boxes) shown_as.insert(shown_as.end(), box.modules.size(), &box);
  const auto anchor = [&](const Endpoint& end, char side) {
    if (!end.module) return fmt::format("\"{}\":{}", end.port, side);
    const Box& shown = *shown_as[*end.module];
    const Kind& kind = *shown.modules.front().kind;
    // A folded box with several kinds shows only the ports of its first member.
    const PortSpec* port = shown.blocks.empty() ? find_port(kind, end.port) : nullptr;
    if (!port) return fmt::format("\"{}\":{}", shown.name(), side);
    return fmt::format("\"{}\":{}:{}", shown.name(), port_id(kind, *port), side);
  };
  Arrows arrows;
  for (const Net& net : netlist.nets) {
    for (const Endpoint& sink : net.sinks) {
      const bool inside_a_fold = sink.module && net.driver.module && sink.module != net.driver.module &&
                                 shown_as[*sink.module] == shown_as[*net.driver.module];
      if (!inside_a_fold) ++arrows[{anchor(net.driver, 'e'), anchor(sink, 'w'), net.type}];
    }
  }
  return arrows;
}

/// The statements that belong in each block, by its name.
using Statements = std::map<std::string_view, std::string>;

/// Stacks the members of each array in order, unless they feed each other.
void add_stacking(const Netlist& netlist, const std::vector<Box>& boxes, Statements& statements) {
  std::map<std::string_view, std::vector<std::string>> arrays;
  for (const Box& box : boxes) {
    if (box.blocks.empty()) arrays[box.modules.front().group].push_back('"' + box.name() + '"');
  }
  for (const Net& net : netlist.nets) {
    for (const Endpoint& sink : net.sinks) {
      if (sink.module && net.driver.module &&
          netlist.modules[*sink.module].group == netlist.modules[*net.driver.module].group)
        arrays.erase(netlist.modules[*sink.module].group);
    }
  }
  for (const auto& [group, members] : arrays) {
    if (members.size() > 1)
      statements[block_of(group)] +=
          fmt::format("  {{rank=same {} [style=invis]}}\n", joined(members, " -> "));
  }
}

/// The boxes, with a frame around those of each block if `in_clusters`.
std::string box_statements(const Netlist& netlist, const std::vector<Box>& boxes, bool in_clusters) {
  Statements statements;
  for (const Box& box : boxes) statements[block_of(box.name())] += box_statement(box, in_clusters);
  add_stacking(netlist, boxes, statements);
  for (std::size_t number = netlist.blocks.size(); number-- > 0;) {
    const Block& block = netlist.blocks[number];
    const auto inside = statements.find(block.name);
    if (inside == statements.end()) continue;
    statements[block_of(block.name)].insert(
        0, fmt::format(
               "  subgraph \"cluster {}\" {{\n"
               "  graph [label=<<b>{}</b>: {}> labeljust=l labelloc=t style=rounded color=\"{}\"]\n{}  }}\n",
               block.name, local_name(block.name), label_text(block.topology), block_colour, inside->second));
  }
  return statements[""];
}

std::string terminal_statements(const Netlist& netlist) {
  std::string text;
  for (const TerminalNet& terminal : terminals_of(netlist)) {
    const Net& net = netlist.nets[terminal.net];
    if (net.sinks.empty()) continue;
    text += fmt::format(R"(  "{0}" [shape=box style=rounded color="{1}" label=<<b>{0}</b><br/>)"
                        "<font point-size=\"10\">{2}x{3}</font>>]\n",
                        terminal.name, token_colour, net.shape.width, net.shape.height);
  }
  return text;
}

std::string rendered(const Netlist& netlist, const std::string& format) {
  ProcessResult result =
      run_process(find_program("dot", "graphviz"), {"-T" + format}, {.input = netlist_dot(netlist)});
  if (result.status != 0) throw std::runtime_error("Graphviz's dot failed: " + result.err);
  return std::move(result.out);
}

}  // namespace

std::string netlist_dot(const Netlist& netlist) {
  BlockArrays arrays;
  for (const Block& block : netlist.blocks) arrays[block.group].push_back(&block);
  const std::vector<Box> boxes = boxes_of(netlist, arrays);
  const Arrows arrows = arrows_of(netlist, boxes);
  std::string text = fmt::format(
      "digraph netlist {{\n"
      "  graph [rankdir=LR ranksep=0.6 nodesep=0.25 pad=0.2 fontname=Helvetica fontsize=11]\n"
      R"(  label=<<br/><b>{}</b>:  <font color="{}">→ tokens</font>   <font color="{}">⇒ answers</font>>)"
      "\n  node [shape=plain fontname=Helvetica fontsize=13]\n"
      "  edge [arrowsize=0.7 fontname=Helvetica fontsize=10]\n",
      label_text(netlist.name), token_colour, answer_colour);
  const bool in_ranks = boxes.size() + arrows.size() <= most_parts_laid_out_with_care;
  if (!in_ranks) text += "  layout=sfdp overlap=scale\n";
  text += terminal_statements(netlist);
  text += box_statements(netlist, boxes, in_ranks);
  for (const auto& [arrow, count] : arrows) {
    const auto& [tail, head, type] = arrow;
    text += fmt::format("  {} -> {} [color=\"{}\" penwidth={}{}]\n", tail, head,
                        type == ChannelType::token ? token_colour : answer_colour,
                        type == ChannelType::token ? 1 : 2,
                        count > 1 ? fmt::format(" label=\"×{}\"", count) : "");
  }
  return text + "}\n";
}

std::string netlist_svg(const Netlist& netlist) {
  const std::string file = rendered(netlist, "svg");
  return file.substr(file.find("<svg"));
}

std::string netlist_png(const Netlist& netlist) { return rendered(netlist, "png"); }

}  // namespace tapline
