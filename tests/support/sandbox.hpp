#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "sim/io/process.hpp"
#include "sim/io/scratch_folder.hpp"

namespace tapline::testing {

struct MeasuredRun : ProcessResult {
  std::uint64_t peak_bytes = 0;
};

/// AddressSanitizer pads memory and holds on to what is freed, so tight bounds on the peak apply only without
/// it.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

/// A scratch folder, with a space in its name, in which the built program runs as a user would run it.
class Sandbox {
 public:
  std::string path(const std::string& name = "") const;
  /// Returns the file's full path. Makes any folders that it needs.
  std::string write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const;
  bool has(const std::string& name) const;

  ProcessResult tapline(const std::vector<std::string>& arguments) const;
  /// The same, under GNU time.
  MeasuredRun measure(const std::vector<std::string>& arguments) const;
  /// `tapline run config.yaml`, with this text in that file.
  ProcessResult run(const std::string& config, const std::vector<std::string>& arguments = {}) const;
  /// The same with `--json`. Throws unless the exit status is 0.
  nlohmann::json result(const std::string& config, std::vector<std::string> arguments = {}) const;

 private:
  ScratchFolder folder_{"tapline test "};
};

std::string read_file(const std::string& path);

/// The names in the `output` of a recall or prediction, joined, with `?` for null.
std::string spelled(const nlohmann::json& entry);

}  // namespace tapline::testing
