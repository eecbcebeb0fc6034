// What docs/architecture.md says of the sources.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>

#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

/// From each folder of the product to the others whose headers it includes.
using Uses = std::map<std::string, std::set<std::string>>;

Uses folder_uses() {
  namespace fs = std::filesystem;
  constexpr std::string_view directive = "#include \"";
  Uses uses;
  for (const char* layer : {"modules", "topologies", "sim"}) {
    for (const auto& file : fs::recursive_directory_iterator(source_path(layer))) {
      if (file.path().extension() != ".cpp" && file.path().extension() != ".hpp") continue;
      const std::string folder = fs::relative(file.path().parent_path(), source_path("."));
      std::istringstream text(read_file(file.path()));
      for (std::string line; std::getline(text, line);) {
        if (line.starts_with(directive))
          uses[folder].insert(fs::path(line.substr(directive.size())).parent_path());
      }
      uses[folder].erase(folder);
    }
  }
  return uses;
}

TEST(Architecture, NoFoldersUseEachOther) {
  Uses left = folder_uses();
  ASSERT_TRUE(left.at("sim/run").contains("modules/kernel"));
  // Folders that use none of those left are taken away. Any that remain are on a loop, or above one.
  for (bool progress = true; progress;) {
    const Uses before = left;
    progress =
        std::erase_if(left, [&](const auto& folder) {
          return std::ranges::none_of(folder.second, [&](const auto& used) { return before.contains(used); });
        }) > 0;
  }
  EXPECT_EQ(left, Uses{});
}

TEST(Architecture, LayersAndFamiliesUseOnlyWhatIsBelowThem) {
  const std::vector<std::string> families{"modules/gates", "modules/delays", "modules/dictionaries",
                                          "modules/networks", "modules/comparators"};
  for (const auto& [folder, others] : folder_uses()) {
    for (const std::string& used : others) {
      SCOPED_TRACE(::testing::Message() << folder << " uses " << used);
      EXPECT_TRUE(!used.starts_with("sim") || folder.starts_with("sim"));
      EXPECT_TRUE(!used.starts_with("topologies") || !folder.starts_with("modules"));
      for (const std::string& family : families)
        EXPECT_TRUE(!used.starts_with(family) || folder.starts_with(family));
    }
  }
}

}  // namespace
}  // namespace tapline::testing
