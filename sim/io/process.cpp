#include "sim/io/process.hpp"

#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/io.hpp>
#include <boost/process/search_path.hpp>
#include <boost/process/start_dir.hpp>
#include <sys/wait.h>

#include <cstdio>
#include <memory>
#include <stdexcept>

#include "sim/io/system_call.hpp"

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

  std::string text() const {
    check(std::fseek(get(), 0, SEEK_END) == 0);
    std::string text(static_cast<std::size_t>(std::ftell(get())), '\0');
    check(std::fseek(get(), 0, SEEK_SET) == 0 &&
          std::fread(text.data(), 1, text.size(), get()) == text.size());
    return text;
  }

 private:
  static void check(bool succeeded) { check_call(succeeded, "cannot use a temporary file"); }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), &std::fclose};
};

}  // namespace

std::string find_program(const std::string& name, const std::string& package) {
  const auto path = boost::process::search_path(name);
  if (path.empty()) throw std::runtime_error(name + " is not on PATH; install the package " + package);
  return path.string();
}

ProcessResult run_process(const std::string& program, const std::vector<std::string>& arguments,
                          const ProcessOptions& options) {
  namespace process = boost::process;
  const Spool in(options.input);
  const Spool out;
  const Spool err;
  process::child child(process::exe = program, process::args = arguments,
                       process::start_dir = options.folder.empty() ? "." : options.folder,
                       (process::std_in < in.get()), (process::std_out > out.get()),
                       (process::std_err > err.get()));
  child.wait();
  const int status = child.native_exit_code();
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), out.text(), err.text()};
}

}  // namespace tapline
