#pragma once

#include <string>
#include <string_view>

namespace tapline::sweeps {

/// One word that a POSIX shell reads as this text.
std::string shell_word(std::string_view text);
/// The same for a path, which no program then takes for an option.
std::string shell_path(const std::string& path);
/// What a shell command needs to make a `KEY=VALUE` setting.
std::string set_option(std::string_view setting);

}  // namespace tapline::sweeps
