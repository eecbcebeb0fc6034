// A tapline system inside your own simulation. A module of your own teaches it a dot that moves along a row
// of pixels, shows it the first two frames, and prints what it recalls.
#include <iostream>
#include <systemc>

#include "sim/run/driver.hpp"
#include "sim/run/test_bench.hpp"
#include "topologies/config/yaml.hpp"
#include "topologies/elaborate/system.hpp"
#include "topologies/netlist/topology.hpp"

namespace {

using namespace tapline;

constexpr Shape row{6, 1};

class Host : public sc_core::sc_module {
 public:
  Host(const sc_core::sc_module_name& name, Driver& driver, FrameStore& frames)
      : sc_core::sc_module(name), driver_(driver), frames_(frames) {
    SC_HAS_PROCESS(Host);
    SC_THREAD(run);
  }

 private:
  void run() {
    Sequence dot;
    for (std::size_t position = 0; position < row.pixels(); ++position) {
      std::vector<std::uint8_t> pixels(row.pixels());
      pixels[position] = 255;
      dot.push_back(frames_.intern(pixels));
    }
    // Each call waits for as long as the hardware would take.
    driver_.learn({.cs = dot, .us = {}});
    driver_.settle();
    Sequence recalled;
    const Stop stop = driver_.recall(Sequence{dot[0], dot[1]}, Steps{10}, recalled);

    for (const FrameId frame : recalled) {
      for (const std::uint8_t pixel : frames_[frame]) std::cout << (pixel == 0 ? '.' : '#');
      std::cout << '\n';
    }
    std::cout << name_of(stop) << '\n';
    std::cout << driver_.counts().cycles.count << " cycles, " << sc_core::sc_time_stamp() << '\n';
  }

  Driver& driver_;
  FrameStore& frames_;
};

}  // namespace

extern "C" int sc_main(int /*argc*/, char** /*argv*/) {
  const Registry registry = shipped_kinds();
  Inputs inputs;
  const Netlist netlist =
      build_netlist(find_topology(Node::scalar("mann"), inputs),
                    parse_yaml("{networks: 2, net.lanes: 2}", "settings"), registry, row, row);

  FrameStores stores;
  System memory("memory", netlist, stores, {.clock = {.period = Picoseconds{2000}}, .pixel_bits = Bits{1}});
  TestBench bench("bench", memory.terminals());
  Driver driver(netlist, bench);
  const Host host("host", driver, stores.of_size(row.pixels()));
  sc_core::sc_start();
  return 0;
}
