#include "sim/memory/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "modules/core/limits.hpp"
#include "modules/sound/hops.hpp"
#include "sim/patterns/headings.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

constexpr std::string_view memory_format = "tapline memory";
/// Only a memory of streams needs it. The others are written as the version before.
constexpr std::uint64_t memory_version = 4;
/// Indexed by `Ending`.
constexpr std::array<std::string_view, 3> ending_names{"marker", "open", "cyclic"};

class MemoryEncoder {
 public:
  MemoryEncoder(const Memory& memory, const FrameStores& stores, const ByteSink& sink)
      : memory_(memory), stores_(stores), out_(sink) {}

  void encode() {
    const std::optional<StreamEncoding>& stream = memory_.cs.encoding.stream;
    out_.map(stream ? 12 : 11).text("format").text(memory_format);
    out_.text("version").whole(stream ? memory_version : memory_version - 1);
    out_.text("topology").text(memory_.topology).text("entries").whole(memory_.entries);
    const auto in_use = frames_in_use(memory_, stores_);
    out_.text("frames").list(in_use.size());
    for (const auto& [pixels, used] : in_use) arrays_.write_table(stores_.all().at(pixels), used);
    write_patterns("cs", memory_.cs);
    write_patterns("us", memory_.us);
    out_.text("sequences").list(memory_.sequences.size());
    for (const StoredSequence& sequence : memory_.sequences) write_sequence(sequence);
    out_.text("noise").list(memory_.noisy_lessons.size());
    for (const NoisyLesson& lesson : memory_.noisy_lessons) write_lesson(lesson);
    out_.text("modules").list(memory_.modules.size());
    for (std::size_t i = 0; i < memory_.modules.size(); ++i)
      write_module(memory_.modules[i], memory_.states.at(i));
    if (stream) write_streams(*stream);
    out_.text("crc32").bytes(4);
    out_.raw(little_endian_bytes({out_.checksum()}, 4));
  }

 private:
  void write_patterns(std::string_view key, const SavedPatterns& patterns) {
    out_.text(key).map(8);
    out_.text("width").whole(patterns.shape.width).text("height").whole(patterns.shape.height);
    out_.text("names").list(patterns.names.size());
    for (const std::string& name : patterns.names) out_.text(name);
    out_.text("frames");
    arrays_.write_frames(patterns.shape.pixels(), patterns.frames);
    write_encoding(patterns.encoding);
  }

  void write_encoding(const Encoding& encoding) {
    Reals scales;
    for (const Scale& scale : encoding.scales)
      scales.insert(scales.end(),
                    {scale.low, scale.high, scale.middle, scale.knee, scale.lowest(), scale.highest()});
    out_.text("scale");
    arrays_.write(scales);
    out_.text("channels").list(encoding.channels.size());
    for (const std::string& channel : encoding.channels) out_.text(channel);
    out_.text("sound").map(encoding.sound ? 4 : 0);
    if (const std::optional<MelOptions>& sound = encoding.sound) {
      out_.text("bands").whole(sound->bands).text("top_frequency");
      arrays_.write(Reals{sound->top_frequency});
      out_.text("trim").whole(sound->trim ? 1 : 0).text("version").whole(sound->version);
    }
    out_.text("legacy").whole(encoding.legacy);
  }

  void write_streams(const StreamEncoding& stream) {
    out_.text("streams").map(4).text("rate");
    arrays_.write(Reals{stream.rate});
    out_.text("takes_samples").whole(stream.takes_samples ? 1 : 0);
    out_.text("labels").list(memory_.streams.labels.size());
    for (const std::string& label : memory_.streams.labels) out_.text(label);
    out_.text("parts").list(memory_.streams.parts.size());
    for (const auto& [source, frames] : memory_.streams.parts) {
      out_.map(3).text("source").text(as_utf8(source));
      out_.text("first").whole(frames.first).text("last").whole(frames.last);
    }
  }

  void write_lesson(const NoisyLesson& lesson) {
    const Noise& noise = lesson.noise;
    out_.map(6).text("sequence").whole(lesson.sequence).text("levels");
    arrays_.write(Reals{noise.invert, noise.gaussian, noise.gain, noise.occlusion});
    out_.text("move")
        .whole(noise.move)
        .text("shift")
        .whole(noise.shift)
        .text("presentations")
        .whole(lesson.presentations);
    out_.text("key").whole(lesson.key);
  }

