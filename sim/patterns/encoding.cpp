#include "sim/patterns/encoding.hpp"

#include "sim/text/json.hpp"

namespace tapline {

void Encoding::complete_from(const Encoding& other) {
  if (pixels == 0) pixels = other.pixels;
  if (channels.empty()) channels = other.channels;
  if (scales.empty()) scales = other.scales;
  if (!sound) sound = other.sound;
  if (!stream) stream = other.stream;
}

void write_scale(JsonWriter& json, const Scale& scale) {
  json.object([&] {
    json.add("low", scale.low);
    json.add("high", scale.high);
    if (scale.is_curved()) {
      json.add("middle", scale.middle);
      json.add("knee", scale.knee);
    }
    if (scale.least) json.add("least", scale.least);
    if (scale.greatest) json.add("greatest", scale.greatest);
  });
}

void add_encoding(JsonWriter& json, const Encoding& encoding) {
  json.key("channels").list(encoding.channels);
  json.key("scales").list(encoding.scales, [&](const Scale& scale) { write_scale(json, scale); });
  if (const std::optional<StreamEncoding>& stream = encoding.stream) {
    json.key("stream").object([&] {
      json.add("rate", stream->rate > 0 ? std::optional{stream->rate} : std::nullopt);
      json.add("takes_samples", stream->takes_samples);
    });
  }
  json.key("sound");
  if (!encoding.sound) {
    json.null();
    return;
  }
  json.object([&] {
    json.add("bands", encoding.sound->bands);
    json.add("top_frequency", encoding.sound->top_frequency);
    json.add("trim", encoding.sound->trim);
    json.add("version", std::uint64_t{encoding.sound->version});
  });
}

}  // namespace tapline
