// The registers, ports and error responses of a device, by docs/tlm.md.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <deque>
#include <set>

#include "modules/kernel/ports.hpp"
#include "sim/session/live_experiment.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/tlm/rig.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

using sc_core::sc_start;
using sc_core::sc_time_stamp;
using sc_core::wait;
using Port = DeviceRig::Port;

enum Address : std::uint16_t {
  status = 0x2c,
  control = 0x30,
  interrupt_enable = 0x34,
  interrupt_status = 0x38,
  reply_threshold = 0x3c,
  command_room = 0x40,
  reply_words = 0x44,
  clock_cycles = 0x48,
  step_cycles = 0x50,
};

// Frames of 4x2 pixels take one byte each.
constexpr std::uint8_t frame_a = 0x0f;
constexpr std::uint8_t frame_b = 0x35;
const Bytes learn_ab{0x00, 0x12, frame_a, 0x12, frame_b, 0x22, 0x03};
const Bytes recall_from_a{0x00, 0x14, frame_a, 0x54};

/// Passes tokens on a cycle later, as a plain clocked module. With `throws`, a step of recall is too much for
/// it.
class Relay final : public sc_core::sc_module {
 public:
  explicit Relay(const Wiring& wiring)
      : clock_(wiring.clock),
        in_(wiring, "in"),
        out_(wiring, "out"),
        throws_(wiring.setup.parameters.is_on("throws")) {
    SC_HAS_PROCESS(Relay);
    SC_METHOD(on_edge);
    sensitive << clock_.signal().posedge_event();
    dont_initialize();
  }

 private:
  void on_edge() {
    if (!listening_) {
      listening_ = out_.taken();
      if (listening_) in_.accept();
    } else if (in_.received()) {
      if (throws_ && in_.value().mode == Mode::recall)
        clock_.guard([] { throw std::runtime_error("a broken relay"); });
      out_.offer(in_.value());
      listening_ = false;
    }
  }

  Clock& clock_;
  Input<Token> in_;
  Output<Token> out_;
  bool throws_;
  bool listening_ = false;
};

const std::string with_relay = R"(topology: {
  modules: {gate: {kind: input_gate}, line: {kind: delay_line}, net: {kind: mcpn}, vote: {kind: set_comparator},
            relay: {kind: relay}},
  connections: [cs -> gate.external, gate.out -> line.in, line.out -> net.cs, us -> net.us, net.out -> vote.in,
                vote.out -> relay.in, relay.out -> gate.feedback, relay.out -> answer]})";

class DeviceTest : public ::testing::Test {
 protected:
  DeviceTest() {
    registry.add({.name = "relay",
                  .ports = {{"in", Direction::input}, {"out", Direction::output}},
                  .parameters = {switch_parameter("throws", false, "")},
                  .make = [](const Wiring& wiring) { return std::make_shared<Relay>(wiring); },
                  .keeps_binary = always_binary});
  }

  DeviceRig& rig_for(const Experiment& experiment, DeviceOptions options = {}) {
    return rigs.emplace_back(("rig_" + std::to_string(rigs.size())).c_str(), experiment, options);
  }
  DeviceRig& rig_of(const std::string& design = "topology: mann", DeviceOptions options = {}) {
    return rig_for(experiment_for(parse_yaml("{pixel_bits: 1, " + design + "}", "config"), registry, {4, 2}),
                   options);
  }

  static void learn(Port& port) {
    port.send(learn_ab);
    EXPECT_EQ(port.receive(5), Bytes(5));
  }
  /// The frame that follows A, or else 0.
  static std::uint8_t recall(Port& port) {
    port.send(recall_from_a);
    return port.receive(3).back() == 1 ? port.receive(1)[0] : 0;
  }
  static void pulse_reset(DeviceRig& rig, double nanoseconds = 10) {
    rig.reset.write(true);
    wait(ns(nanoseconds));
    rig.reset.write(false);
    wait(ns(10));
  }

  Registry registry = shipped_kinds();
  std::deque<DeviceRig> rigs;
};

TEST_F(DeviceTest, TellsADriverItsSizes) {
  const Experiment experiment =
      experiment_for(parse_yaml("{topology: classifier, set: {networks: 2}, word_bits: 16}", "config"),
                     registry, {5, 3}, Shape{7, 2});
  rig_for(experiment, {.fifo_words = 9}).start([](Port& port) {
    using Facts = std::array<std::uint32_t, 11>;
    EXPECT_EQ(port.read<Facts>(0), (Facts{0x5441504c, 1, 16, 8, 5, 3, 7, 2, 14, 2, 9}));
    EXPECT_EQ(port.read(command_room), 9);
    EXPECT_EQ(port.read(status), 0);
    EXPECT_EQ(port.read<std::uint64_t>(clock_cycles), 13);
  });
  EXPECT_THROW(Device<64>("empty", experiment, {.fifo_words = 0}), InputError);
  sc_start();
}

