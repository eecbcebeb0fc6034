#include "sim/output/destinations.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "modules/core/error.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/io/system_call.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/frame_writer.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

namespace fs = std::filesystem;

/// With links followed, whether or not the file exists yet.
fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path full = fs::weakly_canonical(fs::absolute(link_target(path)), error);
  if (error) return path;
  return full.has_filename() ? full : full.parent_path();
}

bool overwrites(const Destination& destination, const fs::path& target, const std::string& path) {
  const fs::path other = resolved(path);
  return other == target ||
         (destination.is_folder && other.parent_path() == target && extension_of(path) == ".png");
}

void check_writable(const Destination& destination) {
  if (!destination.is_folder) {
    // Opening and closing a pipe would signal end of file to its reader.
    if (!is_stream(destination.path)) const AtomicFile trial(destination.path);
    return;
  }
  fs::path existing = fs::absolute(link_target(destination.path));
  for (std::error_code error; !fs::exists(existing, error);) existing = existing.parent_path();
  check_call(::access((existing / ".").c_str(), W_OK) == 0, "cannot write", destination.path);
  for (const auto& [number, path] : replaceable_pictures(destination.path, destination.most_pictures))
    check_call(::access(path.c_str(), W_OK) == 0, "cannot write", path);
}

}  // namespace

void check_destinations(const std::vector<Destination>& destinations,
                        const std::vector<std::string>& inputs) {
  for (const Destination& destination : destinations) {
    if (destination.path.empty()) throw InputError(destination.option + " needs the name of a file");
    if (is_stream(destination.path)) continue;
    const fs::path target = resolved(destination.path);
    std::error_code error;
    if (fs::equivalent(target, "/dev/stdout", error)) {
      throw InputError(fmt::format("{} names standard output, which carries the result; name another file",
                                   destination.option));
    }
    // A file that does not exist yet cannot be an input.
    for (const std::string& input : fs::exists(target, error) ? inputs : std::vector<std::string>{}) {
      if (input == destination.may_replace || !overwrites(destination, target, input)) continue;
      throw InputError(fmt::format("{} would overwrite {}, which this run reads; name another file",
                                   destination.option, printable(input)));
    }
    for (const Destination& other : destinations) {
      if (&other == &destination || !overwrites(destination, target, other.path)) continue;
      throw InputError(fmt::format("{} and {} would both write {}", destination.option, other.option,
                                   printable(other.path)));
    }
  }
  for (const Destination& destination : destinations) check_writable(destination);
}

bool is_stream(const std::string& path) {
  std::error_code error;
  return fs::is_other(path, error);
}

}  // namespace tapline
