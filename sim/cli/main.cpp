#include "sim/cli/main.hpp"

#include <CLI/CLI.hpp>
#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>
#include <cstdlib>
#include <ranges>
#include <sstream>

#include "modules/core/error.hpp"
#include "modules/core/out_of_memory.hpp"
#include "modules/core/version.hpp"
#include "sim/cli/command.hpp"
#include "sim/io/atomic_file.hpp"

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

ExitStatus dispatch(int argc, char** argv, const Registry& registry) {
  // With each, what it is doing if memory runs out and no step of it says more.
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
      {calibrate_command(), "calibrating"},
      {schema_command(), "writing the schema"}};
  CLI::App app("tapline simulates sequence memories as hardware.", "tapline");
  app.footer("To start: tapline examples paper-1999 && tapline run paper-1999.yaml");
  app.set_version_flag("--version", fmt::format("tapline {}", version()));
  app.require_subcommand(0, 1);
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
    print_result(text.str());
    return ExitStatus::done;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  for (const auto& entry : commands) {
    if (app.got_subcommand(entry.first.name))
      return while_doing(entry.second, [&] { return entry.first.run(arguments, registry); });
  }
  fmt::print(stderr, "{}", app.help());
  return ExitStatus::bad_input;
}

}  // namespace

int main(int argc, char** argv, const Registry& registry) {
  // A closed standard stream would give its number to the next file opened. Writes to this stand-in fail.
  for (int stream = 0; stream <= 2; ++stream) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
  // Past a limit on file size a write should fail, so that we can name the file and remove the part written.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(dispatch(argc, argv, registry));
  } catch (const InputError& error) {
    print_error(error.what());
    return static_cast<int>(ExitStatus::bad_input);
  } catch (const std::exception& error) {
    print_error(error.what());
    return static_cast<int>(ExitStatus::failure);
  }
}

}  // namespace tapline
