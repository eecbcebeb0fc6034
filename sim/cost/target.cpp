#include "sim/cost/target.hpp"

#include <fmt/core.h>

#include "modules/core/resource.hpp"
#include "topologies/config/text.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {
namespace {

Target read_target(std::string name, const Node& file) {
  file.allow_keys({"family", "device", "package", "logic_cells", "ram_blocks"});
  constexpr std::uint64_t most = 1'000'000'000;
  Target target{std::move(name),
                file.at("family").as_choice({"ice40", "xc7"}) == "ice40" ? Family::ice40 : Family::xc7};
  if (target.family == Family::ice40) {
    target.device = file.at("device").as_choice(
        {"lp384", "lp1k", "lp4k", "lp8k", "hx1k", "hx4k", "hx8k", "up3k", "up5k"});
    target.package = file.at("package").as_text();
  }
  target.logic_cells = file.at("logic_cells").as_whole(1, most);
  target.ram_blocks = file.at("ram_blocks").as_whole(0, most);
  return target;
}

}  // namespace

Target find_target(const Node& choice, Inputs& inputs) {
  std::vector<std::string> shipped;
  for (const Resource& resource : shipped_targets()) {
    shipped.push_back(stem_of(resource.name));
    if (shipped.back() == lower_case(choice.as_text()))
      return read_target(shipped.back(),
                         parse_yaml(resource.text, fmt::format("<shipped {}>", resource.name)));
  }
  if (choice.text.find_first_of("./") == std::string::npos) {
    choice.fail(fmt::format("{} is neither a shipped target nor a path; {}", in_quotes(choice.text),
                            suggest(choice.text, shipped)));
  }
  return read_target(stem_of(choice.as_path()), inputs.read_yaml(choice.as_path(), choice.where));
}

}  // namespace tapline
