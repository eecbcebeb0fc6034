#include "sim/cli/main.hpp"

#include <CLI/CLI.hpp>
#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>
#include <cstdlib>
#include <ranges>
#include <sstream>
#include <system_error>

#include "modules/core/error.hpp"
#include "modules/core/out_of_memory.hpp"
#include "modules/core/version.hpp"
#include "sim/cli/command.hpp"
#include "sim/io/process.hpp"
#include "sim/text/messages.hpp"

namespace tapline {
namespace {

/// SystemC prints its banner before `sc_main` starts, so it has to be told before `main` does.
[[gnu::constructor]] void silence_systemc_banner() { ::setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0); }

void declare(CLI::App& app, const Option& option, Arguments& arguments) {
  const std::string name = option.names.substr(option.names.find_last_of(',') + 1);
  CLI::Option* declared = nullptr;
  if (option.takes == Option::Takes::nothing) {
    declared =
        app.add_flag_callback(option.names, [&arguments, name] { arguments.given[name]; }, option.help);
  } else {
    const auto keep = [&arguments, name](const CLI::results_t& values) {
      arguments.given[name] = values;
      return true;
    };
    declared = app.add_option(option.names, CLI::callback_t{keep}, option.help)->type_name(option.value_name);
    if (option.takes == Option::Takes::a_value_each_time) declared->take_all();
  }
  declared->required(option.required);
  if (option.hidden) declared->group("");
}

/// For a command that Python has started: it ends when Python does, and Python shows its messages.
void serve_caller(pid_t caller) {
  start_as_child_of(caller);
  tell::as_events();
}

ExitStatus dispatch(int argc, char** argv, const Registry& registry, Console& console) {
  // The text beside each completes the message "out of memory while...".
  const std::vector<std::pair<Command, std::string_view>> commands{
      {run_command(), "simulating"},
      {check_command(), "checking the design"},
      {draw_command(), "drawing the design"},
      {kinds_command(), "listing the kinds"},
      {examples_command(), "writing the examples"},
      {analyze_command(), "analysing the sequences"},
      {sweep_command(), "planning the sweep or gathering its results"},
      {search_command(), "searching"},
      {rtl_command(), "writing the Verilog and its test bench"},
      {emulate_command(), "emulating"},
      {calibrate_command(), "calibrating"},
      {schema_command(), "writing the schema"}};
  CLI::App app("tapline simulates sequence memories as hardware.", "tapline");
  app.footer("To start: tapline examples paper-1999 && tapline run paper-1999.yaml");
  app.set_version_flag("--version", fmt::format("tapline {}", version()));
  app.require_subcommand(0, 1);
  app.add_option_function<pid_t>("--caller", serve_caller)->group("");
  Arguments arguments;
  for (const Command& command : commands | std::views::keys) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.help)->footer("");
    // CLI11 is slow to declare an option, so only the chosen command's are.
    subcommand.preparse_callback([&](std::size_t /*arguments_left*/) {
      for (const Option& option : command.options) declare(subcommand, option, arguments);
    });
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    console.print(text.str());
    return ExitStatus::done;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  for (const auto& entry : commands) {
    if (app.got_subcommand(entry.first.name))
      return while_doing(entry.second, [&] { return entry.first.run(arguments, registry, console); });
  }
  tell::note(app.help());
  return ExitStatus::bad_input;
}

}  // namespace

int main(int argc, char** argv, const Registry& registry) {
  // A closed standard stream would give its number to the next file opened. Writes to /dev/null opened
  // for reading fail, as they should.
  for (int stream = 0; stream <= 2; ++stream) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
  // Past a limit on file size a write should fail, so that we can name the file and remove the part written.
  std::signal(SIGXFSZ, SIG_IGN);
  StandardConsole console;
  try {
    return static_cast<int>(dispatch(argc, argv, registry, console));
  } catch (const InputError& error) {
    console.report_error(error.what());
    return static_cast<int>(ExitStatus::bad_input);
  } catch (const std::system_error& error) {
    console.report_error(error.what(), error.code().value());
    return static_cast<int>(ExitStatus::failure);
  } catch (const std::exception& error) {
    console.report_error(error.what());
    return static_cast<int>(ExitStatus::failure);
  }
}

}  // namespace tapline