  void write_sequence(const StoredSequence& sequence) {
    out_.map(7).text("ending").text(ending_names.at(static_cast<std::size_t>(sequence.ending))).text("cs");
    arrays_.write_frames(memory_.cs.shape.pixels(), sequence.cs);
    out_.text("us");
    arrays_.write_frames(memory_.us.shape.pixels(), sequence.us);
    out_.text("label");
    arrays_.write_frames(memory_.us.shape.pixels(), {sequence.label});
    const Origin& origin = sequence.origin;
    out_.text("file").text(as_utf8(origin.file)).text("first").whole(origin.first);
    out_.text("presentations").whole(origin.presentations);
  }

  void write_texts(std::string_view key, const std::map<std::string, std::string>& texts) {
    out_.text(key).map(texts.size());
    for (const auto& [name, text] : texts) out_.text(name).text(text);
  }

  void write_module(const ModuleDesign& module, const State& state) {
    out_.map(5).text("name").text(module.name).text("kind").text(module.kind);
    write_texts("inputs", module.inputs);
    write_texts("parameters", module.parameters);
    out_.text("arrays").map(state.arrays.size());
    for (const auto& [name, array] : state.arrays) {
      out_.text(name);
      std::visit([&](const auto& values) { arrays_.write(values); }, array);
    }
  }

  const Memory& memory_;
  const FrameStores& stores_;
  CborWriter out_;
  ArrayWriter arrays_{out_};
};

bool has_gap(const Sequence& frames) { return std::ranges::find(frames, no_frame) != frames.end(); }

class MemoryDecoder {
 public:
  MemoryDecoder(std::string_view bytes, FrameStores& stores, const Location& where)
      : bytes_(bytes), where_(where), in_(bytes, where), arrays_(in_, stores) {}

  Memory decode() {
    check_envelope();
    memory_.topology = in_.key("topology").text();
    memory_.entries = in_.key("entries").whole();
    for (std::size_t left = in_.key("frames").list(); left > 0; --left) arrays_.read_table();
    memory_.cs = read_patterns("cs");
    memory_.us = read_patterns("us");
    for (std::size_t left = in_.key("sequences").list(); left > 0; --left) read_sequence();
    for (std::size_t left = version_ > 1 ? in_.key("noise").list() : 0; left > 0; --left) read_lesson();
    for (std::size_t left = in_.key("modules").list(); left > 0; --left) read_module();
    if (version_ > 3) read_streams();
    in_.require(in_.key("crc32").bytes().size() == 4 && in_.at_end(), "the end of the file");
    return std::move(memory_);
  }

 private:
  /// The version comes before the checksum, which a later version may compute in another way.
  void check_envelope() {
    if (bytes_.substr(0, 32).find(memory_format) == std::string_view::npos) {
      throw InputError(where_, "this is no tapline memory, or its start is damaged");
    }
    const std::size_t keys = in_.map();
    in_.require(in_.key("format").text() == memory_format, "the name of the format");
    version_ = in_.key("version").whole();
    if (version_ > memory_version) {
      throw InputError(where_,
                       fmt::format("this memory has format version {}, and needs a newer tapline; this one "
                                   "reads up to version {}",
                                   version_, memory_version));
    }
    const std::size_t covered = bytes_.size() - 4;
    if (little_endian_bytes({crc32_of(bytes_.substr(0, covered))}, 4) != bytes_.substr(covered)) {
      throw InputError(where_,
                       "the memory is damaged: it has been truncated or altered, as its checksum is wrong");
    }
    in_.require(version_ > 0 && keys == 10U + (version_ > 1 ? 1 : 0) + (version_ > 3 ? 1 : 0),
                "the keys of its version");
  }

  SavedPatterns read_patterns(std::string_view key) {
    in_.key(key).record(version_ > 2 ? 8 : version_ + 3);
    SavedPatterns patterns;
    patterns.shape = {arrays_.read_size("width"), arrays_.read_size("height")};
    for (std::size_t left = in_.key("names").list(); left > 0; --left)
      patterns.names.emplace_back(in_.text());
    patterns.frames = arrays_.read_frames("frames", patterns.shape);
    in_.require(patterns.frames.size() == patterns.names.size() && !has_gap(patterns.frames),
                "a frame for each name");
    patterns.encoding = read_encoding(patterns.shape.pixels());
    return patterns;
  }

