// The whole tapline command line, with two more kinds of module.
#include "sim/cli/main.hpp"

tapline::Kind hamming_network_kind();
tapline::Kind long_wire_kind();

extern "C" int sc_main(int argc, char** argv) {
  tapline::Registry registry = tapline::shipped_kinds();
  registry.add(hamming_network_kind());
  registry.add(long_wire_kind());
  return tapline::main(argc, argv, registry);
}
