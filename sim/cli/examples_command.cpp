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

using Examples = std::span<const Resource>;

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

std::string listing_of(Examples examples) {
  TextRows rows;
  for (const Resource& file : examples) rows.push_back({stem_of(file.name), opening_comment(file.text)});
  // Not wrapped, so that a script can take the first word of each line.
  return aligned(rows, 0);
}

const Resource& example_named(Examples examples, const std::string& typed) {
  std::vector<std::string> names;
  for (const Resource& file : examples) names.push_back(stem_of(file.name));
  return examples[Node::scalar(typed.ends_with(".yaml") ? stem_of(typed) : typed).as_choice_index(names)];
}

/// Writes the file here, unless that would replace something else. Returns whether the file is now here.
bool place_example(const Resource& file, Console& console) {
  const std::string name{file.name};
  struct stat status{};
  if (lstat(name.c_str(), &status) != 0) {
    write_file(name, file.text);
  } else if (!S_ISREG(status.st_mode) || static_cast<std::size_t>(status.st_size) != file.text.size() ||
             Inputs{}.read(name, {}, limits::yaml_bytes) != file.text) {
    return false;
  }
  console.print(name + "\n");
  return true;
}

/// A sweep needs its base config, and a config may need a topology file.
void place_files_named_by(Examples examples, const Resource& file, Console& console) {
  for (const Node& value : parse_yaml(file.text, std::string{file.name}).children) {
    const auto named = std::ranges::find(examples, value.text, &Resource::name);
    if (named == examples.end()) continue;
    if (!place_example(*named, console))
      console.warn({fmt::format("{} will use the {} that is already here", file.name, named->name)});
    place_files_named_by(examples, *named, console);
  }
}

ExitStatus list_or_copy(const Arguments& arguments, const Registry& /*registry*/, Console& console) {
  const Examples examples = arguments.has("--topology") ? shipped_topologies() : shipped_configs();
  const auto name = arguments.value("NAME");
  if (!name) {
    console.print(listing_of(examples));
    return ExitStatus::done;
  }
  const Resource& file = example_named(examples, *name);
  if (!place_example(file, console))
    throw InputError(
        fmt::format("{} is already here and differs from the example; move it first", file.name));
  place_files_named_by(examples, file, console);
  return ExitStatus::done;
}

}  // namespace

Command examples_command() {
  return {"examples",
          "List the shipped configs, or copy one into this folder",
          {{"NAME", "The example to copy"},
           {"--topology", "List or copy the shipped topologies instead", Option::Takes::nothing}},
          list_or_copy};
}

}  // namespace tapline
