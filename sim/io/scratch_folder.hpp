#pragma once

#include <string>

namespace tapline {

/// A new temporary folder, which is removed with all that it holds, even by Ctrl-C. A prefix that is an
/// absolute path puts it there.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::string& prefix = "tapline-");
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace tapline
