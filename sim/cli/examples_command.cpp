#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "modules/core/limits.hpp"
#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "sim/cli/command.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/text/columns.hpp"
#include "topologies/config/inputs.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {
namespace {

using Shelf = std::span<const Resource>;

/// The first sentence of the comment that a file starts with.
std::string opening_comment(std::string_view text) {
  std::string comment;
  while (text.starts_with('#') && !comment.ends_with('.')) {
    const std::string_view line = text.substr(0, text.find('\n'));
    comment.append(comment.empty() ? "" : " ").append(trimmed(line.substr(1)));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return first_sentence(comment);
}

std::string listing_of(Shelf shelf) {
  TextRows rows;
  for (const Resource& file : shelf) rows.push_back({stem_of(file.name), opening_comment(file.text)});
  // Not wrapped, so that a script can take the first word of each line.
  return aligned(rows, 0);
}

const Resource& example_named(Shelf shelf, const std::string& typed) {
  std::vector<std::string> names;
  for (const Resource& file : shelf) names.push_back(stem_of(file.name));
  return shelf[Node::scalar(typed.ends_with(".yaml") ? stem_of(typed) : typed).as_choice_index(names)];
}

/// Writes the file here, unless that would replace something else. Returns whether it is here now.
bool place_example(const Resource& file) {
  const std::string name{file.name};
  struct stat status{};
  if (lstat(name.c_str(), &status) != 0) {
    write_file(name, file.text);
  } else if (!S_ISREG(status.st_mode) || static_cast<std::size_t>(status.st_size) != file.text.size() ||
             Inputs{}.read(name, {}, limits::yaml_bytes) != file.text) {
    return false;
  }
  print_result(name + "\n");
  return true;
}

/// A sweep needs its base config, and a config may need a topology file.
void place_companions(Shelf shelf, const Resource& file) {
  for (const Node& value : parse_yaml(file.text, std::string{file.name}).children) {
    const auto named = std::ranges::find(shelf, value.text, &Resource::name);
    if (named == shelf.end()) continue;
    if (!place_example(*named))
      print_warnings({fmt::format("{} will use the {} that is already here", file.name, named->name)});
    place_companions(shelf, *named);
  }
}

ExitStatus offer_examples(const Arguments& arguments, const Registry& /*registry*/) {
  const Shelf shelf = arguments.has("--topology") ? shipped_topologies() : shipped_configs();
  const auto name = arguments.value("NAME");
  if (!name) {
    print_result(listing_of(shelf));
    return ExitStatus::done;
  }
  const Resource& file = example_named(shelf, *name);
  if (!place_example(file))
    throw InputError(
        fmt::format("{} is already here and differs from the example; move it first", file.name));
  place_companions(shelf, file);
  return ExitStatus::done;
}

}  // namespace

Command examples_command() {
  return {"examples",
          "List the shipped configs, or copy one into this folder",
          {{"NAME", "The example to copy"},
           {"--topology", "List or copy the shipped topologies instead", Option::Takes::nothing}},
          offer_examples};
}

}  // namespace tapline
