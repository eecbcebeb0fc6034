// A tapline netlist inside your own sc_main. A host module of your own teaches it a dot that moves along a
// row of pixels, shows it the first two frames, and prints what it recalls.
#include <deque>
#include <iostream>
#include <systemc>

#include "topologies/config/yaml.hpp"
#include "topologies/elaborate/system.hpp"
#include "topologies/netlist/topology.hpp"

namespace {

using namespace tapline;

constexpr Shape row{6, 1};

struct Step {
  Token cs;
  Token us;
};

/// docs/timing.md lists the modes, and the order in which a system expects them.
std::deque<Step> learn_then_recall(const Sequence& frames) {
  const Step clear{{Mode::clear}, {Mode::clear}};
  std::deque<Step> steps{clear};
  for (const FrameId frame : frames)
    steps.push_back({{Mode::learn, Content::frame, frame}, {Mode::learn, Content::frame, frame}});
  steps.push_back({{Mode::learn, Content::end}, {Mode::learn, Content::end}});
  steps.push_back({{Mode::settle}, {Mode::settle}});
  steps.push_back(clear);
  for (std::size_t position = 0; position <= frames.size(); ++position) {
    const Token cs = position < 2 ? Token{Mode::recall, Content::frame, frames[position]}
                                  : Token{Mode::recall, Content::absent};
    steps.push_back({cs, {Mode::recall}});
  }
  return steps;
}

class Host : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Host);

  Host(const sc_core::sc_module_name& name, const Wiring& terminals, const FrameStore& frames,
       std::deque<Step> steps)
      : sc_core::sc_module(name),
        cs_(terminals, "cs"),
        us_(terminals, "us"),
        out_(terminals, "out"),
        answer_(terminals, "answer"),
        frames_(frames),
        steps_(std::move(steps)) {
    clk_(terminals.clock.signal());
    SC_METHOD(on_edge);
    sensitive << clk_.pos();
    dont_initialize();
  }

 private:
  void on_edge() {
    if (started_) {
      if (!all_of(cs_.taken(), us_.taken(), out_.received(), answer_.received())) return;
      if (steps_.front().cs.content == Content::absent) show(out_.value());
      steps_.pop_front();
    }
    started_ = true;
    if (steps_.empty()) {
      sc_core::sc_pause();
      return;
    }
    cs_.offer(steps_.front().cs);
    us_.offer(steps_.front().us);
    out_.accept();
    answer_.accept();
  }

  void show(const Token& token) const {
    if (token.is_frame()) {
      for (const std::uint8_t pixel : frames_[token.frame]) std::cout << (pixel == 0 ? '.' : '#');
    } else {
      std::cout << name_of(token.content);
    }
    std::cout << '\n';
  }

  sc_core::sc_in<bool> clk_{"clk"};
  Output<Token> cs_;
  Output<Token> us_;
  Input<Token> out_;
  Input<Token> answer_;
  const FrameStore& frames_;
  std::deque<Step> steps_;
  bool started_ = false;
};

}  // namespace

extern "C" int sc_main(int /*argc*/, char** /*argv*/) {
  const Registry registry = shipped_kinds();
  Inputs inputs;
  const Netlist netlist =
      build_netlist(find_topology(Node::scalar("mann"), inputs),
                    parse_yaml("{networks: 2, net.lanes: 2}", "settings"), registry, row, row);

  FrameStores stores;
  FrameStore& frames = stores.of_size(row.pixels());
  Sequence dot;
  for (std::size_t position = 0; position < row.pixels(); ++position) {
    std::vector<std::uint8_t> pixels(row.pixels());
    pixels[position] = 255;
    dot.push_back(frames.intern(pixels));
  }

  System memory("memory", netlist, stores, {.clock = {.period = Picoseconds{2000}}, .pixel_bits = Bits{1}});
  const Host host("host", memory.terminals(), frames, learn_then_recall(dot));
  sc_core::sc_start();
  memory.clock().rethrow();
  std::cout << memory.clock().now().count << " cycles\n";
  return 0;
}
