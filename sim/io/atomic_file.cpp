#include "sim/io/atomic_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <random>
#include <utility>

#include "sim/io/system_call.hpp"

namespace tapline {

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)), target_(path_) {
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    stream_ = std::fopen(path_.c_str(), "wbe");
  } else {
    if (exists) target_ = std::filesystem::canonical(path_);
    // Random, since processes on several hosts may share the folder.
    temporary_ = fmt::format("{}.{:08x}.partial", target_, std::random_device{}());
    stream_ = std::fopen(temporary_.c_str(), "wbxe");
    // Best effort: some file systems have no permissions.
    if (stream_ && exists) ::fchmod(::fileno(stream_), old.st_mode);
  }
  check(stream_ != nullptr);
}

AtomicFile::~AtomicFile() {
  if (stream_) std::fclose(stream_);
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  check(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), stream_) == bytes.size());
}

void AtomicFile::commit() {
  check(std::fflush(stream_) == 0);
  if (!temporary_.empty()) check(::fsync(::fileno(stream_)) == 0);
  check(std::fclose(std::exchange(stream_, nullptr)) == 0);
  if (!temporary_.empty()) check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
}

void AtomicFile::check(bool succeeded) const { check_call(succeeded, "cannot write", path_); }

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
