#include "modules/core/error.hpp"
#include "sim/cli/command.hpp"
#include "sim/inspect/schema.hpp"

namespace tapline {
namespace {

ExitStatus print_schema(const Arguments& arguments, const Registry& registry, Console& console) {
  if (arguments.has("--topology") && arguments.has("--sweep"))
    throw InputError("give only one of --topology and --sweep");
  SchemaOf file = SchemaOf::config;
  if (arguments.has("--topology")) file = SchemaOf::topology;
  if (arguments.has("--sweep")) file = SchemaOf::sweep;
  console.print(json_schema(registry, file));
  return ExitStatus::done;
}

}  // namespace

Command schema_command() {
  return {"schema",
          "Print a JSON Schema of configs, for an editor",
          {{"--topology", "Print the schema of topology files instead", Option::Takes::nothing},
           {"--sweep", "Print the schema of sweep files instead", Option::Takes::nothing}},
          print_schema};
}

}  // namespace tapline
