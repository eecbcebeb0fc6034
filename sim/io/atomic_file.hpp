#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace tapline {

/// A file that appears whole or not at all. Any failure throws std::system_error, which names the file.
/// A device or pipe, which cannot be replaced, is written in place. A link is written through, and a
/// read-only file is refused.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  /// Without a commit, leaves the old file as it was.
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void check(bool succeeded) const;

  std::string path_;
  std::string target_;     ///< `path_`, with links followed.
  std::string temporary_;  ///< Empty when writing in place, and after the commit.
  std::FILE* stream_ = nullptr;
};

/// Where a link leads, whether or not a file is there yet. Any other path comes back as it is.
std::string link_target(const std::string& path);

void write_file(const std::string& path, std::string_view bytes);

/// Writes to standard output and checks that it got there.
void print_result(std::string_view text);

}  // namespace tapline