TEST_F(DeviceTest, ACommandTakesItsStepAndTheCyclesOfTheStream) {
  DeviceRig& rig = rig_of();
  rig.start([&](Port& port) {
    learn(port);
    port.send({0x00, 0x14, frame_a});
    port.receive(2);
    port.write(interrupt_status, 2);
    port.write(interrupt_enable, 2);
    wait(ns(1000));
    port.write(interrupt_status, 2);
    const auto before = port.read<std::uint64_t>(step_cycles);
    EXPECT_FALSE(rig.interrupt.read());

    const sc_core::sc_time start = port.local_time();
    port.send({0x14, frame_b});
    EXPECT_EQ(port.read(status), 1);
    wait(rig.interrupt.posedge_event());
    const sc_core::sc_time took = sc_time_stamp() - start;
    const auto step = static_cast<double>(port.read<std::uint64_t>(step_cycles) - before);
    // The FIFO, the 6 cycles of docs/verilog.md, and one word of frame each way.
    EXPECT_EQ(took, ns(10 * (step + 1 + 6 + 2)));
    EXPECT_EQ(port.read(status), 0);
    EXPECT_EQ(port.receive(2), (Bytes{1, frame_b}));
  });
  sc_start();
}

TEST_F(DeviceTest, InterruptsFollowTheirEnablesThresholdAndAcknowledgement) {
  DeviceRig& rig = rig_of();
  rig.start([&](Port& port) {
    port.write(reply_threshold, 3);
    port.write(interrupt_enable, 1);
    port.send(learn_ab);
    wait(rig.interrupt.posedge_event());
    EXPECT_EQ(port.read(reply_words), 3);
    // More commands wait, so it is not done.
    EXPECT_EQ(port.read(interrupt_status), 1);
    wait(ns(1e5));
    EXPECT_EQ(port.read(interrupt_status), 3);
    port.receive(3);
    EXPECT_FALSE(rig.interrupt.read());
    port.write(interrupt_enable, 3);
    EXPECT_TRUE(rig.interrupt.read());
    port.write(interrupt_status, 3);
    EXPECT_FALSE(rig.interrupt.read());
    EXPECT_EQ(port.read(interrupt_status), 0);
  });
  sc_start();
}

TEST_F(DeviceTest, FullFifosHoldTheWriterBack) {
  DeviceRig& rig = rig_of("topology: mann", {.fifo_words = 4});
  sc_core::sc_time sent_at;
  rig.start([&](Port& port) {
    // Four replies fill their FIFO, a fifth waits for room, and four commands fill theirs.
    port.send(Bytes(9, 0x00));
    wait(ns(1e4));
    EXPECT_EQ(port.read(command_room), 0);
    EXPECT_EQ(port.read(reply_words), 4);
    port.send({0x00});
    sent_at = port.local_time();
  });
  rig.start([&](Port& port) {
    wait(ns(1e6));
    EXPECT_EQ(port.receive(10), Bytes(10));
  });
  sc_start();
  EXPECT_GT(sent_at, ns(1e6));
}

TEST_F(DeviceTest, CausesNoEventsWhileIdle) {
  for (const std::string& design : {std::string{"topology: mann"}, with_relay}) {
    rig_of(design).start([](Port& port) {
      port.write(interrupt_enable, 7);
      learn(port);
      EXPECT_EQ(recall(port), frame_b);
    });
  }
  sc_start();
  EXPECT_FALSE(sc_core::sc_pending_activity());
  const auto deltas = sc_core::sc_delta_count();
  sc_start(1, sc_core::SC_SEC);
  EXPECT_EQ(sc_core::sc_delta_count(), deltas);
}

