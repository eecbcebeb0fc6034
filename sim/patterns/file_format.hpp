#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/patterns/data_file.hpp"

namespace tapline {

struct Recordings;

/// A file to be read, and how.
struct FileRequest {
  const std::string& path;
  const Node& options;
  Inputs& inputs;
  const Precedent& precedent;

  Location where() const { return Location::in(path); }
  const Location& named_at() const { return options.at("file").where; }
};

/// A way to store data. Each is defined in a file of its own, and listed in file_format.cpp.
struct FileFormat {
  enum class Holds : std::uint8_t { numbers, table, sound, video };

  Holds holds = Holds::numbers;
  /// Whether a file is of this format.
  bool (*claims)(const std::string& path) = nullptr;
  std::vector<std::string> keys{};       ///< The options that it takes.
  std::vector<std::string> data_keys{};  ///< More that it takes under `data`.
  /// Fills in a file that has only its `size` so far. Throws InputError.
  void (*read)(const FileRequest& request, DataFile& file) = nullptr;
  /// In place of that, if a file holds many recordings.
  Recordings (*read_recordings)(const FileRequest& request) = nullptr;
};

/// The first that claims the file, or null.
const FileFormat* find_format(const std::string& path);
/// The same, but any other file is taken for an array.
const FileFormat& format_of(const std::string& path);

}  // namespace tapline
