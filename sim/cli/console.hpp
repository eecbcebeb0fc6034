#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/output/progress.hpp"
#include "sim/output/terminal.hpp"

namespace tapline {

/// Where a command sends its result and messages: the standard streams, or a caller in Python.
class Console {
 public:
  virtual ~Console() = default;

  /// Appends to the result.
  virtual void print(std::string_view text) = 0;
  /// What the result's reader can show.
  virtual Terminal terminal() const { return {}; }
  /// Offers the result in a form for people, to a caller who has asked for JSON and can show both.
  virtual void offer_preview(const std::function<std::string()>& /*make*/) {}
  /// Makes a reader who leaves early, as `head` does, fail a later `print` instead of ending the process.
  virtual void outlive_reader() {}

  virtual void warn(const std::vector<std::string>& warnings) = 0;
  /// Each line describes an expectation that was not met.
  virtual void report_unmet(const std::vector<std::string>& lines) = 0;
  virtual void report_error(const std::string& message) = 0;

  /// May throw to stop the command.
  virtual void show_steps(std::uint64_t done, std::uint64_t total) = 0;
};

/// Standard output for the result, and standard error for the rest.
class StandardConsole final : public Console {
 public:
  void print(std::string_view text) override;
  Terminal terminal() const override;
  void outlive_reader() override;
  void warn(const std::vector<std::string>& warnings) override;
  void report_unmet(const std::vector<std::string>& lines) override;
  void report_error(const std::string& message) override;
  void report_error(const std::string& message, int error_number);
  void show_steps(std::uint64_t done, std::uint64_t total) override { bar_.update(done, total); }

 private:
  ProgressBar bar_{"steps"};
};

}  // namespace tapline
