// What docs/architecture.md says of the sources.
#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <iomanip>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

#include "modules/core/kind.hpp"
#include "modules/core/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"
#include "topologies/netlist/topology.hpp"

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
  const std::vector<std::string> families{"modules/gates",    "modules/delays",      "modules/dictionaries",
                                          "modules/networks", "modules/comparators", "modules/detectors"};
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

/// The texts in double quotes on the lines of a source that are neither comments nor includes.
std::vector<std::string> literals_in(const std::string& source) {
  std::vector<std::string> literals;
  std::istringstream text(source);
  for (std::string line; std::getline(text, line);) {
    if (trimmed(line).starts_with("//") || line.starts_with("#include")) continue;
    std::istringstream rest(line);
    for (std::string literal; rest.ignore(std::ssize(line), '"') && rest.unget() && rest.peek() == '"';) {
      if (rest >> std::quoted(literal)) literals.push_back(literal);
    }
  }
  return literals;
}

std::set<std::string> words_in(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
  std::istringstream words(text);
  return {std::istream_iterator<std::string>{words}, {}};
}

// A sentence may advise a shipped topology, whose name may also be a kind's. Sweeps and searches name
// neither. In a sentence, "detector" is the word for any kind that `detects`.
TEST(Architecture, NothingInSimKnowsAKindByName) {
  ASSERT_EQ(literals_in(R"(if (name == "mcpn") say("a \"b\"");)"),
            (std::vector<std::string>{"mcpn", "a \"b\""}));
  const Registry registry = shipped_kinds();
  for (const auto& file : std::filesystem::recursive_directory_iterator(source_path("sim"))) {
    if (!std::set<std::string>{".cpp", ".hpp", ".js"}.contains(file.path().extension())) continue;
    const bool chooses = file.path().string().starts_with(source_path("sim/sweep"));
    for (const std::string& literal : literals_in(read_file(file.path()))) {
      const bool is_sentence = literal.find(' ') != std::string::npos;
      for (const std::string& word : words_in(literal)) {
        const bool is_kind = registry.find(word) != nullptr && (word != "detector" || !is_sentence);
        EXPECT_FALSE(is_shipped_topology(word) ? chooses || (is_kind && !is_sentence) : is_kind)
            << file.path() << ": " << literal;
      }
    }
  }
}

/// The classes and enums that a source defines at the left margin, outside unnamed namespaces.
std::vector<std::string> types_defined_in(const std::string& source) {
  std::vector<std::string> types;
  std::vector<std::string> namespaces;
  std::istringstream text(source);
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("}  // namespace")) namespaces.pop_back();
    if (!line.ends_with("{") && !line.ends_with("};")) continue;
    std::istringstream words(line.starts_with("enum class") ? line.substr(5) : line);
    std::string keyword;
    std::string name;
    words >> keyword >> name;
    if (keyword == "namespace") namespaces.push_back(name);
    if ((keyword == "class" || keyword == "struct") && !line.starts_with(' ') &&
        !name.starts_with("alignas") && std::ranges::count(namespaces, "{") == 0)
      types.push_back(joined(namespaces, "::").append("::").append(name));
  }
  return types;
}

// The linker would silently use one class's inline functions, such as its destructor, for both.
TEST(Architecture, NoTwoTypesShareAName) {
  std::map<std::string, std::string> files;
  for (const char* layer : {"modules", "topologies", "sim", "python", "tests"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(source_path(layer))) {
      if (file.path().extension() != ".cpp" && file.path().extension() != ".hpp") continue;
      for (const std::string& type : types_defined_in(read_file(file.path()))) {
        const auto [first, is_new] = files.emplace(type, file.path());
        EXPECT_TRUE(is_new) << type << " is in " << first->second << " and " << file.path();
      }
    }
  }
  EXPECT_TRUE(files.contains("tapline::Driver"));
  EXPECT_TRUE(files.contains("tapline::Stop"));
}

}  // namespace
}  // namespace tapline::testing
