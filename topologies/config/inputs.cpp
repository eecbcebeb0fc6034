#include "topologies/config/inputs.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#define XXH_STATIC_LINKING_ONLY  // For a hash state on the stack.
#include <xxhash.h>

#include <cerrno>
#include <cstdio>
#include <iterator>
#include <memory>
#include <system_error>

#include "modules/core/heartbeat.hpp"
#include "modules/core/limits.hpp"
#include "modules/core/out_of_memory.hpp"
#include "topologies/config/unicode.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {
namespace {

[[noreturn]] void refuse_unreadable(const std::string& path, const Location& named_at) {
  const std::string cause = std::generic_category().message(errno);
  throw InputError(named_at, fmt::format("cannot read '{}': {}", path, cause));
}

void check_file_size(const std::string& path, const Location& named_at, std::uint64_t size,
                     std::uint64_t limit) {
  if (size > limit)
    throw InputError(named_at, fmt::format("'{}' is larger than the limit of {} bytes", path, limit));
}

struct InputFile {
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file;
  std::uint64_t size = 0;
};

InputFile open_input(const std::string& path, const Location& named_at, std::uint64_t limit) {
  heartbeat();
  InputFile input{{std::fopen(path.c_str(), "rbe"), std::fclose}};
  struct stat status{};
  if (!input.file || fstat(fileno(input.file.get()), &status) != 0) refuse_unreadable(path, named_at);
  input.size = status.st_size;
  check_file_size(path, named_at, input.size, limit);
  return input;
}

std::string hexadecimal(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

}  // namespace

std::string decoded_text(std::string bytes, const std::string& path) {
  if (bytes.starts_with("\xef\xbb\xbf")) return std::move(bytes.erase(0, 3));
  const bool big_endian = bytes.starts_with("\xfe\xff");
  if (!big_endian && !bytes.starts_with("\xff\xfe")) return bytes;
  const auto byte = [&](std::size_t at) {
    return static_cast<unsigned char>(bytes[at ^ (big_endian ? 1 : 0)]);
  };
  std::u32string codes;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    const auto unit = static_cast<char32_t>(byte(at) | byte(at + 1) << 8U);
    const bool ends_pair = unit >> 10U == 0x37 && !codes.empty() && codes.back() >> 10U == 0x36;
    if (ends_pair) {
      codes.back() = 0x10000 + ((codes.back() & 0x3ffU) << 10U | (unit & 0x3ffU));
    } else {
      codes += unit;
    }
  }
  if (std::optional<std::string> text = utf8_of(codes)) return std::move(*text);
  throw InputError(Location::in(path), "the file is marked as UTF-16, but is not; save it as UTF-8");
}

void Inputs::supply(const std::string& name, SuppliedArrays arrays) {
  XXH3_state_t state;
  XXH3_128bits_reset(&state);
  for (const auto& [header, numbers] : arrays.arrays) {
    XXH3_128bits_update(&state, header.data(), header.size());
    XXH3_128bits_update(&state, numbers.data(), numbers.size());
  }
  hashes_[name] = hexadecimal(XXH3_128bits_digest(&state));
  supplied_arrays_[name] = std::move(arrays);
}

const SuppliedArrays* Inputs::supplied_arrays(const std::string& name) const {
  const auto found = supplied_arrays_.find(name);
  return found == supplied_arrays_.end() ? nullptr : &found->second;
}

std::string Inputs::read(const std::string& path, const Location& named_at, std::uint64_t limit) {
  const auto [file, size] = open_input(path, named_at, limit);

  // The spare byte finds the end of a plain file in one read. A pipe has no size, so its buffer grows.
  std::string bytes(size + 1, '\0');
  std::size_t filled = 0;
  while ((filled += std::fread(&bytes[filled], 1, bytes.size() - filled, file.get())) == bytes.size()) {
    check_file_size(path, named_at, filled, limit);
    bytes.resize(2 * filled);
  }
  if (std::ferror(file.get()) != 0) refuse_unreadable(path, named_at);
  check_file_size(path, named_at, filled, limit);
  bytes.resize(filled);
  hashes_[path] = content_hash(bytes);
  return bytes;
}

void Inputs::note(const std::string& path, const Location& named_at, std::uint64_t limit) {
  const auto file = open_input(path, named_at, limit).file;
  XXH3_state_t state;
  XXH3_128bits_reset(&state);
  std::string piece(1U << 18U, '\0');
  while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), file.get()))
    XXH3_128bits_update(&state, piece.data(), size);
  if (std::ferror(file.get()) != 0) refuse_unreadable(path, named_at);
  hashes_[path] = hexadecimal(XXH3_128bits_digest(&state));
}

Node Inputs::read_yaml(const std::string& path, const Location& named_at) {
  if (const auto found = supplied_yaml_.find(path); found != supplied_yaml_.end()) return found->second;
  // The parser checks each value for UTF-8, so a comment may be in any encoding.
  return while_doing("reading " + path, [&] {
    const std::string text = decoded_text(read(path, named_at, limits::yaml_bytes), path);
    if (!text.starts_with(source_name_line)) return parse_yaml(text, path);
    return parse_yaml(text, text.substr(0, text.find('\n')).substr(source_name_line.size()));
  });
}

std::string content_hash(std::string_view bytes) {
  return hexadecimal(XXH3_128bits(bytes.data(), bytes.size()));
}

}  // namespace tapline
