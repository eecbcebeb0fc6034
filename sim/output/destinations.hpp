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

/// Checks before a long simulation that its outputs can be written safely. Throws InputError if a destination
/// is an input or another destination, and std::system_error if it cannot be written.
void check_destinations(const std::vector<Destination>& destinations, const std::vector<std::string>& inputs);

/// Whether a path is a device or a pipe. No companion file can be written next to one.
bool is_stream(const std::string& path);

}  // namespace tapline
