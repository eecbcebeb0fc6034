#include "sim/inspect/reference.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <ranges>
#include <span>

#include "modules/core/text.hpp"
#include "sim/targets/target.hpp"
#include "sim/text/columns.hpp"

namespace tapline {
namespace {

std::string default_of(const ParameterSpec& spec) {
  if (!spec.follows.empty()) return "as " + spec.follows;
  if (!spec.follows_upstream.empty()) return "drivers' " + spec.follows_upstream;
  return to_text(spec.fallback);
}

std::string allowed_values(const ParameterSpec& spec) {
  if (std::holds_alternative<bool>(spec.fallback)) return "true, false";
  const bool has_words = std::holds_alternative<std::string>(spec.fallback);
  if (has_words && spec.maximum == 0) return joined(spec.choices);
  const std::string unit = spec.unit.empty() ? "" : " " + spec.unit;
  if (has_words || std::holds_alternative<std::uint64_t>(spec.fallback)) {
    return fmt::format("{}{:.0f}..{:.0f}{}", has_words ? joined(spec.choices) + ", " : "", spec.minimum,
                       spec.maximum, unit);
  }
  return fmt::format("{} to {}{}", spec.minimum, spec.maximum, unit);
}

using TableRow = TextRows::value_type;
/// Ports, parameters and statistics. Each table starts with its header, and may have no other row.
using Tables = std::array<TextRows, 3>;

Tables tables_of(const Kind& kind) {
  TextRows ports{{"port", "direction", "carries", "size", "description"}};
  for (const PortSpec& port : kind.ports) {
    const std::string direction = port.direction == Direction::input ? "input" : "output";
    ports.push_back({port.name, direction + (port.array ? " array" : ""),
                     fmt::format("{}s", name_of(port.type)), port.size, port.description});
  }
  TextRows parameters{{"parameter", "default", "values", "description"}};
  for (const ParameterSpec& spec : kind.parameters)
    parameters.push_back({spec.name, default_of(spec), allowed_values(spec), spec.description});
  TextRows statistics{{"statistic", "unit", "description"}};
  for (const StatisticSpec& spec : kind.statistics)
    statistics.push_back({spec.name, spec.unit, spec.description});
  return {ports, parameters, statistics};
}

/// Whether the shipped targets were fitted to syntheses of it.
std::string cost_mark(const Kind& kind) {
  const bool measured = std::ranges::count(shipped_target(default_target)->kinds, kind.name) > 0;
  return kind.verilog && measured ? "checked" : "estimated";
}

std::string description_with_needs(const Kind& kind) {
  const std::string needs =
      kind.needs == Extra::none ? "" : fmt::format(" Its inputs must carry {}.", name_of(kind.needs));
  return fmt::format("{}{} It has {}Verilog, and its cost is {}.", kind.description, needs,
                     kind.verilog ? "" : "no ", cost_mark(kind));
}

std::string markdown_text(const std::string& text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '|' || letter == '<' || letter == '*') result += '\\';
    result += letter;
  }
  return result;
}

std::string markdown_table(const TextRows& rows) {
  std::string text;
  for (const auto& row : rows) {
    for (const std::string& cell : row) text += "| " + markdown_text(cell) + " ";
    text += "|\n";
    if (&row == rows.data()) text += "|" + joined(std::vector<std::string>(row.size(), "---"), "|") + "|\n";
  }
  return text;
}

std::string as_code(const std::string& name) { return "`" + name + "`"; }

/// Those of the tables that have rows, with the names as code.
std::string markdown_tables(Tables tables) {
  std::string text;
  for (TextRows& table : tables) {
    for (TableRow& row : std::span{table}.subspan(1)) row.front() = as_code(row.front());
    if (table.size() > 1) text += "\n" + markdown_table(table);
  }
  return text;
}

std::string markdown_heading(const Kind& kind) {
  return fmt::format("## {}\n\n{}\n", kind.name, markdown_text(description_with_needs(kind)));
}

