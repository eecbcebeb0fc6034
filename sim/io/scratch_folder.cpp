#include "sim/io/scratch_folder.hpp"

#include <cstdlib>
#include <filesystem>

#include "sim/io/system_call.hpp"

namespace tapline {

ScratchFolder::ScratchFolder(const std::string& prefix)
    : path_(std::filesystem::absolute(std::filesystem::temp_directory_path() / (prefix + "XXXXXX"))) {
  check_call(::mkdtemp(path_.data()) != nullptr, "cannot make", path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace tapline
