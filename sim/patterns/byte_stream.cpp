#include "sim/patterns/byte_stream.hpp"

#include <fmt/format.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <fstream>
#include <utility>

namespace tapline {
namespace {

/// ISA-L needs a whole gzip header in one piece.
constexpr std::size_t longest_gzip_header = 1U << 17U;

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

void start_member(inflate_state& state) {
  isal_inflate_init(&state);
  state.crc_flag = ISAL_GZIP;
}

}  // namespace

ByteStream::ByteStream(std::string_view bytes) : memory_(bytes), size_(bytes.size()) {}
ByteStream::ByteStream(const ByteStream& other) = default;
ByteStream& ByteStream::operator=(const ByteStream& other) = default;
ByteStream::~ByteStream() = default;

ByteStream ByteStream::of_bytes(std::string_view bytes, Location where) {
  ByteStream stream(bytes);
  stream.where_ = std::move(where);
  stream.inflate_if_gzip();
  return stream;
}

ByteStream ByteStream::of_file(const std::string& path) {
  ByteStream stream("");
  stream.where_ = Location::in(path);
  stream.file_ = std::make_shared<std::ifstream>(path, std::ios::binary | std::ios::ate);
  stream.size_ = stream.file_->tellg();
  stream.inflate_if_gzip();
  return stream;
}

void ByteStream::inflate_if_gzip() {
  if (is_gzip(peek(longest_gzip_header))) start_member(inflater_.emplace_back());
}

std::string_view ByteStream::peek(std::size_t count) {
  constexpr std::size_t least_read = 2 * longest_gzip_header;
  if (!file_) return memory_.substr(position_);
  const std::uint64_t left = size_ - position_;
  if (position_ + std::min(count, left) > window_start_ + window_.size()) {
    window_start_ = position_;
    window_.resize(std::min(std::max(count, least_read), left));
    file_->seekg(static_cast<std::streamoff>(position_));
    if (!file_->read(window_.data(), std::ssize(window_)))
      throw InputError(where_, "cannot read the whole file");
  }
  return std::string_view{window_}.substr(position_ - window_start_);
}

std::string_view ByteStream::take(std::size_t count) {
  if (inflater_.empty()) {
    const std::string_view taken = peek(count).substr(0, count);
    position_ += taken.size();
    return taken;
  }
  // The buffer grows with the data that is really there, whatever was asked for.
  constexpr std::size_t most_growth = 1U << 20U;
  std::size_t filled = 0;
  while (filled < count) {
    const std::size_t room = std::min(count - filled, most_growth);
    if (buffer_.size() < filled + room) buffer_.resize(filled + room);
    const std::size_t added = inflate_into(&buffer_[filled], room);
    filled += added;
    if (added < room) break;
  }
  return {buffer_.data(), filled};
}

std::size_t ByteStream::inflate_into(char* target, std::size_t room) {
  inflate_state& state = inflater_.front();
  std::size_t filled = 0;
  while (filled < room) {
    if (state.block_state == ISAL_BLOCK_FINISH) {
      if (!is_gzip(peek(longest_gzip_header))) break;
      start_member(state);
    }
    const std::string_view offered = peek(1).substr(0, 1U << 30U);
    state.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(offered.data()));
    state.avail_in = static_cast<std::uint32_t>(offered.size());
    state.next_out = reinterpret_cast<std::uint8_t*>(target + filled);
    state.avail_out = static_cast<std::uint32_t>(room - filled);
    if (isal_inflate(&state) != ISAL_DECOMP_OK) throw InputError(where_, "the gzip data is damaged");
    position_ += offered.size() - state.avail_in;
    filled = room - state.avail_out;
    if (filled < room && position_ == size_ && state.block_state != ISAL_BLOCK_FINISH) {
      throw InputError(where_, "the gzip data is cut short");
    }
  }
  return filled;
}

std::string inflated(std::string bytes, std::uint64_t limit, const Location& where) {
  if (!is_gzip(bytes)) return bytes;
  ByteStream stream = ByteStream::of_bytes(bytes, where);
  // The size is measured first without storing anything, so a small file cannot fill the memory before it is
  // refused.
  std::uint64_t size = 0;
  ByteStream ahead = stream;
  for (auto piece = ahead.take(1U << 18U); !piece.empty(); piece = ahead.take(1U << 18U)) {
    size += piece.size();
    if (size > limit)
      throw InputError(where,
                       fmt::format("once decompressed, this is larger than the limit of {} bytes", limit));
  }
  std::string contents;
  contents.reserve(size);
  while (contents.size() < size) contents += stream.take(1U << 18U);
  return contents;
}

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    value |= std::uint64_t{static_cast<std::uint8_t>(bytes[i])} << (8 * i);
  return value;
}

}  // namespace tapline
