#include "sim/sweep/plan/shell_words.hpp"

#include <algorithm>
#include <cctype>

namespace tapline::sweeps {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view{"_-+=.,/:%@"}.find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string{text};
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string{"'\\''"} : std::string{letter};
  return word + "'";
}

std::string shell_path(const std::string& path) {
  return shell_word(path.starts_with('-') ? "./" + path : path);
}

std::string set_option(std::string_view setting) { return " --set " + shell_word(setting); }

}  // namespace tapline::sweeps
