#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "modules/core/text.hpp"
#include "modules/core/version.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using Texts = std::vector<std::string>;

/// A value that this build was configured with.
std::string cached(const std::string& name) {
  const std::string cache = read_file(build_path("CMakeCache.txt"));
  const std::size_t start = cache.find('=', cache.find("\n" + name + ":")) + 1;
  return cache.substr(start, cache.find('\n', start) - start);
}

class PackageTest : public ::testing::Test, public Sandbox {
 protected:
  /// Runs a program in the sandbox, and throws unless it succeeds.
  std::string call(const std::string& program, const std::vector<std::string>& arguments) const {
    const std::string found = program.starts_with('/') ? program : find_program(program, program);
    const ProcessResult ran = run_process(found, arguments, {.folder = path()});
    if (ran.status != 0)
      throw std::runtime_error(program + " " + joined(arguments, " ") + ":\n" + ran.out + ran.err);
    return ran.out;
  }

  /// Installs tapline, moves it, and builds the installed copy of an example against it.
  void build_example(const std::string& name) const {
    call("cmake", {"--install", build_path(""), "--prefix", path("staged")});
    call("mv", {"staged", "prefix"});
    call("cp", {"-r", "prefix/share/doc/tapline/examples/" + name + "/.", "."});
    // A sanitized library needs a sanitized program.
    call("cmake", {"-B", "build", "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + path("prefix"),
                   "-DCMAKE_CXX_COMPILER=" + cached("CMAKE_CXX_COMPILER"),
                   "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror " + cached("CMAKE_CXX_FLAGS")});
    call("cmake", {"--build", "build", "-j", "2"});
    const std::string commands = read("build/build.ninja");
    EXPECT_EQ(commands.find(cached("CMAKE_HOME_DIRECTORY")), std::string::npos);
    EXPECT_EQ(commands.find(cached("CMAKE_CACHEFILE_DIR")), std::string::npos);
  }
};

TEST_F(PackageTest, OwnModulesWorkWithEveryCommand) {
  build_example("own_modules");
  const std::string program = path("build/my_tapline");
  EXPECT_NE(call(program, {"kinds", "hamming"}).find("radius"), std::string::npos);
  EXPECT_NE(call(program, {"schema"}).find("long_wire.latency"), std::string::npos);
  const ProcessResult typo =
      run_process(program, {"check", path("experiment.yaml"), "--set", "net.raduis=3"});
  EXPECT_EQ(typo.status, 2);
  EXPECT_NE(typo.err.find("did you mean 'radius'?"), std::string::npos) << typo.err;

  const auto run_with = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"run", "--json"});
    return nlohmann::json::parse(call(program, arguments));
  };
  const auto traced = run_with({"experiment.yaml", "--vcd", "w.vcd", "--save", "memory"});
  EXPECT_EQ(spelled(traced["recalls"][0]) + spelled(traced["recalls"][1]), "ABCD2345");
  for (const char* scope : {"$scope module link ", "$scope module net_3 "})
    EXPECT_NE(read("w.vcd").find(scope), std::string::npos) << scope;
  // The link is on the critical path of every step, and the recall takes 1 to clear, 3 of cue and 4 more.
  const auto slower = run_with({"experiment.yaml", "--set", "link.latency=14"});
  EXPECT_EQ(slower["recalls"][1]["cycles"].get<int>() - traced["recalls"][1]["cycles"].get<int>(), 10 * 8);
  write("later.yaml", "{topology: topology.yaml, script: [{recall: 56I, steps: 2}]}");
  EXPECT_EQ(spelled(run_with({"later.yaml", "--load", "memory"})["recalls"][0]), "23");

  EXPECT_NE(call(program, {"rtl", "experiment.yaml", "--untrained", "--verify"}).find("PASS"),
            std::string::npos);
  const ProcessResult preloaded =
      run_process(program, {"rtl", path("later.yaml"), "--load", path("memory"), "-o", path("design")});
  EXPECT_NE(preloaded.err.find("'net_1' cannot start with a memory"), std::string::npos) << preloaded.err;

  call(program, {"sweep", "sweep.yaml", "-o", "swept"});
  const std::string table = read("swept/results.csv");
  EXPECT_EQ(std::ranges::count(table, '\n'), 5);
  for (const char* row : {"5,0,ok,", "5,100,ok,", "6,0,ok,", "6,100,ok,"})
    EXPECT_NE(table.find(row), std::string::npos) << table;
}

TEST_F(PackageTest, ANetlistRunsInsideAUsersOwnMain) {
  build_example("embedded");
  const std::string printed = call(path("build/embedded"), {});
  EXPECT_NE(printed.find("..#...\n...#..\n....#.\n.....#\nend\n"), std::string::npos) << printed;
}

TEST_F(PackageTest, APlatformWithDmaGetsTheCommandsResultsAndCycles) {
  build_example("platform");
  // The second job has more commands and replies than the FIFOs hold.
  std::string text;
  for (int word = 1; word < 400; ++word) text += std::to_string(word * word);
  write("long.yaml", "{topology: coded, pixel_bits: 8, word_bits: 64, script: [learn: '" + text +
                         "', predict: '" + text + "', {recall: '1491625', steps: 9}]}");
  for (const std::string config : {"job.yaml", "long.yaml"}) {
    const auto result = nlohmann::json::parse(call(path("prefix/bin/tapline"), {"run", config, "--json"}));
    const std::string printed = call(path("build/platform"), {config});
    Texts lines{"step cycles: " + result["cycles"].dump()};
    for (const auto& recall : result["recalls"]) {
      Texts said = recall["output"];
      if (recall["stop"] != "steps") said.push_back(recall["stop"]);
      lines.push_back("recall: " + joined(said, " "));
    }
    const auto& prediction = result["predictions"][0];
    Texts said = prediction["answers"];
    for (std::size_t at = 0; at < said.size(); ++at) {
      if (said[at] == "frame") said[at] = prediction["output"][at];
    }
    lines.push_back("predict: " + joined(said, " "));
    for (const std::string& line : lines)
      EXPECT_NE(printed.find(line + "\n"), std::string::npos) << line << " is not in\n" << printed;
  }
}

TEST_F(PackageTest, TheDebianPackageRunsThePapersExample) {
  call("cpack", {"--config", build_path("CPackConfig.cmake"), "-B", "packed"});
  const std::string package = "packed/tapline_" + std::string{version()} + "_" +
                              std::string{trimmed(call("dpkg", {"--print-architecture"}))} + ".deb";
  const std::string depends = call("dpkg-deb", {"--field", package, "Depends"});
  for (const char* needed : {"graphviz", "libsystemc", "libyaml-cpp0", "libfreetype6"})
    EXPECT_NE(depends.find(needed), std::string::npos) << depends;
  call("dpkg-deb", {"--extract", package, "root"});
  EXPECT_NE(read("root/usr/share/doc/tapline/copyright").find("Apache License"), std::string::npos);

  const Sandbox empty;
  const std::string program = path("root/usr/bin/tapline");
  EXPECT_EQ(run_process(program, {"examples", "paper-1999"}, {.folder = empty.path()}).status, 0);
  const ProcessResult ran =
      run_process(program, {"run", "paper-1999.yaml", "--json"}, {.folder = empty.path()});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(spelled(nlohmann::json::parse(ran.out)["recalls"][0]), "BCDEFGHIA");
}

}  // namespace
}  // namespace tapline::testing
