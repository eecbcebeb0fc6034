#include "sim/inspect/drawing.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <map>
#include <span>
#include <stdexcept>
#include <tuple>

#include "sim/io/process.hpp"
#include "topologies/config/text.hpp"

namespace tapline {
namespace {

constexpr std::size_t longest_unfolded_array = 8;
/// Past this many boxes and arrows, a layout in ranks is too slow.
constexpr std::size_t most_parts_laid_out_with_care = 3000;
constexpr const char* token_colour = "#455a64";
constexpr const char* answer_colour = "#c75b00";

/// One module, or the middle of a long array.
using Box = std::span<const Instance>;

/// For one of Graphviz's HTML-like labels, where a backslash starts an escape too.
std::string label_text(const std::string& text) {
  std::string result;
  for (const char letter : utf8::replace_invalid(text)) {
    if (letter == '&' || letter == '<' || letter == '>' || letter == '"' || letter == ']') {
      result += fmt::format("&#{};", int{letter});
    } else {
      result.append(letter == '\\' ? 2 : 1, static_cast<unsigned char>(letter) < ' ' ? ' ' : letter);
    }
  }
  return result;
}

std::vector<Box> boxes_of(const Netlist& netlist) {
  std::vector<Box> boxes;
  for (const Box group : groups_of(netlist)) {
    for (std::size_t at = 0; at < group.size(); at += boxes.back().size()) {
      const bool folds = group.size() > longest_unfolded_array && at == 2;
      boxes.push_back(group.subspan(at, folds ? group.size() - 3 : 1));
    }
  }
  return boxes;
}

/// What `describe` says of the members of a box: one text if they agree, or else the first and the last.
template <typename Describe>
std::string summary_of(Box box, Describe describe) {
  std::vector<std::string> texts;
  for (const Instance& module : box) texts.push_back(describe(module));
  texts.erase(std::ranges::unique(texts).begin(), texts.end());
  return texts.size() <= 3 ? joined(texts) : texts.front() + " … " + texts.back();
}

/// The parameters that differ from their defaults, and all of a module that delays.
std::vector<std::string> parameter_lines(Box box) {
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

std::string box_statement(Box box) {
  const Instance& first = box.front();
  const bool folded = box.size() > 1;
  std::string details = label_text((folded ? fmt::format("{} × ", box.size()) : "") +
                                   summary_of(box, [](const Instance& module) { return module.kind->name; }));
  for (const std::string& line : parameter_lines(box)) details += "<br/>" + label_text(line);
  return fmt::format(
      R"(  "{}" [label=<<table cellborder="0" cellspacing="0" cellpadding="3" color="{}" bgcolor="{}"{}>)"
      R"(<tr><td colspan="2"><b>{}</b></td></tr><tr><td colspan="2"><font point-size="11">{}</font></td></tr>)"
      "{}</table>>]\n",
      first.name, token_colour, fill_of(*first.kind), folded ? R"( style="dashed")" : "",
      folded ? first.name + " … " + box.back().name : first.name, details, port_rows(*first.kind));
}

/// How many channels each arrow stands for, by its tail, its head and what it carries.
using Arrows = std::map<std::tuple<std::string, std::string, ChannelType>, std::size_t>;

Arrows arrows_of(const Netlist& netlist, const std::vector<Box>& boxes) {
  std::vector<const Instance*> shown_as;
  for (const Box box : boxes) shown_as.insert(shown_as.end(), box.size(), box.data());
  const auto anchor = [&](const Endpoint& end, char side) {
    if (!end.module) return fmt::format("\"{}\":{}", end.port, side);
    const Instance& shown = *shown_as[*end.module];
    // A fold of mixed kinds shows the ports of its first member only.
    const PortSpec* port = find_port(*shown.kind, end.port);
    if (!port) return fmt::format("\"{}\":{}", shown.name, side);
    return fmt::format("\"{}\":{}:{}", shown.name, port_id(*shown.kind, *port), side);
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

/// Stacks the members of each array in order, unless they feed each other.
std::string stacking_statements(const Netlist& netlist, const std::vector<Box>& boxes) {
  std::map<std::string, std::vector<std::string>> arrays;
  for (const Box box : boxes) arrays[box.front().group].push_back('"' + box.front().name + '"');
  for (const Net& net : netlist.nets) {
    for (const Endpoint& sink : net.sinks) {
      if (sink.module && net.driver.module &&
          netlist.modules[*sink.module].group == netlist.modules[*net.driver.module].group)
        arrays.erase(netlist.modules[*sink.module].group);
    }
  }
  std::string text;
  for (const auto& [group, members] : arrays) {
    if (members.size() > 1)
      text += fmt::format("  {{rank=same {} [style=invis]}}\n", joined(members, " -> "));
  }
  return text;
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
  const std::vector<Box> boxes = boxes_of(netlist);
  const Arrows arrows = arrows_of(netlist, boxes);
  std::string text = fmt::format(
      "digraph netlist {{\n"
      "  graph [rankdir=LR ranksep=0.6 nodesep=0.25 pad=0.2 fontname=Helvetica fontsize=11]\n"
      R"(  label=<<br/><b>{}</b>:  <font color="{}">→ tokens</font>   <font color="{}">⇒ answers</font>>)"
      "\n  node [shape=plain fontname=Helvetica fontsize=13]\n"
      "  edge [arrowsize=0.7 fontname=Helvetica fontsize=10]\n",
      label_text(netlist.name), token_colour, answer_colour);
  if (boxes.size() + arrows.size() > most_parts_laid_out_with_care) text += "  layout=sfdp overlap=scale\n";
  text += terminal_statements(netlist);
  for (const Box box : boxes) text += box_statement(box);
  text += stacking_statements(netlist, boxes);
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
