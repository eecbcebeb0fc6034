// A plain clocked sc_module in a tapline netlist. It runs on every rising edge, and passes each token on
// after a fixed number of cycles.
#include <systemc>

#include "modules/core/kind.hpp"
#include "modules/kernel/ports.hpp"
#include "verilog.hpp"

namespace {

using namespace tapline;

class LongWire : public sc_core::sc_module, public Behaviour {
 public:
  SC_HAS_PROCESS(LongWire);

  // tapline has already named the module, so there is no sc_module_name to pass on.
  explicit LongWire(const Wiring& wiring)
      : in_(wiring, "in"),
        out_(wiring, "out"),
        latency_(wiring.setup.parameters.whole("latency")),
        bits_(wiring.setup.ports.at("in").shape.pixels() * wiring.setup.pixel_bits) {
    clk_(wiring.clock.signal());
    SC_METHOD(on_edge);
    sensitive << clk_.pos();
    dont_initialize();
  }

  // Only these two need `Behaviour`. This one gives the module an area, and its Verilog its parameters.
  Hardware hardware(const Capacity& /*upstream*/) const override {
    return {.registers = {{"token", bits_}}, .parameters = {{"BITS", bits_.count}, {"LATENCY", latency_}}};
  }

  // It keeps no frames but those in its ports, which tapline knows of.
  void list_frames(HeldFrames& /*held*/) const override {}

 private:
  void on_edge() {
    if (!listening_) {
      if (!out_.taken()) return;
      in_.accept();
      listening_ = true;
      waited_ = 0;
    } else if (in_.received() && waited_++ == latency_) {
      out_.offer(in_.value());
      listening_ = false;
    }
  }

  sc_core::sc_in<bool> clk_{"clk"};
  Input<Token> in_;
  Output<Token> out_;
  std::uint64_t latency_;
  Bits bits_;
  std::uint64_t waited_ = 0;
  bool listening_ = false;
};

}  // namespace

Kind long_wire_kind() {
  return {
      .name = "long_wire",
      .description = "A registered link: it adds cycles to each step, but no steps of delay.",
      .ports = {{"in", Direction::input, ChannelType::token, "The near end."},
                {"out", Direction::output, ChannelType::token, "The far end."}},
      .parameters = {whole_parameter("latency", 4, 0, 1000, "cycles", "From taking a token to offering it.")},
      .make = [](const Wiring& wiring) { return std::make_shared<LongWire>(wiring); },
      .keeps_binary = [](const Parameters&) { return true; },
      .verilog = Verilog{.module = "long_wire", .files = {own_verilog_file("long_wire.v")}}};
}
