#include "sim/inspect/reference.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/text/columns.hpp"
#include "topologies/config/text.hpp"

namespace tapline {
namespace {

std::string default_of(const ParameterSpec& spec) {
  if (!spec.follows.empty()) return "as " + spec.follows;
  if (!spec.follows_upstream.empty()) return "drivers' " + spec.follows_upstream;
  return to_text(spec.fallback);
}

std::string allowed_values(const ParameterSpec& spec) {
  if (std::holds_alternative<bool>(spec.fallback)) return "true, false";
  if (std::holds_alternative<std::string>(spec.fallback)) return joined(spec.choices);
  const std::string unit = spec.unit.empty() ? "" : " " + spec.unit;
  if (std::holds_alternative<std::uint64_t>(spec.fallback))
    return fmt::format("{:.0f}..{:.0f}{}", spec.minimum, spec.maximum, unit);
  return fmt::format("{} to {}{}", spec.minimum, spec.maximum, unit);
}

/// Each table starts with its header. One that would have no other row is left out.
std::vector<TextRows> tables_of(const Kind& kind) {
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
  std::vector<TextRows> tables{ports, parameters, statistics};
  std::erase_if(tables, [](const TextRows& table) { return table.size() == 1; });
  return tables;
}

std::string description_with_needs(const Kind& kind) {
  if (kind.needs.empty()) return kind.description;
  return fmt::format("{} Its inputs must carry {}.", kind.description, kind.needs);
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

}  // namespace

std::string kinds_summary(const Registry& registry) {
  TextRows rows;
  for (const auto& [name, kind] : registry.kinds()) rows.push_back({name, first_sentence(kind.description)});
  return in_columns(rows);
}

std::string kind_text(const Kind& kind) {
  std::string text = in_columns({{kind.name, description_with_needs(kind)}});
  for (const TextRows& table : tables_of(kind)) text += "\n" + in_columns(table, 2);
  return text;
}

std::string kind_markdown(const Kind& kind) {
  std::string text = fmt::format("## {}\n\n{}\n", kind.name, markdown_text(description_with_needs(kind)));
  for (TextRows& table : tables_of(kind)) {
    std::for_each(table.begin() + 1, table.end(), [](auto& row) { row.front() = "`" + row.front() + "`"; });
    text += "\n" + markdown_table(table);
  }
  return text;
}

std::string kinds_markdown(const Registry& registry) {
  TextRows index{{"kind", "job"}};
  std::string sections;
  for (const auto& [name, kind] : registry.kinds()) {
    index.push_back({fmt::format("[`{0}`](#{0})", name), first_sentence(kind.description)});
    sections += "\n" + kind_markdown(kind);
  }
  return "# Kinds of module\n\n"
         "`tapline kinds --markdown > docs/kinds.md` writes this page from the kinds' descriptors.\n\n"
         "A [topology](topologies.md) names a kind for each module, and may give any of its parameters. "
         "`1..8`\n"
         "means a whole number, and `0 to 1` any number, such as `0.75` or `2/3`. A default of \"drivers' "
         "x\" is\n"
         "the least `x` of the modules that drive the inputs. Ports of a module that have the same size "
         "label\n"
         "carry frames of one size.\n\n" +
         markdown_table(index) + sections;
}

}  // namespace tapline
