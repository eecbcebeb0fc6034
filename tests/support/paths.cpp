#include "tests/support/paths.hpp"

namespace tapline::testing {

std::string source_path(const std::string& relative) { return TAPLINE_SOURCE_DIR "/" + relative; }

std::string build_path(const std::string& relative) { return TAPLINE_BINARY_DIR "/" + relative; }

}  // namespace tapline::testing
