#include "tests/support/sandbox.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/support/paths.hpp"

namespace tapline::testing {

std::string Sandbox::path(const std::string& name) const {
  return std::filesystem::path(folder_.path()) / name;
}

std::string Sandbox::write(const std::string& name, const std::string& bytes) const {
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  if (!(std::ofstream(path(name), std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write " + name);
  }
  return path(name);
}

std::string Sandbox::read(const std::string& name) const { return read_file(path(name)); }

bool Sandbox::has(const std::string& name) const { return std::filesystem::exists(path(name)); }

ProcessResult Sandbox::tapline(const std::vector<std::string>& arguments) const {
  return run_process(build_path("bin/tapline"), arguments, {.folder = folder_.path()});
}

MeasuredRun Sandbox::measure(const std::vector<std::string>& arguments) const {
  std::vector<std::string> all{"-f", "%M", "-qo", "peak", build_path("bin/tapline")};
  all.insert(all.end(), arguments.begin(), arguments.end());
  MeasuredRun measured{run_process(find_program("time", "time"), all, {.folder = folder_.path()})};
  measured.peak_bytes = std::stoull(read("peak")) * 1024;
  return measured;
}

ProcessResult Sandbox::run(const std::string& config, const std::vector<std::string>& arguments) const {
  write("config.yaml", config);
  std::vector<std::string> all{"run", "config.yaml"};
  all.insert(all.end(), arguments.begin(), arguments.end());
  return tapline(all);
}

nlohmann::json Sandbox::result(const std::string& config, std::vector<std::string> arguments) const {
  arguments.emplace_back("--json");
  const ProcessResult ran = run(config, arguments);
  if (ran.status != 0) {
    throw std::runtime_error("exit status " + std::to_string(ran.status) + ": " + ran.err +
                             config.substr(0, 2000));
  }
  return nlohmann::json::parse(ran.out);
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return (std::ostringstream{} << file.rdbuf()).str();
}

std::string spelled(const nlohmann::json& entry) {
  std::string text;
  for (const auto& name : entry.at("output")) text += name.is_null() ? "?" : name.get<std::string>();
  return text;
}

}  // namespace tapline::testing
