#pragma once

#include <unistd.h>

#include "tests/support/sandbox.hpp"

namespace tapline::testing {

/// Loads a page, given by its full path, in headless Chromium. The output is its DOM once its scripts have
/// run.
inline ProcessResult open_in_browser(const Sandbox& sandbox, const std::string& page) {
  std::vector<std::string> arguments{"--headless",
                                     "--disable-gpu",
                                     "--disable-quic",
                                     "--no-first-run",
                                     "--disable-background-networking",
                                     "--disable-component-update",
                                     "--disable-sync",
                                     "--window-size=1280,900",
                                     "--user-data-dir=" + sandbox.path("profile"),
                                     "--dump-dom",
                                     "file://" + page};
  if (::geteuid() == 0) arguments.emplace_back("--no-sandbox");
  return run_process(find_program("chromium", "chromium"), arguments);
}

}  // namespace tapline::testing
