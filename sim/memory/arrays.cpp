#include "sim/memory/arrays.hpp"

#include <algorithm>
#include <bit>

#include "modules/core/limits.hpp"
#include "modules/core/units.hpp"
#include "sim/patterns/byte_stream.hpp"

namespace tapline {
namespace {

void pack_bits(Pixels frame, std::string& row) {
  std::ranges::fill(row, '\0');
  for (std::size_t i = 0; i < frame.size(); ++i) {
    row[i / 8] = static_cast<char>(row[i / 8] | (frame[i] & (0x80U >> (i % 8))));
  }
}

}  // namespace

std::string little_endian_bytes(const Wholes& values, std::size_t width) {
  std::string bytes(values.size() * width, '\0');
  char* next = bytes.data();
  for (const std::uint64_t value : values) {
    for (std::size_t byte = 0; byte < width; ++byte) *next++ = static_cast<char>(value >> (8 * byte));
  }
  return bytes;
}

void ArrayWriter::write_table(const FrameStore& store, const UsedFrames& used) {
  std::vector<Pixels> frames;
  for (const FrameId frame : used.in_order) frames.push_back(store[frame]);
  numbers_[store.pixels()] = used.numbers;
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

void ArrayWriter::write_frames(std::size_t pixels, const Sequence& frames) {
  Wholes values;
  for (const FrameId frame : frames)
    values.push_back(frame == no_frame ? 0 : numbers_.at(pixels).at(index_of(frame)));
  out_.map(3).text("pixels").whole(pixels);
  write_type_and_data('u', values);
}

void ArrayWriter::write(const Wholes& values) {
  out_.map(2);
  write_type_and_data('u', values);
}

void ArrayWriter::write(const Reals& values) {
  Wholes patterns;
  for (const double value : values) patterns.push_back(std::bit_cast<std::uint64_t>(value));
  out_.map(2);
  write_type_and_data('f', patterns);
}

void ArrayWriter::write_type_and_data(char kind, const Wholes& values) {
  const std::uint64_t most = values.empty() ? 0 : std::ranges::max(values);
  const std::size_t width = kind == 'f' ? 8 : std::bit_ceil(ceil_div(std::bit_width(most), 8));
  out_.text("type").text(std::string{'<', kind} + std::to_string(width));
  out_.text("data").bytes(values.size() * width).raw(little_endian_bytes(values, width));
}

void ArrayReader::read_table() {
  in_.record(3);
  const std::size_t pixels = read_size("pixels");
  const std::uint64_t bits = in_.key("bits").whole();
  in_.require((bits == 1 || bits == 8) && !handles_.contains(pixels), "a new table of 1-bit or 8-bit frames");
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

Sequence ArrayReader::read_frames(std::string_view key, Shape shape) {
  in_.key(key).record(3);
  FrameList list = read_frame_list();
  in_.require(list.pixels == shape.pixels(), "frames of the input's size");
  return std::move(list.frames);
}

std::variant<Wholes, Reals, FrameList> ArrayReader::read_array() {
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

std::size_t ArrayReader::read_size(std::string_view key) {
  const std::uint64_t size = in_.key(key).whole();
  in_.require(size >= 1 && size <= limits::frame_pixels, "a size of frame");
  return size;
}

FrameList ArrayReader::read_frame_list() {
  FrameList list{in_.key("pixels").whole(), {}};
  const auto table = handles_.find(list.pixels);
  const std::size_t count = table == handles_.end() ? 0 : table->second.size();
  for (const std::uint64_t number : read_data(in_.key("type").text())) {
    in_.require(number <= count, "numbers of saved frames");
    list.frames.push_back(number == 0 ? no_frame : table->second[number - 1]);
  }
  return list;
}

Wholes ArrayReader::read_data(std::string_view type) {
  in_.require(type == "<u1" || type == "<u2" || type == "<u4" || type == "<u8" || type == "<f8",
              "a type of number");
  const auto width = static_cast<std::size_t>(type.back() - '0');
  const std::string_view data = in_.key("data").bytes();
  in_.require(data.size() % width == 0, "whole numbers of bytes");
  Wholes values(data.size() / width);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = little_endian(data.substr(i * width, width));
  return values;
}

}  // namespace tapline
