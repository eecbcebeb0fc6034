#include "sim/cli/main.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <csignal>
#include <cstdlib>
#include <sstream>

#include "modules/core/error.hpp"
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
  const std::vector<Command> commands{run_command(),   check_command(),    draw_command(),
                                      kinds_command(), examples_command(), analyze_command(),
                                      sweep_command(), rtl_command(),      schema_command()};
  CLI::App app("tapline simulates sequence memories as hardware.", "tapline");
  app.footer("To start: tapline examples paper-1999 && tapline run paper-1999.yaml");
  app.set_version_flag("--version", fmt::format("tapline {}", version()));
  app.require_subcommand(0, 1);
  Arguments arguments;
  for (const Command& command : commands) {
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
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return command.run(arguments, registry);
  }
  fmt::print(stderr, "{}", app.help());
  return ExitStatus::bad_input;
}

}  // namespace

int main(int argc, char** argv, const Registry& registry) {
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
