#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "topologies/config/node.hpp"

namespace tapline {

/// Arrays in a caller's memory that stand for an NPY file or, if they are a list, for a folder of them.
struct SuppliedArrays {
  struct Array {
    std::string npy_header;
    std::string_view numbers;  ///< Not copied, so they must last until the config has been loaded.
  };

  std::vector<Array> arrays;
  bool is_list = false;
};

/// A YAML file whose first line starts with this was written from a caller's own data. The rest of that line
/// replaces the file's path in messages, and as the place from which its relative paths start.
constexpr std::string_view source_name_line = "# tapline-source: ";

/// Reads a user's files, and records a hash of each, so that a result can say what it came from.
class Inputs {
 public:
  // These make a name stand for what the caller holds in memory, wherever a path is expected.
  void supply(const std::string& name, Node yaml) { supplied_yaml_[name] = std::move(yaml); }
  void supply(const std::string& name, SuppliedArrays arrays);
  /// Null if the name is a real path.
  const SuppliedArrays* supplied_arrays(const std::string& name) const;

  /// The whole file. Throws an InputError at `named_at` if it cannot be read or is larger than `limit` bytes.
  std::string read(const std::string& path, const Location& named_at, std::uint64_t limit);
  /// Checks and hashes a file as `read` does, but keeps none of it.
  void note(const std::string& path, const Location& named_at, std::uint64_t limit);
  Node read_yaml(const std::string& path, const Location& named_at);

  /// From each path that was read to the `content_hash` of its bytes.
  const std::map<std::string, std::string>& hashes() const { return hashes_; }

 private:
  std::map<std::string, std::string> hashes_;
  std::map<std::string, Node> supplied_yaml_;
  std::map<std::string, SuppliedArrays> supplied_arrays_;
};

/// A file's text without its byte-order mark, and as UTF-8 if the mark says UTF-16.
std::string decoded_text(std::string bytes, const std::string& path);

/// XXH3-128, in hexadecimal.
std::string content_hash(std::string_view bytes);

}  // namespace tapline
