// Runs what the manual shows, a page at a time in an empty folder.
//
// A `yaml` block whose first line is `# NAME.yaml` is saved under that name, and one with a script is run. An
// `sh` block is run by bash. Blocks marked otherwise (`yml`, `console`) are fragments, or need more than a
// test has.
#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>
#include <sstream>

#include "modules/core/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

struct Block {
  std::string language;
  std::string text;
};

std::vector<Block> blocks_of(const std::string& page) {
  std::vector<Block> blocks;
  std::istringstream lines(page);
  bool inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) blocks.push_back({line.substr(3), ""});
    } else if (inside) {
      blocks.back().text += line + "\n";
    }
  }
  return blocks;
}

std::vector<std::filesystem::path> pages() {
  std::vector<std::filesystem::path> found{source_path("README.md")};
  for (const auto& file : std::filesystem::directory_iterator(source_path("docs"))) {
    if (file.path().extension() == ".md") found.push_back(file.path());
  }
  return found;
}

/// The commands that try a block out, after saving it if it is a file. Empty if there is nothing to run.
std::string commands_for(const Block& block, const Sandbox& sandbox) {
  if (block.language == "sh") return block.text;
  if (block.language != "yaml") return "";
  const std::string first_line = block.text.substr(0, block.text.find('\n'));
  const bool named = first_line.starts_with("# ") && first_line.ends_with(".yaml");
  const std::string name = named ? first_line.substr(2) : "block.yaml";
  sandbox.write(name, block.text);
  return ("\n" + block.text).find("\nscript:") == std::string::npos ? "" : "tapline run " + name;
}

TEST(Manual, ItsConfigsAndCommandsRun) {
  int ran = 0;
  for (const auto& page : pages()) {
    const Sandbox sandbox;
    for (const Block& block : blocks_of(read_file(page))) {
      const std::string commands = commands_for(block, sandbox);
      if (commands.empty()) continue;
      const ProcessResult result = run_process(
          "/bin/bash", {"-eo", "pipefail", "-c", "PATH=$0:/usr/bin:$PATH\n" + commands, build_path("bin")},
          {.folder = sandbox.path()});
      EXPECT_EQ(result.status, 0) << page << "\n" << block.text << result.err;
      ++ran;
    }
  }
  EXPECT_GE(ran, 10);
}

/// As GitHub makes them from headings.
std::set<std::string> anchors_of(const std::string& page) {
  std::set<std::string> anchors;
  std::istringstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#')) continue;
    std::string anchor = lower_case(line.substr(line.find(' ') + 1));
    std::ranges::replace(anchor, ' ', '-');
    std::erase_if(anchor, [](unsigned char letter) {
      return std::ispunct(letter) != 0 && letter != '-' && letter != '_';
    });
    anchors.insert(anchor);
  }
  return anchors;
}

TEST(Manual, ItsLinksLeadToFilesAndHeadings) {
  for (const auto& page : pages()) {
    const std::string text = read_file(page);
    for (std::size_t link = text.find("]("); link != std::string::npos; link = text.find("](", link + 1)) {
      const std::string target = text.substr(link + 2, text.find(')', link) - link - 2);
      if (target.find("://") != std::string::npos || target.find(' ') != std::string::npos) continue;
      const std::size_t mark = target.find('#');
      const std::filesystem::path file = mark == 0 ? page : page.parent_path() / target.substr(0, mark);
      EXPECT_TRUE(
          std::filesystem::exists(file) &&
          (mark == std::string::npos || anchors_of(read_file(file)).contains(target.substr(mark + 1))))
          << page << ": " << target;
    }
  }
}

}  // namespace
}  // namespace tapline::testing
