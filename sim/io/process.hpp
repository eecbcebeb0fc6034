#pragma once

#include <sys/types.h>

#include <functional>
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
  /// It does not inherit the variables whose `NAME=VALUE` starts with one of these.
  std::vector<std::string> hidden_variables{};
  /// Called again and again while it runs, with its standard error so far, so it should sleep. If it returns
  /// false, the program is killed.
  std::function<bool(const std::string&)> keep_waiting{};
};

/// The full path of a program on PATH. If there is none, throws an error that names its Debian package.
std::string find_program(const std::string& name, const std::string& package);

/// For a new child of `parent` to call first: it unblocks every signal, and will not outlive the parent.
void start_as_child_of(pid_t parent);

/// Runs a program, given by its path, to its end. No shell sees the arguments.
ProcessResult run_process(const std::string& program, const std::vector<std::string>& arguments,
                          const ProcessOptions& options = {});

}  // namespace tapline