  Encoding read_encoding(std::size_t pixels) {
    Encoding encoding{.pixels = pixels, .legacy = static_cast<std::uint8_t>(version_)};
    if (version_ > 1) encoding.scales = read_scales(pixels);
    if (version_ < 3) return encoding;
    for (std::size_t left = in_.key("channels").list(); left > 0; --left)
      encoding.channels.emplace_back(in_.text());
    in_.require(encoding.channels.empty() || channel_names(encoding.channels).size() == pixels,
                "a name for each channel");
    if (in_.key("sound").map() > 0) {
      MelOptions& sound = encoding.sound.emplace();
      sound.bands = read_whole("bands", 1, 256);
      const Reals top = read_reals("top_frequency");
      in_.require(top.size() == 1 && top[0] >= 100 && top[0] <= 500'000, "a frequency");
      sound.top_frequency = top[0];
      sound.trim = read_whole("trim", 0, 1) == 1;
      sound.version = static_cast<std::uint8_t>(read_whole("version", 1, MelOptions{}.version));
    }
    encoding.legacy = static_cast<std::uint8_t>(read_whole("legacy", 0, 2));
    return encoding;
  }

  Scales read_scales(std::size_t pixels) {
    const std::size_t each = version_ > 2 ? 6 : 4;
    const Reals numbers = read_reals("scale");
    in_.require(numbers.empty() || numbers.size() == each || numbers.size() == each * pixels, "a scale");
    Scales scales;
    for (std::size_t at = 0; at < numbers.size(); at += each) {
      Scale& scale =
          scales.emplace_back(Scale{numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]});
      if (each == 6 && numbers[at + 4] != scale.low) scale.least = numbers[at + 4];
      if (each == 6 && numbers[at + 5] != scale.high) scale.greatest = numbers[at + 5];
      in_.require(scale.is_usable(), "a scale");
    }
    return scales;
  }

  std::uint64_t read_whole(std::string_view key, std::uint64_t least, std::uint64_t most) {
    const std::uint64_t value = in_.key(key).whole();
    in_.require(value >= least && value <= most, fmt::format("a valid '{}'", key));
    return value;
  }

  Reals read_reals(std::string_view key) {
    in_.key(key);
    const auto array = arrays_.read_array();
    in_.require(std::holds_alternative<Reals>(array), "an array of reals");
    return std::get<Reals>(array);
  }

  void read_streams() {
    in_.key("streams").record(4);
    const Reals rate = read_reals("rate");
    in_.require(rate.size() == 1 && rate[0] >= 0 && rate[0] <= 1e18, "a rate");
    const bool takes_samples = read_whole("takes_samples", 0, 1) == 1;
    memory_.cs.encoding.stream = StreamEncoding{rate[0], takes_samples};
    if (takes_samples) {
      in_.require(memory_.cs.shape.pixels() == sound::hop_samples && memory_.cs.frames.empty(),
                  "hops of sound");
      memory_.cs.shape = sound::hop_shape;
    }
    in_.require(memory_.sequences.empty(), "streams alone");
    for (std::size_t left = in_.key("labels").list(); left > 0; --left)
      memory_.streams.labels.emplace_back(in_.text());
    for (std::size_t left = in_.key("parts").list(); left > 0; --left) {
      LearnedStreams::Part& part = memory_.streams.parts.emplace_back();
      part.source = in_.record(3).key("source").text();
      part.frames.first = in_.key("first").whole();
      part.frames.last = read_whole("last", part.frames.first, limits::script_steps);
    }
  }

  void read_lesson() {
    NoisyLesson& lesson = memory_.noisy_lessons.emplace_back();
    lesson.sequence = in_.record(6).key("sequence").whole();
    const Reals levels = read_reals("levels");
    const auto is_level = [](double level) { return level >= 0 && level <= 1000; };
    in_.require(lesson.sequence < memory_.sequences.size() && levels.size() == 4 &&
                    std::ranges::all_of(levels, is_level) && std::max(levels[0], levels[3]) <= 1,
                "the noise of a sequence");
    lesson.noise = {levels[0], in_.key("move").whole(), levels[1], levels[2],
                    levels[3], in_.key("shift").whole()};
    in_.require(lesson.noise.shift < memory_.cs.shape.pixels(), "a shift within the frame");
    lesson.presentations = in_.key("presentations").whole();
    lesson.key = in_.key("key").whole();
  }

