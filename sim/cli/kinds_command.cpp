#include "modules/core/text.hpp"
#include "sim/cli/command.hpp"
#include "sim/inspect/reference.hpp"
#include "topologies/config/node.hpp"

namespace tapline {
namespace {

ExitStatus show_kinds(const Arguments& arguments, const Registry& registry, Console& console) {
  const bool markdown = arguments.has("--markdown");
  if (const auto name = arguments.value("KIND")) {
    const Kind& kind = *registry.find(Node::scalar(*name).as_choice(keys_of(registry.kinds())));
    console.print(markdown ? kind_markdown(kind) : kind_text(kind));
  } else {
    console.print(markdown ? kinds_markdown(registry) : kinds_summary(registry));
  }
  return ExitStatus::done;
}

}  // namespace

Command kinds_command() {
  return {
      "kinds",
      "List the kinds of module, or show one's ports, parameters and statistics",
      {{"KIND", "The kind to show"}, {"--markdown", "Write a full reference page", Option::Takes::nothing}},
      show_kinds};
}

}  // namespace tapline
