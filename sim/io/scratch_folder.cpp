#include "sim/io/scratch_folder.hpp"

#include <cstdlib>
#include <filesystem>

#include "sim/io/partial_files.hpp"
#include "sim/io/signals.hpp"
#include "sim/io/system_call.hpp"

namespace tapline {

ScratchFolder::ScratchFolder(const std::string& prefix) : path_(prefix + "XXXXXX") {
  if (!prefix.starts_with('/'))
    path_ = std::filesystem::absolute(std::filesystem::temp_directory_path() / path_);
  const HeldSignals held;
  check_call(::mkdtemp(path_.data()) != nullptr, "cannot make", path_);
  list_partial_file(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  unlist_partial_file(path_);
}

}  // namespace tapline
