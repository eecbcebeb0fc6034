#include "sim/inspect/schema.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "sim/experiment/script_reader.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {
namespace {

using Json = nlohmann::json;

Json json_of(const Node& node) {
  if (node.is_null()) return nullptr;
  if (node.is_scalar())
    return !node.quoted && Json::accept(node.text) ? Json::parse(node.text) : Json(node.text);
  Json result = node.is_map() ? Json::object() : Json::array();
  for (const Node& child : node.children)
    (node.is_map() ? result[child.key] : result.emplace_back()) = json_of(child);
  return result;
}

Json reference_to(const std::string& definition) { return {{"$ref", "#/definitions/" + definition}}; }

Json closed_object(Json properties) {
  return {{"type", "object"}, {"additionalProperties", false}, {"properties", std::move(properties)}};
}

Json value_schema(const ParameterSpec& spec) {
  if (std::holds_alternative<bool>(spec.fallback)) return reference_to("switch");
  const bool has_words = std::holds_alternative<std::string>(spec.fallback);
  Json words{{"enum", spec.choices}};
  if (has_words && spec.maximum == 0) return words;
  const bool whole = has_words || std::holds_alternative<std::uint64_t>(spec.fallback);
  const Json number{{"allOf", Json::array({reference_to(whole ? "count" : "number")})},
                    {"minimum", spec.minimum},
                    {"maximum", spec.maximum}};
  return has_words ? Json{{"anyOf", Json::array({words, number})}} : number;
}

/// Defines `KIND.PARAMETER` for each parameter, and `module`.
void define_kinds(Json& definitions, const Registry& registry) {
  definitions["kind"]["anyOf"] =
      Json::array({{{"enum", keys_of(registry.kinds())}}, reference_to("formula")});
  Json& module = definitions["module"];
  for (const auto& [name, kind] : registry.kinds()) {
    Json properties{{"kind", {{"description", kind.description}}},
                    {"for_each", reference_to("members")},
                    {"if", reference_to("condition")}};
    for (const ParameterSpec& spec : kind.parameters) {
      const std::string definition = name + "." + spec.name;
      definitions[definition] = {{"description", spec.description},
                                 {"anyOf", Json::array({value_schema(spec), reference_to("formula")})}};
      properties[spec.name] = reference_to(definition);
    }
    Json rule{{"then", closed_object(properties)}};
    rule["if"]["properties"]["kind"]["const"] = name;
    rule["if"]["required"].push_back("kind");
    module["allOf"].push_back(rule);
  }
}

Json settings_schema(const Node& topology, const Registry& registry) {
  Json settings = closed_object(Json::object());
  settings["type"] = Json::array({"object", "null"});
  if (const Node* parameters = topology.find("parameters")) {
    for (const Node& parameter : parameters->children)
      settings["properties"][parameter.key] = reference_to("members");
  }
  for (const Node& module : topology.at("modules").children) {
    const std::string owners = "^" + module.key + (module.find("for_each") ? "(_[0-9]+)?" : "");
    const Kind* kind = module.find("kind") ? registry.find(module.at("kind").text) : nullptr;
    if (kind == nullptr) {
      // A topology parameter with the module's name would forbid a map of settings under that name.
      settings["properties"].erase(module.key);
      settings["patternProperties"][owners + "(\\.|$)"] = true;
      continue;
    }
    Json values{{"for_each", reference_to("members")}};
    for (const ParameterSpec& spec : kind->parameters)
      values[spec.name] = reference_to(kind->name + "." + spec.name);
    settings["patternProperties"][owners + "$"] = closed_object(values);
    for (const auto& [name, value] : values.items()) {
      settings["properties"][module.key + "." + name] = value;
      if (module.find("for_each"))
        settings["patternProperties"][fmt::format("{}\\.{}$", owners, name)] = value;
    }
  }
  return settings;
}

void define_shipped_topologies(Json& schema, const Registry& registry) {
  for (const Resource& file : shipped_topologies()) {
    schema["definitions"]["shipped"]["enum"].push_back(stem_of(file.name));
    Json rule;
    rule["if"]["properties"] = {{"topology", {{"const", stem_of(file.name)}}},
                                {"set", reference_to("same_kinds")}};
    rule["then"]["properties"]["set"] =
        settings_schema(parse_yaml(file.text, std::string{file.name}), registry);
    schema["allOf"].push_back(rule);
  }
}

void define_entries(Json& entry) {
  for (const auto& [verb, keys] : script_verbs()) {
    Json form;
    form["required"].push_back(verb);
    form["propertyNames"]["enum"] = keys;
    entry["anyOf"].push_back(form);
  }
}

}  // namespace

std::string json_schema(const Registry& registry, SchemaOf file) {
  Json schema = json_of(parse_yaml(shipped_asset("schema.yaml"), "schema.yaml"));
  define_kinds(schema["definitions"], registry);
  define_entries(schema["definitions"]["entry"]);
  define_shipped_topologies(schema, registry);
  if (file != SchemaOf::config) {
    Json part = schema["definitions"][file == SchemaOf::sweep ? "sweep" : "topology"];
    for (const char* key : {"$schema", "definitions"}) part[key] = schema[key];
    schema = part;
  }
  return schema.dump(1) + "\n";
}

}  // namespace tapline