TEST_F(DeviceTest, AChangeOrStopOfTheClockMovesWorkThatIsUnderWay) {
  std::array<sc_core::sc_time, 3> done_at;
  std::array<std::uint64_t, 3> cycles{};
  for (std::size_t run = 0; run < 3; ++run) {
    DeviceRig& rig = rig_of();
    rig.start([&, run](Port& port) {
      port.write(interrupt_enable, 2);
      port.send(learn_ab);
      wait(rig.interrupt.posedge_event());
      done_at[run] = sc_time_stamp();
      cycles[run] = port.read<std::uint64_t>(clock_cycles);
    });
    if (run == 0) continue;
    rig.start([&, run](Port& /*port*/) {
      wait(ns(500));
      rig.period.write(run == 1 ? ns(30) : ns(0));
      wait(ns(7777));
      if (run == 2) rig.period.write(ns(10));
    });
  }
  sc_start();
  ASSERT_GT(done_at[0], ns(1000));
  EXPECT_EQ(done_at[1], ns(500) + 3 * (done_at[0] - ns(500)));
  EXPECT_EQ(done_at[2], done_at[0] + ns(7777));
  EXPECT_THAT(cycles, ::testing::Each(done_at[0].value() / ns(10).value()));
}

TEST_F(DeviceTest, AnAccessWaitsForAStoppedClock) {
  const sc_core::sc_clock plain("plain", ns(4));
  DeviceRig& rig = rig_of();
  rig.start([&](Port& port) {
    rig.period.write(ns(0));
    wait(ns(50));
    EXPECT_EQ(port.read<std::uint64_t>(clock_cycles), 0);
    EXPECT_EQ(port.local_time(), ns(100 + 2 * 4));
  });
  sc_start(ns(100));
  rig.period.write(plain.period());
  sc_start(ns(100));
}

TEST_F(DeviceTest, AResetEmptiesEveryDesignAtAnyMoment) {
  const std::vector<std::string> designs{"topology: mann",    "topology: tagged",
                                         "topology: tracker", "topology: coded",
                                         "topology: aligner", "topology: coded, set: {core: tracker}",
                                         with_relay};
  for (const std::string& design : designs) {
    DeviceRig& rig = rig_of(design);
    rig.start([&rig, &design](Port& port) {
      // In the middle of a command, of a step, and of a reply.
      for (const Bytes& last : {Bytes{0x12}, learn_ab, recall_from_a}) {
        learn(port);
        EXPECT_EQ(recall(port), frame_b) << design;
        port.write(interrupt_enable, 7);
        port.send(last);
        wait(ns(last == recall_from_a ? 1e5 : 100));
        pulse_reset(rig);
        EXPECT_FALSE(rig.interrupt.read());
        using Registers = std::array<std::uint32_t, 11>;
        EXPECT_EQ(port.read<Registers>(status), (Registers{0, 0, 0, 0, 1, 1024, 0, 1, 0, 0, 0})) << design;
        EXPECT_EQ(recall(port), 0) << design;
      }
      learn(port);
      port.write(control, 2);
      EXPECT_EQ(recall(port), 0) << design;
    });
  }
  sc_start();
}

TEST_F(DeviceTest, AResetNeedsARisingEdgeAndEndsWaitingTransactions) {
  DeviceRig& rig = rig_of();
  rig.start([&](Port& port) {
    learn(port);
    wait(ns(1));
    pulse_reset(rig, 8);
    EXPECT_EQ(recall(port), frame_b);
    Bytes word(1);
    EXPECT_EQ(port.transfer(tlm::TLM_READ_COMMAND, 0x2000, word), tlm::TLM_GENERIC_ERROR_RESPONSE);
    EXPECT_EQ(sc_time_stamp(), ns(1e6 + 10));
    EXPECT_EQ(port.transfer(tlm::TLM_WRITE_COMMAND, 0x1000, word), tlm::TLM_GENERIC_ERROR_RESPONSE);
  });
  rig.start([&](Port& /*port*/) {
    wait(ns(1e6));
    pulse_reset(rig, 100);
  });
  sc_start();
}

TEST_F(DeviceTest, ASavedMemoryIsThereFromTheStartAndOutlastsAReset) {
  const Sandbox sandbox;
  sandbox.write("frames.csv", "255,255,255,255,0,0,0,0\n255,0,255,0,255,255,0,0\n0,0,0,0,0,0,255,255\n");
  const std::string config =
      "{topology: coded, patterns: {file: frames.csv, size: 4x2}, script: [learn: [0, 1]]}";
  sandbox.result(config, {"--save", "ab.memory"});
  DeviceRig& rig = rig_for(experiment_from_memory(parse_yaml("{topology: coded, pixel_bits: 1}", "config"),
                                                  registry, sandbox.path("ab.memory")));
  rig.start([&](Port& port) {
    EXPECT_EQ(recall(port), frame_b);
    port.send({0x00, 0x12, 0xc0, 0x12, 0x81});
    port.receive(3);
    pulse_reset(rig);
    EXPECT_EQ(recall(port), frame_b);
    port.send({0x00, 0x14, 0xc0, 0x54});
    EXPECT_EQ(port.receive(4).back(), 0x81);
  });
  sc_start();
}

