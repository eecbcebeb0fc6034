#include "sim/cli/main.hpp"

extern "C" int sc_main(int argc, char** argv) { return tapline::main(argc, argv, tapline::shipped_kinds()); }
