#include "sim/cost/calibration/designs.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <sstream>

#include "modules/core/random.hpp"
#include "modules/core/resource.hpp"
#include "sim/experiment/settings.hpp"
#include "sim/io/atomic_file.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {
namespace {

/// A random item of a list, or a log-uniform random number from a range.
Node drawn_from(const Node& choices, Random random) {
  if (choices.is_list()) return choices.children[random.below(choices.children.size())];
  const Range range = choices.as_range(1, UINT32_MAX);
  const auto first = static_cast<double>(range.first);
  const double drawn = first * std::pow(static_cast<double>(range.last + 1) / first, random.unit());
  return Node::scalar(std::to_string(static_cast<std::uint64_t>(drawn)), choices.where);
}

Node drawn_design(const Node& group, std::uint64_t number) {
  Node config;
  for (const Node& choices : group.as_map()) {
    Node value = drawn_from(choices, {text_key(group.key), number, text_key(choices.key)});
    std::istringstream keys(choices.key);
    for (std::string key; keys >> key;) {
      if (key == "script") {
        config.set(key, value);
      } else if (key == "pixels") {
        config.set("patterns", parse_yaml(fmt::format("{{random: {{size: {}}}}}", value.text), key));
      } else if (key != "designs") {
        if (config.is_null()) config.type = Node::Type::map;
        apply_setting(config, {key, value});
      }
    }
  }
  return config;
}

/// Writes tones.wav, which has a short tone in each second of faint noise, and its events in tones.txt.
void write_sound_stream(const std::string& folder) {
  constexpr std::uint32_t rate = 16000;
  constexpr std::uint32_t samples = 9 * rate;
  constexpr std::uint32_t labels = 3;
  std::string wav;
  const auto append = [&](std::uint32_t number, unsigned bytes) {
    for (unsigned byte = 0; byte < bytes; ++byte) wav += static_cast<char>(number >> (8 * byte));
  };
  wav += "RIFF";
  append(36 + 2 * samples, 4);
  wav += "WAVEfmt ";
  // The size of this chunk; PCM and one channel; samples and bytes per second; 2 bytes and 16 bits per
  // sample.
  for (const std::uint32_t field : {16U, 0x10001U, rate, 2 * rate, 0x100002U}) append(field, 4);
  wav += "data";
  append(2 * samples, 4);
  Random noise{text_key("tones")};
  std::string events;
  for (std::uint32_t sample = 0; sample < samples; ++sample) {
    const std::uint32_t second = sample / rate;
    const std::uint32_t label = second % labels;
    if (sample % rate == 0) events += fmt::format("{0}.4\t{0}.6\ttone{1}\n", second, label);
    const bool sounds = sample % rate * 5 / rate == 2;
    const double tone = sounds ? 8000 * std::sin(0.3 * (label + 1) * sample) : 0;
    append(static_cast<std::uint32_t>(std::lround(tone + 200 * (noise.unit() - 0.5))), 2);
  }
  write_file(folder + "/tones.wav", wav);
  write_file(folder + "/tones.txt", events);
}

}  // namespace

std::vector<Node> calibration_designs(const std::string& folder) {
  write_sound_stream(folder);
  const Node file =
      parse_yaml(shipped_asset("calibration_designs.yaml"), folder + "/calibration_designs.yaml");
  std::multimap<double, Node> by_turn;
  for (const Node& group : file.as_map()) {
    const std::uint64_t designs = group.at("designs").as_whole(1, 1000);
    for (std::uint64_t number = 0; number < designs; ++number)
      by_turn.emplace(static_cast<double>(number) / static_cast<double>(designs),
                      drawn_design(group, number));
  }
  std::vector<Node> configs;
  for (auto& [turn, config] : by_turn) configs.push_back(std::move(config));
  return configs;
}

}  // namespace tapline
