#include <algorithm>
#include <bit>

#include "sim/memory/cbor.hpp"
#include "sim/memory/memory.hpp"

namespace tapline {
namespace {

class MemoryEncoder {
 public:
  MemoryEncoder(const Memory& memory, const FrameStores& stores, const ByteSink& sink)
      : memory_(memory), stores_(stores), out_(sink) {}

  void encode() {
    out_.map(10).text("format").text(memory_format).text("version").whole(memory_version);
    out_.text("topology").text(memory_.topology).text("entries").whole(memory_.entries);
    const auto in_use = frames_in_use(memory_, stores_);
    out_.text("frames").list(in_use.size());
    for (const auto& [pixels, used] : in_use) write_table(stores_.all().at(pixels), used);
    write_patterns("cs", memory_.cs);
    write_patterns("us", memory_.us);
    out_.text("sequences").list(memory_.sequences.size());
    for (const StoredSequence& sequence : memory_.sequences) write_sequence(sequence);
    out_.text("modules").list(memory_.modules.size());
    for (std::size_t i = 0; i < memory_.modules.size(); ++i)
      write_module(memory_.modules[i], memory_.states.at(i));
    out_.text("crc32").bytes(4);
    write_little_endian({out_.checksum()}, 4);
  }

 private:
  void write_table(const FrameStore& store, const std::vector<bool>& used) {
    std::vector<Pixels> frames;
    std::vector<std::uint32_t>& numbers = numbers_[store.pixels()];
    for (std::uint32_t id = 0; id < used.size(); ++id) {
      if (used[id]) frames.push_back(store[FrameId{id}]);
      numbers.push_back(static_cast<std::uint32_t>(frames.size()));
    }
    const bool binary = std::ranges::all_of(frames, [](Pixels frame) {
      return std::ranges::all_of(frame, [](std::uint8_t pixel) { return pixel == 0 || pixel == 255; });
    });
    std::string row(binary ? ceil_div(store.pixels(), 8) : store.pixels(), '\0');
    out_.map(3).text("pixels").whole(store.pixels()).text("bits").whole(binary ? 1 : 8);
    out_.text("data").bytes(frames.size() * row.size());
    for (const Pixels frame : frames) {
      if (binary) pack_bits(frame, row);
      out_.raw(binary ? std::string_view{row}
                      : std::string_view{reinterpret_cast<const char*>(frame.data()), frame.size()});
    }
  }

  static void pack_bits(Pixels frame, std::string& row) {
    std::ranges::fill(row, '\0');
    for (std::size_t i = 0; i < frame.size(); ++i) {
      row[i / 8] = static_cast<char>(row[i / 8] | (frame[i] & (0x80U >> (i % 8))));
    }
  }

  void write_little_endian(const Wholes& values, std::size_t width) {
    std::string bytes(values.size() * width, '\0');
    char* next = bytes.data();
    for (const std::uint64_t value : values) {
      for (std::size_t byte = 0; byte < width; ++byte) *next++ = static_cast<char>(value >> (8 * byte));
    }
    out_.raw(bytes);
  }

  void write_type_and_data(char kind, const Wholes& values) {
    const std::uint64_t most = values.empty() ? 0 : std::ranges::max(values);
    const std::size_t width = kind == 'f' ? 8 : std::bit_ceil(ceil_div(std::bit_width(most), 8));
    out_.text("type")
        .text(std::string{'<', kind} + std::to_string(width))
        .text("data")
        .bytes(values.size() * width);
    write_little_endian(values, width);
  }

  void write_array(const Wholes& values) {
    out_.map(2);
    write_type_and_data('u', values);
  }

  void write_array(const Reals& values) {
    Wholes patterns;
    for (const double value : values) patterns.push_back(std::bit_cast<std::uint64_t>(value));
    out_.map(2);
    write_type_and_data('f', patterns);
  }

  void write_array(const FrameList& list) { write_frames(list.pixels, list.frames); }

  void write_frames(std::size_t pixels, const Sequence& frames) {
    Wholes values;
    for (const FrameId frame : frames)
      values.push_back(frame == no_frame ? 0 : numbers_.at(pixels).at(index_of(frame)));
    out_.map(3).text("pixels").whole(pixels);
    write_type_and_data('u', values);
  }

  void write_patterns(std::string_view key, const SavedPatterns& patterns) {
    out_.text(key)
        .map(4)
        .text("width")
        .whole(patterns.shape.width)
        .text("height")
        .whole(patterns.shape.height);
    out_.text("names").list(patterns.names.size());
    for (const std::string& name : patterns.names) out_.text(name);
    out_.text("frames");
    write_frames(patterns.shape.pixels(), patterns.frames);
  }

  void write_sequence(const StoredSequence& sequence) {
    out_.map(4).text("ending").text(ending_names.at(static_cast<std::size_t>(sequence.ending))).text("cs");
    write_frames(memory_.cs.shape.pixels(), sequence.cs);
    out_.text("us");
    write_frames(memory_.us.shape.pixels(), sequence.us);
    out_.text("label");
    write_frames(memory_.us.shape.pixels(), {sequence.label});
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
      std::visit([&](const auto& values) { write_array(values); }, array);
    }
  }

  const Memory& memory_;
  const FrameStores& stores_;
  CborWriter out_;
  std::map<std::size_t, std::vector<std::uint32_t>> numbers_;  ///< In the file, by size and handle.
};

}  // namespace

std::map<std::size_t, std::vector<bool>> frames_in_use(const Memory& memory, const FrameStores& stores) {
  std::map<std::size_t, std::vector<bool>> in_use;
  const auto mark = [&](std::size_t pixels, const Sequence& frames) {
    for (const FrameId frame : frames) {
      if (frame == no_frame) continue;
      in_use.try_emplace(pixels, stores.all().at(pixels).size()).first->second.at(index_of(frame)) = true;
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

}  // namespace tapline
