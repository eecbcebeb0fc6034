#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "modules/core/heartbeat.hpp"
#include "modules/core/out_of_memory.hpp"
#include "modules/core/text.hpp"
#include "sim/cli/command.hpp"
#include "sim/experiment/script_checks.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/io/file_lock.hpp"
#include "sim/memory/memory_file.hpp"
#include "sim/output/destinations.hpp"
#include "sim/output/detections.hpp"
#include "sim/output/explanation.hpp"
#include "sim/output/json_result.hpp"
#include "sim/output/summary.hpp"
#include "sim/output/text_result.hpp"
#include "sim/patterns/frame_writer.hpp"
#include "sim/report/run_report.hpp"
#include "sim/run/simulate.hpp"
#include "sim/trace/gtkwave.hpp"
#include "sim/trace/waveform.hpp"

namespace tapline {
namespace {

std::optional<TraceOptions> trace_options(const Arguments& arguments) {
  if (const auto path = arguments.value("--vcd")) {
    const auto window = arguments.value("--window");
    return TraceOptions{*path, arguments.values("--trace"),
                        window ? std::optional{parse_window(*window)} : std::nullopt};
  }
  for (const char* option : {"--trace", "--window"}) {
    if (arguments.has(option))
      throw InputError(fmt::format("{} limits a waveform, so it needs --vcd FILE", option));
  }
  return std::nullopt;
}

std::vector<Destination> destinations_of(const Arguments& arguments, const Experiment& experiment) {
  std::vector<Destination> all;
  if (const auto path = arguments.value("--save")) {
    all.push_back({.option = "--save", .path = *path, .may_replace = arguments.value("--load").value_or("")});
  }
  if (const auto path = arguments.value("--frames"))
    all.push_back({"--frames", *path, writes_folder(*path), most_output_frames(experiment)});
  if (const auto path = arguments.value("--values")) {
    if (writes_folder(*path)) throw InputError("--values needs a file that ends in .npy, .csv or .tsv");
    all.push_back({"--values", *path});
  }
  if (const auto path = arguments.value("--detections")) {
    const auto evaluates = [](const Entry& entry) { return std::holds_alternative<Evaluate>(entry.action); };
    if (!experiment.workload->stream || std::ranges::none_of(experiment.workload->script, evaluates))
      throw InputError("--detections needs a script that evaluates a stream");
    all.push_back({"--detections", *path});
  }
  if (const auto path = arguments.value("--report")) all.push_back({"--report", *path});
  if (const auto path = arguments.value("--vcd")) {
    all.push_back({"--vcd", *path});
    const ViewerFiles files = viewer_files(*path);
    if (!is_stream(*path)) all.insert(all.end(), {{"--vcd", files.view}, {"--vcd", files.filter}});
  }
  return all;
}

/// The frames of every recall and prediction, in the script's order.
Sequence output_frames(const Result& result) {
  std::map<std::size_t, Sequence> by_entry;
  for (const RecallResult& recall : result.recalls) by_entry[recall.entry] = recall.output;
  for (const PredictionResult& prediction : result.predictions) {
    for (const Token& answer : prediction.answers) by_entry[prediction.entry].push_back(answer.frame);
  }
  Sequence frames;
  for (const auto& entry : by_entry) frames.insert(frames.end(), entry.second.begin(), entry.second.end());
  return frames;
}

/// Holds back the error of one output, so that the others are still written.
class Failures {
 public:
  explicit Failures(Console& console) : console_(console) {}

  /// Returns whether the work succeeded.
  bool attempt(std::string_view activity, const std::function<void()>& work) {
    try {
      while_doing(activity, work);
      return true;
    } catch (const std::exception& error) {
      if (last_) console_.report_error(message_);
      last_ = std::current_exception();
      message_ = error.what();
      return false;
    }
  }

  /// The earlier errors have been reported already.
  void throw_last() const {
    if (last_) std::rethrow_exception(last_);
  }

 private:
  Console& console_;
  std::exception_ptr last_;
  std::string message_;
};

/// One simulation, with all that the user asked to see of it.
class Run {
 public:
  Run(const Arguments& arguments, const Experiment& experiment, const std::optional<TraceOptions>& trace,
      Console& console)
      : arguments_(arguments), experiment_(experiment), console_(console), names_(experiment) {
    if (trace) observers_.push_back(&waveform_.emplace(experiment, names_, *trace));
    if (arguments.has("--report")) {
      for (Observer* observer : report_.emplace(experiment, names_).observers())
        observers_.push_back(observer);
    }
    if (arguments.has("--json"))
      json_.emplace(experiment, names_, arguments.has("--explain"),
                    std::bind_front(&Console::print, &console));
    if (!arguments.has("--explain")) return;
    if (!json_) explanation_.emplace(experiment, names_, terminal_);
    observers_.push_back(&recorder_.emplace(experiment.netlist, std::bind_front(&Run::explain, this)));
  }

  ExitStatus run() {
    const Result result = simulated();
    write("--save", [&](const std::string& path) { save(path, result); });
    const EntryViews entries(experiment_, result, names_);
    write_other_files(result, entries);
    if (can_print_) failures_.attempt("printing the result", [&] { print(result, entries); });
    console_.warn(warnings_of(experiment_, result));
    console_.report_unmet(entries.complaints());
    failures_.throw_last();
    return result.unmet_expectations == 0 ? ExitStatus::done : ExitStatus::unmet;
  }

