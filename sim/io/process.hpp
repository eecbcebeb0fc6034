#pragma once

#include <string>
#include <vector>

namespace tapline {

struct ProcessResult {
  int status = 0;  ///< The exit status, or 128 plus the signal that ended it.
  std::string out;
  std::string err;
};

struct ProcessOptions {
  std::string input{};   ///< Its standard input.
  std::string folder{};  ///< Where it runs; empty for here.
};

/// The full path of a program on PATH. If there is none, throws an error that names its Debian package.
std::string find_program(const std::string& name, const std::string& package);

/// Runs a program, given by its path, to its end. No shell sees the arguments.
ProcessResult run_process(const std::string& program, const std::vector<std::string>& arguments,
                          const ProcessOptions& options = {});

}  // namespace tapline
