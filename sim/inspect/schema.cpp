#include "sim/inspect/schema.hpp"

#include <fmt/format.h>

#include <functional>
#include <utility>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "sim/experiment/script_reader.hpp"
#include "sim/text/json.hpp"
#include "sim/text/json_reader.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {
namespace {

Node quoted_text(std::string text) {
  return {.type = Node::Type::scalar, .text = std::move(text), .quoted = true};
}

Node list_of_texts(const std::vector<std::string>& texts) {
  Node list{.type = Node::Type::list};
  for (const std::string& text : texts) list.children.push_back(quoted_text(text));
  return list;
}

/// A part of a schema, in YAML in which `$0`, `$1`... stand for the values.
Node schema_part(std::string_view yaml, const std::vector<Node>& values) {
  const std::function<void(Node&)> fill = [&](Node& node) {
    for (Node& child : node.children) fill(child);
    if (!node.text.starts_with('$')) return;
    const std::string key = node.key;
    node = values.at(node.text.at(1) - '0');
    node.key = key;
  };
  Node part = parse_yaml(yaml, "schema");
  fill(part);
  return part;
}

/// Adds an item to the list under a key, which may be new.
void append_under(Node& map, const std::string& key, Node item) {
  if (map.find(key) == nullptr) map.set(key, {.type = Node::Type::list});
  map.find(key)->children.push_back(std::move(item));
}

Node reference_to(const std::string& definition) {
  Node reference;
  reference.set("$ref", quoted_text("#/definitions/" + definition));
  return reference;
}

Node closed_object(const Node& properties) {
  return schema_part("{type: object, additionalProperties: false, properties: $0}", {properties});
}

Node value_schema(const ParameterSpec& spec) {
  if (std::holds_alternative<bool>(spec.fallback)) return reference_to("switch");
  const bool has_words = std::holds_alternative<std::string>(spec.fallback);
  Node words = schema_part("enum: $0", {list_of_texts(spec.choices)});
  if (has_words && spec.maximum == 0) return words;
  const bool whole = has_words || std::holds_alternative<std::uint64_t>(spec.fallback);
  const Node number =
      schema_part(fmt::format("{{allOf: [$0], minimum: {}, maximum: {}}}", spec.minimum, spec.maximum),
                  {reference_to(whole ? "count" : "number")});
  return has_words ? schema_part("anyOf: [$0, $1]", {words, number}) : number;
}

/// Defines `KIND.PARAMETER` for each parameter, and `module`.
void define_kinds(Node& definitions, const Registry& registry) {
  const Node formula = reference_to("formula");
  definitions.set(
      "kind", schema_part("anyOf: [{enum: $0}, $1]", {list_of_texts(keys_of(registry.kinds())), formula}));
  for (const auto& [name, kind] : registry.kinds()) {
    Node properties =
        schema_part("{kind: {description: $0}, for_each: $1, if: $2}",
                    {quoted_text(kind.description), reference_to("members"), reference_to("condition")});
    for (const ParameterSpec& spec : kind.parameters) {
      const std::string definition = name + "." + spec.name;
      definitions.set(definition, schema_part("{description: $0, anyOf: [$1, $2]}",
                                              {quoted_text(spec.description), value_schema(spec), formula}));
      properties.set(spec.name, reference_to(definition));
    }
    append_under(*definitions.find("module"), "allOf",
                 schema_part("{if: {properties: {kind: {const: $0}}, required: [kind]}, then: $1}",
                             {quoted_text(name), closed_object(properties)}));
  }
}

Node settings_schema(const Node& topology, const Registry& registry) {
  Node properties{.type = Node::Type::map};
  Node patterns{.type = Node::Type::map};
  if (const Node* parameters = topology.find("parameters")) {
    for (const Node& parameter : parameters->children) properties.set(parameter.key, reference_to("members"));
  }
  for (const Node& module : topology.at("modules").children) {
    const std::string owners = "^" + module.key + (module.find("for_each") ? "(_[0-9]+)?" : "");
    const Kind* kind = module.find("kind") ? registry.find(module.at("kind").text) : nullptr;
    if (kind == nullptr) {
      // A topology parameter with the module's name would forbid a map of settings under that name.
      std::erase_if(properties.children, [&](const Node& old) { return old.key == module.key; });
      patterns.set(owners + "(\\.|$)", Node::scalar("true"));
      continue;
    }
    Node values = schema_part("for_each: $0", {reference_to("members")});
    for (const ParameterSpec& spec : kind->parameters)
      values.set(spec.name, reference_to(kind->name + "." + spec.name));
    patterns.set(owners + "$", closed_object(values));
    for (const Node& value : values.children) {
      properties.set(module.key + "." + value.key, value);
      if (module.find("for_each")) patterns.set(fmt::format("{}\\.{}$", owners, value.key), value);
    }
  }
  return schema_part(
      "{type: [object, 'null'], additionalProperties: false, properties: $0, patternProperties: $1}",
      {properties, patterns});
}

void define_shipped_topologies(Node& schema, const Registry& registry) {
  Node shipped;
  for (const Resource& file : shipped_topologies()) {
    const Node name = quoted_text(stem_of(file.name));
    append_under(shipped, "enum", name);
    const Node settings = settings_schema(parse_yaml(file.text, std::string{file.name}), registry);
    append_under(
        schema, "allOf",
        schema_part("{if: {properties: {topology: {const: $0}, set: $1}}, then: {properties: {set: $2}}}",
                    {name, reference_to("same_kinds"), settings}));
  }
  schema.find("definitions")->set("shipped", shipped);
}

void write_schema(JsonWriter& json, const Node& node) {
  constexpr auto layout = JsonWriter::Layout::line_per_item;
  if (node.is_map()) {
    json.begin_object(layout);
    for (const Node& member : node.children) write_schema(json.key(member.key), member);
    json.end_object();
  } else if (node.is_list()) {
    json.list(node.children, [&](const Node& item) { write_schema(json, item); }, layout);
  } else if (node.is_null()) {
    json.null();
  } else {
    !node.quoted&& parse_json(node.text) ? json.verbatim(node.text) : json.value(node.text);
  }
}

}  // namespace

std::string json_schema(const Registry& registry, SchemaOf file) {
  Node schema = parse_yaml(shipped_asset("schema.yaml"), "schema.yaml");
  Node& definitions = *schema.find("definitions");
  define_kinds(definitions, registry);
  for (const auto& [verb, keys] : script_verbs()) {
    append_under(
        *definitions.find("entry"), "anyOf",
        schema_part("{required: [$0], propertyNames: {enum: $1}}", {quoted_text(verb), list_of_texts(keys)}));
  }
  define_shipped_topologies(schema, registry);
  if (file != SchemaOf::config) {
    Node part = schema.at("definitions").at(file == SchemaOf::sweep ? "sweep" : "topology");
    for (const char* key : {"$schema", "definitions"}) part.set(key, schema.at(key));
    schema = part;
  }
  return json_text([&](JsonWriter& json) { write_schema(json, schema); });
}

}  // namespace tapline