/// The ports and parameters that are the same in many kinds, which the page describes only once.
class SharedRows {
 public:
  explicit SharedRows(const Registry& registry) {
    for (const auto& [name, kind] : registry.kinds()) {
      const Tables tables = tables_of(kind);
      for (std::size_t table = 0; table < kinds_.size(); ++table) {
        for (const TableRow& row : std::span{tables[table]}.subspan(1)) kinds_[table][row].push_back(name);
      }
    }
    for (auto& rows : kinds_)
      std::erase_if(rows, [](const auto& row) { return row.second.size() < fewest_kinds; });
  }

  std::string section() const {
    Tables tables = tables_of({});
    for (std::size_t table = 0; table < kinds_.size(); ++table) {
      tables[table].front().emplace_back("kinds");
      for (const auto& [row, kinds] : kinds_[table]) tables[table].emplace_back(row).push_back(joined(kinds));
    }
    return "## Shared ports and parameters\n" + markdown_tables(tables);
  }

  /// Names the kind's shared rows, and gives the others in full.
  std::string section_of(const Kind& kind) const {
    std::string text = markdown_heading(kind);
    Tables own = tables_of(kind);
    for (std::size_t table = 0; table < kinds_.size(); ++table) {
      const auto is_shared = [&](const TableRow& row) { return kinds_[table].contains(row); };
      std::vector<std::string> names;
      for (const TableRow& row : own[table] | std::views::filter(is_shared))
        names.push_back(as_code(row.front()));
      if (std::erase_if(own[table], is_shared) == 0) continue;
      text +=
          fmt::format("\n[Shared](#shared-ports-and-parameters) {}s: {}.\n", own[table][0][0], joined(names));
    }
    return text + markdown_tables(own);
  }

 private:
  static constexpr std::size_t fewest_kinds = 3;
  std::array<std::map<TableRow, std::vector<std::string>>, 2>
      kinds_;  ///< The kinds with each port, and with each parameter.
};

}  // namespace

std::string kinds_summary(const Registry& registry) {
  TextRows rows{{"kind", "Verilog", "cost", "job"}};
  for (const auto& [name, kind] : registry.kinds())
    rows.push_back({name, kind.verilog ? "yes" : "no", cost_mark(kind), first_sentence(kind.description)});
  return in_columns(rows);
}

std::string kind_text(const Kind& kind) {
  std::string text = in_columns({{kind.name, description_with_needs(kind)}});
  for (const TextRows& table : tables_of(kind)) {
    if (table.size() > 1) text += "\n" + in_columns(table, 2);
  }
  return text;
}

std::string kind_markdown(const Kind& kind) {
  return markdown_heading(kind) + markdown_tables(tables_of(kind));
}

std::string kinds_markdown(const Registry& registry) {
  constexpr const char* introduction = R"(# Kinds of module

`tapline kinds --markdown` writes this page, and `tapline kinds KIND` shows all of one kind.

A [topology](topologies.md) names a kind for each module, and may give any of its parameters.
`1..8` means a whole number, and `0 to 1` any number, such as `0.75` or `2/3`. A default of
"drivers' x" is the least `x` of the modules that drive the inputs. Ports of a module that have
the same size label carry frames of one size. A [cost](cost.md) is checked against synthesis, or
only estimated.

)";
  const SharedRows shared{registry};
  TextRows index{{"kind", "Verilog", "cost", "job"}};
  std::string sections = "\n" + shared.section();
  for (const auto& [name, kind] : registry.kinds()) {
    index.push_back({fmt::format("[`{0}`](#{0})", name), kind.verilog ? "yes" : "no", cost_mark(kind),
                     first_sentence(kind.description)});
    sections += "\n" + shared.section_of(kind);
  }
  return introduction + markdown_table(index) + sections;
}

}  // namespace tapline
