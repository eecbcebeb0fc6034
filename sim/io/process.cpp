#include "sim/io/process.hpp"

#include <boost/version.hpp>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <memory>
#include <stdexcept>

#include "sim/io/system_call.hpp"

// Boost 1.88 gave the plain names to a new interface, and moved this one.
#if BOOST_VERSION >= 108800
#include <boost/process/v1.hpp>
#include <boost/process/v1/extend.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process.hpp>
#include <boost/process/extend.hpp>
namespace process = boost::process;
#endif

namespace tapline {
namespace {

/// A nameless file. Unlike a pipe it never fills, so neither process has to wait for the other.
class Spool {
 public:
  explicit Spool(const std::string& text = "") {
    check(file_ && std::fwrite(text.data(), 1, text.size(), get()) == text.size() &&
          std::fseek(get(), 0, SEEK_SET) == 0);
  }

  std::FILE* get() const { return file_.get(); }

  /// Leaves the file's position alone, since a running child shares it.
  std::string text() const {
    struct stat status{};
    check(::fstat(::fileno(get()), &status) == 0);
    std::string text(static_cast<std::size_t>(status.st_size), '\0');
    check(::pread(::fileno(get()), text.data(), text.size(), 0) == status.st_size);
    return text;
  }

 private:
  static void check(bool succeeded) { check_call(succeeded, "cannot use a temporary file"); }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), &std::fclose};
};

/// As `execve` takes it.
std::vector<char*> environment_without(const std::vector<std::string>& starts) {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (std::ranges::none_of(starts, [&](const std::string& start) { return variable.starts_with(start); }))
      kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

}  // namespace

void start_as_child_of(pid_t parent) {
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent) ::_exit(3);
  sigset_t none{};
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

std::string find_program(const std::string& name, const std::string& package) {
  const auto path = process::search_path(name);
  if (path.empty()) throw std::runtime_error(name + " is not on PATH; install the package " + package);
  return path.string();
}

ProcessResult run_process(const std::string& program, const std::vector<std::string>& arguments,
                          const ProcessOptions& options) {
  const Spool in(options.input);
  const Spool out;
  const Spool err;
  std::vector<char*> environment = environment_without(options.hidden_variables);
  const auto prepare = [&environment, parent = ::getpid()](auto& launch) {
    start_as_child_of(parent);
    launch.env = environment.data();
  };
  process::child child(process::exe = program, process::args = arguments,
                       process::start_dir = options.folder.empty() ? "." : options.folder,
                       (process::std_in < in.get()), (process::std_out > out.get()),
                       (process::std_err > err.get()), process::extend::on_exec_setup = prepare);
  while (options.keep_waiting && child.running()) {
    if (options.keep_waiting(err.text())) continue;
    ::kill(child.id(), SIGKILL);
    break;
  }
  child.wait();
  const int status = child.native_exit_code();
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), out.text(), err.text()};
}

}  // namespace tapline
