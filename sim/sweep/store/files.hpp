#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tapline::sweeps {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// The files of a folder whose names end so, in the order of their names.
std::vector<std::string> files_ending(const std::string& folder, std::string_view ending);
/// A stem that sorts by time, and that no other process on any host will choose.
std::string fresh_name();

}  // namespace tapline::sweeps
