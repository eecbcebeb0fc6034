#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tests/support/sandbox.hpp"

namespace tapline::testing {

using CsvRow = std::map<std::string, std::string>;
using Texts = std::vector<std::string>;

/// By the headings of its first row.
std::vector<CsvRow> csv_rows(const std::string& bytes);
Texts column_of(const std::vector<CsvRow>& rows, const std::string& heading);

/// A `.ts` file with so many takes of each of two classes. They are noise, and the second is `apart` higher.
std::string noisy_takes(int takes, int frames, double apart);

/// Polls for up to a minute. Returns whether it came true.
bool eventually(const std::function<bool()>& condition);

/// A process, in a group of its own, that runs beside the test and never outlives it.
class Background {
 public:
  /// The first word is a path. All output goes to `log`.
  Background(const Texts& command, const std::string& folder, const std::string& log);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  pid_t pid() const { return pid_; }
  std::vector<pid_t> children() const;
  /// The exit status, or 128 plus the signal that ended it.
  int wait();

 private:
  pid_t pid_;
};

/// A sandbox that holds `base.yaml`, a quick experiment with an `evaluate` entry.
class SweepBox : public Sandbox {
 public:
  SweepBox();

  /// Writes sweep.yaml: `base: base.yaml`, then this text.
  void describe(const std::string& text) const;
  /// `tapline sweep sweep.yaml -o FOLDER`.
  ProcessResult sweep(const Texts& options = {}, const std::string& folder = "out") const;
  Background start_sweep(const Texts& options = {}, const std::string& folder = "out") const;
  /// The rows of results.csv for such a text. Throws unless the exit status is 0.
  std::vector<CsvRow> rows_of(const std::string& text, const Texts& options = {}) const;
  std::vector<CsvRow> results(const std::string& folder = "out") const;
  /// The whole lines of all journals: one for each time that a point was run.
  std::size_t records(const std::string& folder = "out") const;
  /// Runs in the sandbox, with `tapline` on the PATH.
  ProcessResult shell(const std::string& command) const;
};

}  // namespace tapline::testing
