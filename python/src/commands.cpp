#include <fmt/format.h>

#include "modules/core/out_of_memory.hpp"
#include "python/src/binding.hpp"
#include "sim/cli/command.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::python {
namespace {

/// Collects a command's result, and passes its messages to Python. The GIL is released while it lives.
class PythonConsole final : public Console {
 public:
  PythonConsole(std::string& result, std::string& preview) : result_(result), preview_(preview) {}

  void print(std::string_view text) override { result_ += text; }
  void offer_preview(const std::function<std::string()>& make) override { preview_ = make(); }
  void warn(const std::vector<std::string>& warnings) override {
    if (warnings.empty()) return;
    const auto gil = take_gil();
    python::warn(warnings);
  }
  void report_unmet(const std::vector<std::string>& lines) override { warn(lines); }
  void report_error(const std::string& message) override { warn({message}); }
  void show_steps(std::uint64_t done, std::uint64_t total) override { call_.progress(done, total); }

 private:
  std::string& result_;
  std::string& preview_;
  LongCall call_;
};

/// The commands that are safe inside an interpreter. The others fork or run outside tools, so Python starts
/// the program for them.
Command command_named(const std::string& name) {
  for (const auto make : {run_command, analyze_command, check_command}) {
    if (Command command = make(); command.name == name) return command;
  }
  throw py::key_error(name);
}

/// `parts` holds pairs of an NPY header and a buffer of bytes, which the caller keeps alive.
SuppliedArrays supplied_from(py::handle parts, bool is_list) {
  SuppliedArrays supplied{.is_list = is_list};
  for (const py::handle part : parts) {
    const auto [header, numbers] = part.cast<std::pair<py::bytes, py::buffer>>();
    const py::buffer_info bytes = numbers.request();
    supplied.arrays.push_back(
        {header, {static_cast<const char*>(bytes.ptr), static_cast<std::size_t>(bytes.size)}});
  }
  return supplied;
}

py::tuple call_command(const std::string& name, const py::object& config, const py::object& set,
                       const py::dict& options, const py::dict& arrays) {
  Arguments arguments{.settings = to_settings(set)};
  for (const auto& [option, values] : options) {
    std::vector<std::string>& given = arguments.given[py::str(option)];
    for (const py::handle value : values) given.push_back(to_path(value));
  }
  if (py::isinstance<py::dict>(config)) {
    arguments.inputs.supply("config", to_node(config, "config"));
    arguments.given["CONFIG"] = {"config"};
  } else {
    arguments.given["CONFIG"] = {to_path(config)};
  }
  std::map<std::string, SuppliedArrays> supplied;
  for (const auto& [place, value] : arrays) {
    const auto [parts, is_list] = value.cast<std::pair<py::list, bool>>();
    supplied[to_path(place)] = supplied_from(parts, is_list);
  }

  std::string result;
  std::string preview;
  ExitStatus status{};
  {
    PythonConsole console(result, preview);
    for (auto& [place, array] : supplied) arguments.inputs.supply(place, std::move(array));
    status = while_doing("running the command",
                         [&] { return command_named(name).run(arguments, shipped_kinds(), console); });
  }
  return py::make_tuple(status == ExitStatus::done, to_str(result), to_str(preview));
}

/// Maps `name:line:column` in the YAML to the place of the same value in Python.
void add_places(const Node& original, const Node& written, const py::dict& places) {
  places[to_str(written.where.text())] = to_str(original.where.text());
  for (std::size_t at = 0; at < written.children.size(); ++at) {
    if (written.is_map())
      places[to_str(written.children[at].key_where.text())] = to_str(original.where.text());
    add_places(original.children.at(at), written.children[at], places);
  }
}

py::tuple yaml_file(const py::object& value, const std::string& name) {
  const Node node = to_node(value, name);
  const std::string text = fmt::format("{}{}\n{}", source_name_line, name, emit_yaml(node));
  const py::dict places;
  add_places(node, parse_yaml(text, name), places);
  return py::make_tuple(py::bytes(text), places);
}

py::list setting_texts(const py::object& set) {
  py::list texts;
  for (const auto& [key, value] : to_settings(set)) texts.append(to_str(key + "=" + emit_yaml(value, true)));
  return texts;
}

}  // namespace

void bind_commands(py::module_& module) {
  module.def("call_command", call_command, py::arg("name"), py::arg("config"), py::arg("set"),
             py::arg("options"), py::arg("arrays"),
             "Runs a command in this process. Returns whether all was met, what it printed, and a preview.");
  module.def("yaml_file", yaml_file, py::arg("value"), py::arg("name"),
             "The value as YAML, and a map from each place in that text to its place in the value.");
  module.def("setting_texts", setting_texts, py::arg("set"), "Each setting as KEY=VALUE.");
}

}  // namespace tapline::python
