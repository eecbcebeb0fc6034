#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "modules/core/limits.hpp"
#include "sim/memory/cbor.hpp"
#include "sim/memory/memory.hpp"
#include "sim/patterns/byte_stream.hpp"

namespace tapline {
namespace {

bool has_gap(const Sequence& frames) { return std::ranges::find(frames, no_frame) != frames.end(); }

class MemoryDecoder {
 public:
  MemoryDecoder(std::string_view bytes, FrameStores& stores, const Location& where)
      : bytes_(bytes), stores_(stores), where_(where), in_(bytes, where) {}

  Memory decode() {
    check_envelope();
    memory_.topology = in_.key("topology").text();
    memory_.entries = in_.key("entries").whole();
    for (std::size_t left = in_.key("frames").list(); left > 0; --left) read_table();
    memory_.cs = read_patterns("cs");
    memory_.us = read_patterns("us");
    for (std::size_t left = in_.key("sequences").list(); left > 0; --left) read_sequence();
    for (std::size_t left = in_.key("modules").list(); left > 0; --left) read_module();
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
    const std::uint64_t version = in_.key("version").whole();
    if (version > memory_version) {
      throw InputError(where_,
                       fmt::format("this memory has format version {}, and needs a newer tapline; this one "
                                   "reads version {}",
                                   version, memory_version));
    }
    const std::size_t covered = bytes_.size() - 4;
    if (crc32_of(bytes_.substr(0, covered)) != little_endian(bytes_.substr(covered))) {
      throw InputError(where_,
                       "the memory is damaged: it has been truncated or altered, as its checksum is wrong");
    }
    in_.require(version == memory_version && keys == 10, "a memory of version 1");
  }

  void open_record(std::size_t keys) { in_.require(in_.map() == keys, "a map with the documented keys"); }

  std::size_t read_size(std::string_view key) {
    const std::uint64_t size = in_.key(key).whole();
    in_.require(size >= 1 && size <= limits::frame_pixels, "a size of frame");
    return size;
  }

  void read_table() {
    open_record(3);
    const std::size_t pixels = read_size("pixels");
    const std::uint64_t bits = in_.key("bits").whole();
    in_.require((bits == 1 || bits == 8) && !handles_.contains(pixels),
                "a new table of 1-bit or 8-bit frames");
    const std::size_t row_bytes = ceil_div(pixels * bits, 8);
    const std::string_view data = in_.key("data").bytes();
    in_.require(!data.empty() && data.size() % row_bytes == 0, "whole frames");
    FrameStore& store = stores_.of_size(pixels);
    Sequence& handles = handles_[pixels];
    std::vector<std::uint8_t> unpacked(pixels);
    for (std::size_t at = 0; at < data.size(); at += row_bytes) {
      const Pixels row{reinterpret_cast<const std::uint8_t*>(&data[at]), row_bytes};
      for (std::size_t i = 0; bits == 1 && i < pixels; ++i)
        unpacked[i] = (row[i / 8] & (0x80U >> (i % 8))) == 0 ? 0 : 255;
      handles.push_back(store.intern(bits == 1 ? unpacked : row));
    }
  }

  /// Reals come as their bit patterns.
  Wholes read_data(std::string_view type) {
    in_.require(type == "<u1" || type == "<u2" || type == "<u4" || type == "<u8" || type == "<f8",
                "a type of number");
    const auto width = static_cast<std::size_t>(type.back() - '0');
    const std::string_view data = in_.key("data").bytes();
    in_.require(data.size() % width == 0, "whole numbers of bytes");
    Wholes values(data.size() / width);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = little_endian(data.substr(i * width, width));
    return values;
  }

  FrameList read_frame_list() {
    FrameList list{in_.key("pixels").whole(), {}};
    const auto table = handles_.find(list.pixels);
    const std::size_t count = table == handles_.end() ? 0 : table->second.size();
    for (const std::uint64_t number : read_data(in_.key("type").text())) {
      in_.require(number <= count, "numbers of saved frames");
      list.frames.push_back(number == 0 ? no_frame : table->second[number - 1]);
    }
    return list;
  }

  Sequence read_frames(std::string_view key, Shape shape) {
    in_.key(key);
    open_record(3);
    FrameList list = read_frame_list();
    in_.require(list.pixels == shape.pixels(), "frames of the input's size");
    return std::move(list.frames);
  }

  SavedPatterns read_patterns(std::string_view key) {
    in_.key(key);
    open_record(4);
    SavedPatterns patterns;
    patterns.shape = {read_size("width"), read_size("height")};
    for (std::size_t left = in_.key("names").list(); left > 0; --left)
      patterns.names.emplace_back(in_.text());
    patterns.frames = read_frames("frames", patterns.shape);
    in_.require(patterns.frames.size() == patterns.names.size() && !has_gap(patterns.frames),
                "a frame for each name");
    return patterns;
  }

  void read_sequence() {
    open_record(4);
    const auto* ending = std::ranges::find(ending_names, in_.key("ending").text());
    in_.require(ending != ending_names.end(), "a sequence's ending");
    StoredSequence& sequence = memory_.sequences.emplace_back();
    sequence.ending = static_cast<Ending>(ending - ending_names.begin());
    sequence.cs = read_frames("cs", memory_.cs.shape);
    sequence.us = read_frames("us", memory_.us.shape);
    const Sequence label = read_frames("label", memory_.us.shape);
    in_.require(label.size() == 1, "one label");
    sequence.label = label.front();
    const bool us_is_cs = sequence.us.empty() && (sequence.label != no_frame ||
                                                  memory_.cs.shape.pixels() == memory_.us.shape.pixels());
    in_.require(!sequence.cs.empty() && (us_is_cs || sequence.us.size() == sequence.cs.size()),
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

  std::variant<Wholes, Reals, FrameList> read_array() {
    const std::size_t keys = in_.map();
    if (keys == 3) return read_frame_list();
    in_.require(keys == 2, "an array");
    const std::string_view type = in_.key("type").text();
    Wholes values = read_data(type);
    if (type != "<f8") return values;
    Reals reals;
    for (const std::uint64_t pattern : values) reals.push_back(std::bit_cast<double>(pattern));
    return reals;
  }

  void read_module() {
    open_record(5);
    ModuleDesign& module = memory_.modules.emplace_back();
    module.name = in_.key("name").text();
    module.kind = in_.key("kind").text();
    module.inputs = read_texts("inputs");
    module.parameters = read_texts("parameters");
    State& state = memory_.states.emplace_back();
    for (std::size_t left = in_.key("arrays").map(); left > 0; --left) {
      const std::string name{in_.text()};
      state.arrays[name] = read_array();
    }
  }

  std::string_view bytes_;
  FrameStores& stores_;
  Location where_;
  CborReader in_;
  Memory memory_;
  std::map<std::size_t, Sequence> handles_;  ///< By size, and by number in the file.
};

}  // namespace

Memory decode_memory(std::string_view bytes, FrameStores& stores, const Location& where) {
  return MemoryDecoder(bytes, stores, where).decode();
}

}  // namespace tapline