TEST_F(DeviceTest, SaysThatItIsFullUntilTheNextClear) {
  rig_of("topology: mann, set: {net.capacity: 1}").start([](Port& port) {
    port.send({0x00, 0x12, frame_a, 0x12, frame_b, 0x22});
    EXPECT_EQ(port.receive(4), (Bytes{0, 0, 0, 16}));
    EXPECT_EQ(port.read(status) & 16U, 16);
    port.send({0x00});
    EXPECT_EQ(port.receive(1), Bytes{0});
    EXPECT_EQ(port.read(status) & 16U, 0);
  });
  sc_start();
}

TEST_F(DeviceTest, AReservedHeaderHaltsItUntilAFlushThatKeepsTheMemory) {
  sc_core::sc_report_handler::set_actions("/tapline/bad command", sc_core::SC_DO_NOTHING);
  const std::set<int> known{0x00, 0x11, 0x12, 0x1a, 0x22, 0x2a, 0x03, 0x14, 0x04, 0x24, 0x54};
  DeviceRig& rig = rig_of();
  rig.start([&](Port& port) {
    learn(port);
    port.write(interrupt_enable, 4);
    for (int header = 0; header < 256; ++header) {
      if (known.contains(header & 0x7f)) continue;
      port.send({0x00, static_cast<std::uint8_t>(header), 0x00});
      wait(rig.interrupt.posedge_event());
      EXPECT_EQ(port.read(status), 2);
      Bytes word(1);
      EXPECT_EQ(port.transfer(tlm::TLM_WRITE_COMMAND, 0x1000, word), tlm::TLM_GENERIC_ERROR_RESPONSE);
      EXPECT_EQ(port.receive(1), Bytes{0});
      EXPECT_EQ(port.transfer(tlm::TLM_READ_COMMAND, 0x2000, word), tlm::TLM_GENERIC_ERROR_RESPONSE);
      port.write(interrupt_status, 4);
      EXPECT_FALSE(rig.interrupt.read());
      port.write(control, 1);
    }
    EXPECT_EQ(recall(port), frame_b);
  });
  sc_start();
  EXPECT_EQ(sc_core::sc_report_handler::get_count("/tapline/bad command"), 234);
}

TEST_F(DeviceTest, AnExceptionInTheDesignIsASystemCErrorAndAStatus) {
  sc_core::sc_report_handler::set_actions("/tapline/failed", sc_core::SC_CACHE_REPORT);
  DeviceRig& broken = rig_of(with_relay + ", set: {relay.throws: true}");
  broken.start([&](Port& port) {
    port.write(interrupt_enable, 4);
    port.send({0x54});
    wait(broken.interrupt.posedge_event());
    EXPECT_EQ(port.read(status), 4);
    port.write(control, 1);
    port.send({0x00});
    Bytes word(1);
    EXPECT_EQ(port.transfer(tlm::TLM_READ_COMMAND, 0x2000, word), tlm::TLM_GENERIC_ERROR_RESPONSE);
  });
  rig_of().start([](Port& port) {
    learn(port);
    EXPECT_EQ(recall(port), frame_b);
  });
  sc_start();
  EXPECT_EQ(sc_core::sc_report_handler::get_count("/tapline/failed"), 2);
}

