#include "sim/rtl/upload.hpp"

#include <cstdint>

namespace tapline::rtl {

std::string upload_commands(const std::vector<ModuleResult>& modules, Bits cs, Bits word) {
  constexpr std::uint8_t clear = 0x00;
  constexpr std::uint8_t prime = 0x11;
  std::string bytes;
  const auto add = [&](std::uint8_t lowest, std::uint64_t words) {
    bytes += static_cast<char>(lowest);
    bytes.append(words * word.count / 8 - 1, '\0');
  };
  for (const ModuleResult& module : modules) {
    for (const std::vector<std::uint8_t>& upload : module.preload.uploads) {
      add(clear, 1);
      for (const std::uint8_t byte : upload) {
        add(prime, 1);
        add(byte, ceil_div(cs.count, word.count));
      }
    }
  }
  if (!bytes.empty()) add(clear, 1);
  return bytes;
}

}  // namespace tapline::rtl
