#pragma once

#include <string>
#include <vector>

namespace tapline {

/// A file, or a folder of PNG files, that a run will write.
struct Destination {
  std::string option;  ///< What asked for it, for messages: `--vcd`.
  std::string path;
  bool is_folder = false;
  std::size_t most_pictures = 0;
  std::string may_replace{};  ///< The one input that it may overwrite.
};

/// Finds out before a long simulation what would fail or be lost after it. Throws InputError if a destination
/// is one of the inputs or another destination, and std::system_error if it cannot be written.
void check_destinations(const std::vector<Destination>& destinations, const std::vector<std::string>& inputs);

/// Whether a path is a device or a pipe, beside which nothing can be written.
bool is_stream(const std::string& path);

}  // namespace tapline