  void read_sequence() {
    in_.record(version_ > 2 ? 7 : 4);
    const auto* ending = std::ranges::find(ending_names, in_.key("ending").text());
    in_.require(ending != ending_names.end(), "a sequence's ending");
    StoredSequence& sequence = memory_.sequences.emplace_back();
    sequence.ending = static_cast<Ending>(ending - ending_names.begin());
    sequence.cs = arrays_.read_frames("cs", memory_.cs.shape);
    sequence.us = arrays_.read_frames("us", memory_.us.shape);
    const Sequence label = arrays_.read_frames("label", memory_.us.shape);
    in_.require(label.size() == 1, "one label");
    sequence.label = label.front();
    if (version_ > 2) {
      sequence.origin.file = in_.key("file").text();
      sequence.origin.first = read_whole("first", 0, limits::sequence_frames);
      sequence.origin.presentations = read_whole("presentations", 0, limits::script_steps);
    }
    const bool needs_no_us = sequence.us.empty() &&
                             (sequence.has_label() || memory_.cs.shape.pixels() == memory_.us.shape.pixels());
    in_.require(!sequence.cs.empty() && (needs_no_us || sequence.us.size() == sequence.cs.size()),
                "a US for each CS");
    in_.require(!has_gap(sequence.cs) && !has_gap(sequence.us), "a sequence without gaps");
  }

  std::map<std::string, std::string> read_texts(std::string_view key) {
    std::map<std::string, std::string> texts;
    for (std::size_t left = in_.key(key).map(); left > 0; --left) {
      std::string& text = texts[std::string{in_.text()}];
      text = in_.text();
    }
    return texts;
  }

  void read_module() {
    in_.record(5);
    ModuleDesign& module = memory_.modules.emplace_back();
    module.name = in_.key("name").text();
    module.kind = in_.key("kind").text();
    module.inputs = read_texts("inputs");
    module.parameters = read_texts("parameters");
    State& state = memory_.states.emplace_back();
    for (std::size_t left = in_.key("arrays").map(); left > 0; --left) {
      const std::string name{in_.text()};
      state.arrays[name] = arrays_.read_array();
    }
  }

  std::string_view bytes_;
  Location where_;
  CborReader in_;
  ArrayReader arrays_;
  std::uint64_t version_ = 0;
  Memory memory_;
};

}  // namespace

FramesInUse frames_in_use(const Memory& memory, const FrameStores& stores) {
  FramesInUse in_use;
  const auto mark = [&](std::size_t pixels, const Sequence& frames) {
    for (const FrameId frame : frames) {
      if (frame == no_frame) continue;
      UsedFrames& used = in_use[pixels];
      if (used.numbers.empty()) used.numbers.resize(stores.all().at(pixels).size());
      if (used.contains(frame)) continue;
      used.in_order.push_back(frame);
      used.numbers.at(index_of(frame)) = static_cast<std::uint32_t>(used.in_order.size());
    }
  };
  mark(memory.cs.shape.pixels(), memory.cs.frames);
  mark(memory.us.shape.pixels(), memory.us.frames);
  for (const StoredSequence& sequence : memory.sequences) {
    mark(memory.cs.shape.pixels(), sequence.cs);
    mark(memory.us.shape.pixels(), sequence.us);
    mark(memory.us.shape.pixels(), {sequence.label});
  }
  for (const State& state : memory.states) {
    for (const auto& [name, array] : state.arrays) {
      if (const auto* list = std::get_if<FrameList>(&array)) mark(list->pixels, list->frames);
    }
  }
  return in_use;
}

void encode_memory(const Memory& memory, const FrameStores& stores, const ByteSink& sink) {
  MemoryEncoder(memory, stores, sink).encode();
}

Memory decode_memory(std::string_view bytes, FrameStores& stores, const Location& where) {
  return MemoryDecoder(bytes, stores, where).decode();
}

}  // namespace tapline
