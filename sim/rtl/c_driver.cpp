#include "sim/rtl/c_driver.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "modules/core/resource.hpp"

namespace tapline::rtl {
namespace {

/// Whatever could end the literal, or begin a trigraph or a comment, is spelled in octal.
std::string c_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char byte : text) {
    const bool is_plain = byte >= ' ' && byte <= '~' &&
                          std::string_view{"\"\\?*"}.find(static_cast<char>(byte)) == std::string_view::npos;
    literal += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
  }
  return literal + '"';
}

std::string c_names(std::string_view array, std::span<const std::string> names) {
  std::string text = fmt::format("const char *const {}[] = {{\n", array);
  for (const std::string& name : names) text += fmt::format("    {},\n", c_literal(name));
  return text + "    NULL};\n";
}

std::string c_scales(std::string_view array, const Scales& scales) {
  std::string text = fmt::format("static const channel_scale {}[] = {{\n", array);
  for (const Scale& scale : scales.empty() ? Scales{Scale{}} : scales) {
    text += fmt::format("    {{{:#}, {:#}, {:#}, {:#}, {:#}, {:#}}},\n", scale.low, scale.high, scale.middle,
                        scale.knee, scale.lowest(), scale.highest());
  }
  return text + "};\n";
}

std::size_t packed_bytes(const HostView& design, Shape shape) {
  return ceil_div(shape.bytes() * design.pixel_bits.count, 8);
}

std::string c_constants(const HostView& design, const SerialLink& link) {
  std::string text;
  const auto define = [&](std::string_view name, std::uint64_t value, std::string_view meaning = "") {
    text += fmt::format("#define TAPLINE_{} {}{}\n", name, value,
                        meaning.empty() ? "" : fmt::format(" /* {} */", meaning));
  };
  const auto define_whether = [&](std::string_view name, bool truth) { define(name, truth ? 1 : 0); };
  define("BAUD", link.baud);
  define("CHANNELS", design.cs.shape.pixels(), "The values in a frame, row by row.");
  define("OUTPUTS", design.us.shape.pixels(), "The same for an answer.");
  define("LABELS", design.labels_held, "Those that the bitstream starts with.");
  define("THRESHOLDS", design.detector ? design.detector->thresholds.size() : 0,
         "The labels that the detector has room for; 0 without one.");
  define("CS_BYTES", packed_bytes(design, design.cs.shape));
  define("US_BYTES", packed_bytes(design, design.us.shape));
  define_whether("HAS_LABELS", design.has_labels());
  define_whether("HAS_MICROPHONE", link.has_microphone);
  define_whether("TAKES_SAMPLES", design.cs.shape.sample_bits == 16);
  define_whether("LEARNS", design.learns);
  return text;
}

std::string c_labels(const HostView& design) {
  std::vector<std::string> names;
  std::string frames;
  for (const HostView::Label& label : std::span{design.labels}.first(design.labels_held)) {
    names.push_back(label.name);
    std::vector<unsigned> packed(packed_bytes(design, design.us.shape));
    const std::size_t bits = design.pixel_bits.count;
    for (std::size_t at = 0; at < label.pixels.size(); ++at)
      packed[at * bits / 8] |= label.pixels[at] >> (8 - bits) << at * bits % 8;
    frames += fmt::format("    {},\n", fmt::join(packed, ", "));
  }
  // C has no empty arrays.
  return fmt::format("{}static const uint8_t label_frames[] = {{\n{}}};\n",
                     c_names("tapline_label_names", names), frames.empty() ? "0" : frames);
}

std::string c_tables(const HostView& design, const SerialLink& link) {
  const auto is_straight = [](const HostView::Input& input) {
    return std::ranges::all_of(input.encoding.scales, &Scale::is_straight);
  };
  const double full_score = design.detector ? design.detector->full_score : 1;
  std::string text = fmt::format(
      "enum {{ PIXEL_BITS = {}, IS_BENT = {:d}, IS_SCORED = {:d}, LAG = {} }};\n#define FULL_SCORE {:#}\n"
      "static const uint8_t identity[] = {{",
      design.pixel_bits.count, !is_straight(design.cs) || !is_straight(design.us), design.is_scored,
      design.lag, full_score);
  for (std::size_t digit = 0; digit < link.identity.size(); digit += 2)
    text += fmt::format("0x{}, ", link.identity.substr(digit, 2));
  text += "};\n" + c_labels(design) + c_names("tapline_channel_names", design.cs.encoding.channels) +
          c_scales("cs_scales", design.cs.encoding.scales);
  if (!design.has_labels()) text += c_scales("us_scales", design.us.encoding.scales);
  if (!design.detector) return text;
  return text + fmt::format(
                    "static const uint8_t upload_start[] = {{{}}};\nconst double tapline_thresholds[] = {{\n "
                    "   {} / FULL_SCORE}};\n",
                    fmt::join(design.detector->upload_start, ", "),
                    fmt::join(design.detector->thresholds, " / FULL_SCORE,\n    "));
}

std::string filled(std::string_view asset, std::string_view mark, const std::string& text) {
  std::string file{shipped_asset(asset)};
  return file.replace(file.find(mark), mark.size(), text);
}

}  // namespace

std::map<std::string, std::string> c_driver(const HostView& design, const SerialLink& link) {
  return {{"tapline.h", filled("tapline.h.in", "@DESIGN@", c_constants(design, link))},
          {"tapline.c", filled("tapline.c.in", "@TABLES@", c_tables(design, link))}};
}

}  // namespace tapline::rtl
