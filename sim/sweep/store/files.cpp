#include "sim/sweep/store/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <random>

namespace tapline::sweeps {

std::vector<std::string> files_ending(const std::string& folder, std::string_view ending) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(ending)) paths.push_back(folder + name);
  }
  std::ranges::sort(paths);
  return paths;
}

std::string fresh_name() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return fmt::format("{:013}-{:08x}", std::chrono::duration_cast<std::chrono::milliseconds>(now).count(),
                     std::random_device{}());
}

}  // namespace tapline::sweeps
