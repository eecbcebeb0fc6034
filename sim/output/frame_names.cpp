#include "sim/output/frame_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/text/printable.hpp"

namespace tapline {

std::string shown_name(std::string_view name) {
  constexpr std::size_t widest = 40;
  const bool confusing = name.empty() || name.find_first_of(" ,{}@") != std::string_view::npos ||
                         name.find_first_of("(~?'") == 0 || name == "·" || name.starts_with("…");
  const std::string text = cut_to(printable(name), widest);
  return confusing ? fmt::format("'{}'", text) : text;
}

std::string shown_content(Content content) {
  return content == Content::blank ? "·" : fmt::format("({})", name_of(content));
}

FrameNames::FrameNames(const Experiment& experiment) : experiment_(experiment) {
  for (std::size_t net = 0; net < experiment.netlist.nets.size(); ++net) sources_.push_back(sources_of(net));
}

std::vector<const Patterns*> FrameNames::sources_of(std::size_t net) const {
  const Netlist& netlist = experiment_.netlist;
  const Net& channel = netlist.nets[net];
  std::vector<const Patterns*> sources{experiment_.workload->patterns.get(),
                                       experiment_.workload->us_patterns.get()};
  const auto& driver = channel.driver.module;
  if (sources[0] == sources[1]) {
    sources.pop_back();
  } else if (carries_us(netlist, net) || channel.type == ChannelType::answer ||
             (driver && is_comparator(*netlist.modules[*driver].kind))) {
    std::swap(sources[0], sources[1]);
  }
  std::erase_if(sources,
                [&](const Patterns* source) { return source->shape().bytes() != channel.shape.bytes(); });
  return sources;
}

FrameNames::Identity FrameNames::identify(std::size_t net, FrameId frame) {
  Identity best;
  if (frame == no_frame) return best;
  for (const Patterns* patterns : sources_[net]) {
    const Identity& identity = identify_in(*patterns, frame);
    if (identity.name) return identity;
    if (!best.nearest) best = identity;
  }
  return best;
}

const FrameNames::Identity& FrameNames::identify_in(const Patterns& patterns, FrameId frame) {
  const auto [place, is_new] = known_[&patterns].try_emplace(frame);
  auto& [generation, identity] = place->second;
  if (is_new || generation != patterns.frames().generation(frame)) {
    generation = patterns.frames().generation(frame);
    identity = {patterns.name_of(frame), std::nullopt};
    if (!identity.name) identity.nearest = patterns.nearest_name(frame);
  }
  return identity;
}

std::string FrameNames::label(std::size_t net, Content content, FrameId frame) {
  if (content != Content::frame) return shown_content(content);
  const Identity identity = identify(net, frame);
  if (identity.name) return shown_name(*identity.name);
  return identity.nearest ? fmt::format("~{}", shown_name(*identity.nearest)) : "?";
}

}  // namespace tapline
