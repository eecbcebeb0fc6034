#pragma once

#include <string>

namespace tapline {

/// While a path is listed, Ctrl-C, `kill`, a hang-up or a closed pipe removes that file or folder before it
/// ends the program. A signal that is ignored or has a handler of its own is left alone.
void list_partial_file(const std::string& path);
void unlist_partial_file(const std::string& path);

}  // namespace tapline