 private:
  Result simulated() {
    RunOptions options{observers_, arguments_.has("--every-edge"), arguments_.has("--save")};
    // Steps that are printed as the run goes on show its progress themselves.
    const bool shows_steps = explanation_ || (recorder_ && terminal_.interactive);
    if (!shows_steps)
      options.progress = [this](Steps done, Steps most) { console_.show_steps(done.count, most.count); };
    return simulate(experiment_, options);
  }

  void explain(const StepRecord& step) {
    const auto print_step = [&] {
      if (json_) json_->explain(step);
      if (explanation_) explanation_->add(step);
    };
    // With nothing to save, a failure to print may end the run.
    if (!arguments_.has("--save")) {
      print_step();
    } else if (can_print_) {
      can_print_ = failures_.attempt("explaining a step", print_step);
    }
  }

  void print(const Result& result, const EntryViews& entries) {
    if (explanation_) explanation_->finish();
    if (json_) {
      json_->finish(result);
      console_.offer_preview([&] { return brief_report(experiment_, result, entries); });
    } else {
      console_.print(text_result(experiment_, result, entries, terminal_, !arguments_.has("--no-pictures")));
    }
  }

  void write(const std::string& option, const std::function<void(const std::string&)>& writer) {
    if (const auto path = arguments_.value(option))
      failures_.attempt("writing " + *path, [&] { writer(*path); });
  }

  /// If the disk has no room for both, the memory is worth more than the waveform.
  void save(const std::string& path, const Result& result) {
    try {
      save_memory(path, experiment_, result);
    } catch (const std::system_error& error) {
      const bool full = error.code().value() == ENOSPC || error.code().value() == EDQUOT;
      if (!full || is_stream(path) || !waveform_ || waveform_->has_failed()) throw;
      waveform_->abandon(std::make_exception_ptr(
          std::system_error(error.code(), "the waveform was dropped to make room for " + path)));
      save_memory(path, experiment_, result);
    }
  }

  void write_other_files(const Result& result, const EntryViews& entries) {
    write("--vcd", [&](const std::string& /*path*/) { console_.warn(waveform_->commit()); });
    write("--report", [&](const std::string& path) {
      write_file(path, report_->html(stem_of(arguments_.value("CONFIG").value_or("")), result, entries));
    });
    write("--detections", [&](const std::string& path) {
      write_file(path, label_track(result.evaluations.back().listening.value_or(Listening{})));
    });
    const Patterns& patterns = *experiment_.workload->us_patterns;
    write("--values", [&](const std::string& path) {
      write_values(path, output_frames(result), patterns.frames(), patterns.shape(),
                   experiment_.workload->us_scales());
    });
    write("--frames", [&](const std::string& path) {
      write_frames(path, output_frames(result), patterns.frames(), patterns.shape(),
                   most_output_frames(experiment_));
    });
  }

  const Arguments& arguments_;
  const Experiment& experiment_;
  Console& console_;
  const Terminal terminal_ = console_.terminal();
  FrameNames names_;
  std::optional<GuardedWaveform> waveform_;
  std::optional<RunReport> report_;
  std::optional<Explanation> explanation_;
  std::optional<JsonResult> json_;
  std::optional<StepRecorder> recorder_;
  std::vector<Observer*> observers_;
  Failures failures_{console_};
  bool can_print_ = true;
};

ExitStatus run_experiment(const Arguments& arguments, const Registry& registry, Console& console) {
  const std::optional<TraceOptions> trace = trace_options(arguments);
  std::optional<FileLock> lock;
  if (const auto path = arguments.value("--save")) {
    console.outlive_reader();
    bool has_waited = false;
    // Locked before the memory is loaded, so that this run adds to what another has learned.
    lock.emplace(*path, [&] {
      if (!std::exchange(has_waited, true)) console.warn({"waiting for another run to save " + *path});
      heartbeat();
    });
    if (lock->is_unsupported())
      console.warn({*path + " cannot be locked on this file system, so let no other run save it meanwhile"});
  }
  const Experiment experiment = experiment_from(arguments, registry);
  check_destinations(destinations_of(arguments, experiment), keys_of(experiment.inputs.hashes()));
  return Run(arguments, experiment, trace, console).run();
}

}  // namespace

Command run_command() {
  using Takes = Option::Takes;
  return {
      "run", "Simulate an experiment",
      with_config_options(
          {{"--json", "Print the result as JSON", Takes::nothing},
           {"--explain", "Show each step's delayed inputs, association sets and vote", Takes::nothing},
           {"--no-pictures", "Print frames by name only", Takes::nothing},
           {"--report", "Write a page with the netlist, frames, votes, timeline and cost", Takes::one_value,
            "FILE.html"},
           {"--vcd", "Write a waveform, and beside it a save file for GTKWave", Takes::one_value, "FILE"},
           {"--trace", "Trace only these signals: clk, net_1, '*.state'", Takes::a_value_each_time, "GLOB"},
           {"--window", "Trace only these cycles; either end may be left out", Takes::one_value, "FROM..TO"},
           {"--frames", "Write the output frames: .npy, .csv, .tsv, or else a folder of PNG",
            Takes::one_value, "PATH"},
           {"--values",
            "Write the output frames in the data's units, with NaN for no answer: .npy, .csv or .tsv",
            Takes::one_value, "FILE"},
           {"--detections", "Write what the last `evaluate` detected, as an Audacity label track",
            Takes::one_value, "FILE"},
           {"--save", "Save what has been learned", Takes::one_value, "FILE"},
           {"--load", "Start from a saved memory", Takes::one_value, "FILE"},
           {"--every-edge", "Wake every module on every clock edge: slower, with the same result",
            Takes::nothing}}),
      run_experiment};
}

}  // namespace tapline