TEST_F(DeviceTest, BadTransactionsGetTheirErrorAndChangeNothing) {
  rig_of("topology: mann, word_bits: 16").start([](Port& port) {
    using namespace tlm;
    const auto response = [&](tlm_command command, std::uint64_t address, std::size_t length,
                              const std::function<void(tlm_generic_payload&)>& alter = {}) {
      Bytes data(length);
      return port.transfer(command, address, data, alter);
    };
    for (const std::uint64_t address : {0x02UL, 0x5cUL, 0xffcUL, 0x1ffeUL, 0x2ffeUL, 0x3000UL, ~0UL - 3})
      EXPECT_EQ(response(TLM_READ_COMMAND, address, 4), TLM_ADDRESS_ERROR_RESPONSE) << address;
    EXPECT_EQ(response(TLM_READ_COMMAND, 0x58, 8), TLM_ADDRESS_ERROR_RESPONSE);
    for (const std::uint64_t address : {0x00, 0x2c, 0x40, 0x2000})
      EXPECT_EQ(response(TLM_WRITE_COMMAND, address, 4), TLM_COMMAND_ERROR_RESPONSE) << address;
    EXPECT_EQ(response(TLM_WRITE_COMMAND, 0x3c, 8), TLM_COMMAND_ERROR_RESPONSE);
    EXPECT_EQ(response(TLM_READ_COMMAND, 0x1000, 2), TLM_COMMAND_ERROR_RESPONSE);
    EXPECT_EQ(response(TLM_READ_COMMAND, 0x00, 2), TLM_BURST_ERROR_RESPONSE);
    EXPECT_EQ(response(TLM_WRITE_COMMAND, 0x1000, 3), TLM_BURST_ERROR_RESPONSE);
    EXPECT_EQ(response(TLM_WRITE_COMMAND, 0x1000, 0), TLM_BURST_ERROR_RESPONSE);
    const auto streams = [](tlm_generic_payload& payload) { payload.set_streaming_width(4); };
    EXPECT_EQ(response(TLM_READ_COMMAND, 0x00, 8, streams), TLM_BURST_ERROR_RESPONSE);
    Bytes enables{0xff, 0x00};
    const auto masks = [&](tlm_generic_payload& payload) {
      payload.set_byte_enable_ptr(enables.data());
      payload.set_byte_enable_length(2);
    };
    EXPECT_EQ(response(TLM_WRITE_COMMAND, 0x1000, 4, masks), TLM_BYTE_ENABLE_ERROR_RESPONSE);
    EXPECT_EQ(response(TLM_IGNORE_COMMAND, 0x1000, 4), TLM_OK_RESPONSE);
    wait(ns(1e4));
    EXPECT_EQ(port.read(reply_words), 0);

    enables[1] = 0xff;
    EXPECT_EQ(response(TLM_WRITE_COMMAND, 0x1000, 4, masks), TLM_OK_RESPONSE);
    EXPECT_EQ(response(TLM_WRITE_COMMAND, 0x1ffc, 12, streams), TLM_OK_RESPONSE);
    wait(ns(1e4));
    EXPECT_EQ(port.read(reply_words), 8);
  });
  sc_start();
}

TEST_F(DeviceTest, DebugTransportOnlyLooksAndThereIsNoDirectAccess) {
  DeviceRig& rig = rig_of();
  rig.start([](Port& port) {
    learn(port);
    port.send(recall_from_a);
  });
  sc_start();
  sc_start(ns(1e5));
  const auto debug = [&](tlm::tlm_command command, std::uint64_t address, std::size_t length) {
    Bytes data(length);
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(data.data());
    payload.set_data_length(static_cast<unsigned>(length));
    tlm::tlm_dmi dmi;
    EXPECT_FALSE(rig.socket->get_direct_mem_ptr(payload, dmi));
    data.resize(rig.socket->transport_dbg(payload));
    return data;
  };
  EXPECT_EQ(debug(tlm::TLM_READ_COMMAND, 0x2002, 9), (Bytes{1, frame_b}));
  EXPECT_EQ(debug(tlm::TLM_WRITE_COMMAND, 0x1000, 4), Bytes{});
  EXPECT_EQ(debug(tlm::TLM_READ_COMMAND, 0x1000, 4), Bytes{});
  EXPECT_EQ(debug(tlm::TLM_READ_COMMAND, reply_words, 4), (Bytes{4, 0, 0, 0}));
  EXPECT_EQ(debug(tlm::TLM_READ_COMMAND, 0, 4096).size(), 0x5c);
  EXPECT_FALSE(sc_core::sc_pending_activity());
}

TEST_F(DeviceTest, AnEndlessStreamOfNewFramesDoesNotFillTheStore) {
  const Experiment experiment = experiment_for(parse_yaml("{topology: mann}", "config"), registry, {32, 32});
  constexpr std::size_t frames = 30'000;
  rig_for(experiment, {.fifo_words = 4096}).start([](Port& port) {
    Bytes command(1 + 32 * 32, 0x14);
    for (std::size_t frame = 0; frame < frames; ++frame) {
      command[1] = static_cast<std::uint8_t>(frame);
      command[2] = static_cast<std::uint8_t>(frame / 256);
      port.send(command);
      port.receive(1);
    }
  });
  sc_start();
  EXPECT_LT(experiment.workload->stores.of_size(1024).size(), frames / 4);
}

}  // namespace
}  // namespace tapline::testing
