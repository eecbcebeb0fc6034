#include "sim/io/atomic_file.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <random>
#include <utility>

#include "sim/io/partial_files.hpp"
#include "sim/io/system_call.hpp"

namespace tapline {

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  check(exists || errno == ENOENT);
  if (exists && !S_ISREG(old.st_mode)) {
    stream_ = std::fopen(path_.c_str(), "wbe");
    check(stream_ != nullptr);
    return;
  }
  // Renaming would replace a read-only file too.
  check(!exists || ::access(path_.c_str(), W_OK) == 0);
  target_ = link_target(path_);
  // Random, since processes on several hosts may share the folder.
  temporary_ = fmt::format("{}.{:08x}.partial", target_, std::random_device{}());
  list_partial_file(temporary_);
  stream_ = std::fopen(temporary_.c_str(), "wbxe");
  if (stream_ == nullptr) {
    const int cause = errno;
    unlist_partial_file(temporary_);
    errno = cause;
  }
  check(stream_ != nullptr);
  // Best effort: some file systems have no permissions.
  if (exists) ::fchmod(::fileno(stream_), old.st_mode);
}

AtomicFile::~AtomicFile() {
  if (stream_) std::fclose(stream_);
  if (temporary_.empty()) return;
  std::remove(temporary_.c_str());
  unlist_partial_file(temporary_);
}

void AtomicFile::write(std::string_view bytes) {
  check(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), stream_) == bytes.size());
}

void AtomicFile::commit() {
  check(std::fflush(stream_) == 0);
  if (!temporary_.empty()) check(::fsync(::fileno(stream_)) == 0);
  check(std::fclose(std::exchange(stream_, nullptr)) == 0);
  if (temporary_.empty()) return;
  check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  unlist_partial_file(std::exchange(temporary_, {}));
}

void AtomicFile::check(bool succeeded) const { check_call(succeeded, "cannot write", path_); }

std::string link_target(const std::string& path) {
  namespace fs = std::filesystem;
  constexpr int most_links = 40;  // As many as Linux follows.
  fs::path target = path;
  std::error_code absent;
  for (int links = 0; links < most_links && fs::is_symlink(target, absent); ++links)
    target = target.parent_path() / fs::read_symlink(target);
  return target;
}

void write_file(const std::string& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void print_result(std::string_view text) {
  check_call(std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0,
             "cannot write standard output");
}

}  // namespace tapline
