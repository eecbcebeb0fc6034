#pragma once

#include "modules/core/kind.hpp"

namespace tapline {

/// The whole command line, with these kinds. Call it from `sc_main`; it returns the exit status.
int main(int argc, char** argv, const Registry& registry);

}  // namespace tapline
