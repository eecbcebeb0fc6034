#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "topologies/config/node.hpp"

namespace tapline {

/// Reads a user's files, and remembers what each held, so that a result can say what it came from.
class Inputs {
 public:
  /// The whole file. Throws an InputError at `named_at` if it cannot be read or is larger than `limit` bytes.
  std::string read(const std::string& path, const Location& named_at, std::uint64_t limit);
  /// Checks and hashes a file as `read` does, but keeps none of it.
  void note(const std::string& path, const Location& named_at, std::uint64_t limit);
  Node read_yaml(const std::string& path, const Location& named_at);

  /// From each path that was read to the `content_hash` of its bytes.
  const std::map<std::string, std::string>& hashes() const { return hashes_; }

 private:
  std::map<std::string, std::string> hashes_;
};

/// A file's text without its byte-order mark, and as UTF-8 if the mark says UTF-16.
std::string decoded_text(std::string bytes, const std::string& path);

/// XXH3-128, in hexadecimal.
std::string content_hash(std::string_view bytes);

}  // namespace tapline
