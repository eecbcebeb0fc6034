#include "tests/sweep/sweep_support.hpp"

#include <csv.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <iterator>
#include <utility>

#include "modules/core/random.hpp"
#include "sim/sweep/store/folder.hpp"
#include "tests/support/paths.hpp"

namespace tapline::testing {
namespace {

Texts sweep_arguments(const Texts& options, const std::string& folder) {
  Texts arguments{"sweep", "sweep.yaml", "-o", folder};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return arguments;
}

}  // namespace

std::vector<CsvRow> csv_rows(const std::string& bytes) {
  using Lines = std::vector<Texts>;
  Lines lines(1);
  const auto on_cell = [](void* text, std::size_t size, void* all) {
    static_cast<Lines*>(all)->back().emplace_back(std::string_view{static_cast<char*>(text), size});
  };
  const auto on_line = [](int, void* all) { static_cast<Lines*>(all)->emplace_back(); };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT);
  const bool whole = csv_parse(&parser, bytes.data(), bytes.size(), on_cell, on_line, &lines) == bytes.size();
  csv_free(&parser);
  std::vector<CsvRow> rows;
  for (std::size_t line = 1; line + 1 < lines.size(); ++line) {
    if (lines[line].size() != lines[0].size()) throw std::runtime_error("a ragged row in " + bytes);
    rows.emplace_back();
    for (std::size_t cell = 0; cell < lines[0].size(); ++cell)
      rows.back()[lines[0][cell]] = lines[line][cell];
  }
  if (!whole) throw std::runtime_error("not CSV: " + bytes);
  return rows;
}

Texts column_of(const std::vector<CsvRow>& rows, const std::string& heading) {
  Texts cells;
  for (const CsvRow& row : rows) cells.push_back(row.at(heading));
  return cells;
}

std::string noisy_takes(int takes, int frames, double apart) {
  Random random{1};
  std::string text = "@classLabel true low high\n@data\n";
  for (int take = 0; take < 2 * takes; ++take) {
    for (int frame = 1; frame <= frames; ++frame)
      text += std::to_string(random.unit() + apart * (take % 2)) + (frame < frames ? "," : ":");
    text += take % 2 == 0 ? "low\n" : "high\n";
  }
  return text;
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    ::usleep(20'000);
  }
  return true;
}

Background::Background(const Texts& command, const std::string& folder, const std::string& log)
    : pid_(::fork()) {
  if (pid_ < 0) throw std::runtime_error("cannot fork");
  if (pid_ > 0) return;
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::setpgid(0, 0);
  std::signal(SIGINT, SIG_DFL);
  const int output = ::open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  if (::chdir(folder.c_str()) == 0) ::execv(words[0], words.data());
  ::_exit(127);
}

Background::~Background() {
  if (pid_ == 0) return;
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);
  wait();
}

std::vector<pid_t> Background::children() const {
  const std::string own = std::to_string(pid_);
  std::ifstream list("/proc/" + own + "/task/" + own + "/children");
  return {std::istream_iterator<pid_t>{list}, {}};
}

int Background::wait() {
  int status = 0;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

SweepBox::SweepBox() {
  write("base.yaml",
        "topology: mann\n"
        "script:\n"
        "  - {learn: ABYACXDBXEFG, cyclic: true}\n"
        "  - {evaluate: all, cue_length: 4}\n");
}

void SweepBox::describe(const std::string& text) const { write("sweep.yaml", "base: base.yaml\n" + text); }

ProcessResult SweepBox::sweep(const Texts& options, const std::string& folder) const {
  return tapline(sweep_arguments(options, folder));
}

Background SweepBox::start_sweep(const Texts& options, const std::string& folder) const {
  Texts command = sweep_arguments(options, folder);
  command.insert(command.begin(), build_path("bin/tapline"));
  return {command, path(), path("sweep.log")};
}

std::vector<CsvRow> SweepBox::rows_of(const std::string& text, const Texts& options) const {
  describe(text);
  const ProcessResult ran = sweep(options);
  if (ran.status != 0) throw std::runtime_error(ran.err + ran.out);
  return results();
}

std::vector<CsvRow> SweepBox::results(const std::string& folder) const {
  return csv_rows(read(folder + "/results.csv"));
}

std::size_t SweepBox::records(const std::string& folder) const {
  if (!has(folder + "/sweep-store")) return 0;
  std::size_t lines = 0;
  for (const std::string& journal : sweeps::files_ending(path(folder + "/sweep-store/"), ".journal"))
    lines += std::ranges::count(read_file(journal), '\n');
  return lines;
}

ProcessResult SweepBox::shell(const std::string& command) const {
  return run_process("/bin/sh", {"-c", "PATH=$0:$PATH; " + command, build_path("bin")}, {.folder = path()});
}

}  // namespace tapline::testing
