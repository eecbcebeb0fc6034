// A tapline device in a TLM-2.0 platform: a CPU, RAM, two DMA channels and the device on one bus. The CPU
// puts commands in RAM, has DMA send them, and sleeps until the device interrupts it with replies.
//
// usage: platform job.yaml
#include <bit>
#include <iostream>

#include "parts.hpp"
#include "sim/tlm/device.hpp"
#include "sim/tlm/protocol.hpp"

namespace {

using namespace tapline;
using platform::Dma;
using stream::Command;

// The address map.
constexpr std::uint32_t ram_base = 0;
constexpr std::uint32_t device_base = 1 * platform::Bus::target_bytes;
constexpr std::uint32_t command_dma_base = 2 * platform::Bus::target_bytes;
constexpr std::uint32_t reply_dma_base = 3 * platform::Bus::target_bytes;
/// Commands go in the first half of the RAM, and replies in the second.
constexpr std::uint32_t ram_bytes = 4U << 20U;
constexpr std::uint32_t reply_buffer = ram_base + ram_bytes / 2;

/// Its program is a config's script, which may have `learn`, `recall` and `predict` entries without noise.
class Cpu : public platform::Initiator {
 public:
  sc_core::sc_in<bool> device_interrupt{"device_interrupt"};
  sc_core::sc_in<bool> replies_copied{"replies_copied"};

  Cpu(const sc_core::sc_module_name& name, const Workload& job) : Initiator(name), job_(job) {
    SC_HAS_PROCESS(Cpu);
    SC_THREAD(run);
  }

 private:
  struct Reply {
    Content content;
    std::string name;  ///< Of the frame, or else of the content.
  };

  void run() {
    packing_ = {Bits{read(registers::word_bits)}, Bits{read(registers::pixel_bits)}};
    longest_delay_ = read(registers::longest_delay);
    reply_frame_.resize(read(registers::reply_pixels));
    write(registers::reply_threshold, read(registers::fifo_words) / 2);
    write(registers::interrupt_enable,
          registers::interrupt_replies | registers::interrupt_done | registers::interrupt_error);

    for (const Entry& entry : job_.script)
      std::visit([&](const auto& action) { play(action); }, entry.action);
    settle();
    exchange();
    std::cout << "step cycles: " << read<std::uint64_t>(registers::step_cycles) << '\n';
    std::cout << "clock cycles: " << read<std::uint64_t>(registers::clock_cycles) << '\n';
  }

  void play(const Learn& learn) {
    require(learn.noise.is_none() && learn.presentations == 1 && learn.sequence.us.empty() &&
            !learn.sequence.has_label());
    const Sequence& frames = learn.sequence.cs;
    queue(Command::clear);
    for (std::size_t back = longest_delay_; back > 0 && learn.sequence.ending == Ending::cyclic; --back)
      queue(Command::prime, frames[(frames.size() - back % frames.size()) % frames.size()]);
    for (const FrameId frame : frames) queue(Command::learn, frame);
    if (learn.sequence.ending == Ending::marker) queue(Command::end);
    learned_ += frames.size();
    must_settle_ = true;
  }

  void play(const Recall& recall) {
    show(recall.cue);
    std::cout << "recall:";
    for (std::size_t step = 0; step < recall.steps.value_or(Steps{learned_}).count; ++step) {
      queue(Command::next);
      exchange();
      std::cout << ' ' << replies_.back().name;
      if (replies_.back().content != Content::frame) break;
    }
    std::cout << '\n';
  }

  void play(const Predict& predict) {
    show(predict.cue);
    queue(Command::gap);
    exchange();
    std::cout << "predict:";
    for (const Reply& reply : std::span{replies_}.last(predict.cue.frames.size()))
      std::cout << ' ' << reply.name;
    std::cout << '\n';
  }

  static void play(const auto& /*other*/) { require(false); }

  static void require(bool is_plain) {
    if (!is_plain) throw std::runtime_error("this CPU plays only plain learn, recall and predict entries");
  }

  void settle() {
    if (std::exchange(must_settle_, false)) queue(Command::settle);
  }

  void show(const Cue& cue) {
    require(cue.noise.is_none() && cue.pace == Pace{} && cue.hold.last == 1);
    settle();
    exchange();
    replies_.clear();
    queue(Command::clear);
    for (const FrameId frame : cue.frames) queue(frame == no_frame ? Command::gap : Command::show, frame);
  }

  void queue(Command command, FrameId frame = no_frame) {
    const Pixels pixels = frame == no_frame ? Pixels{} : job_.patterns->frames()[frame];
    const std::size_t bytes = packing_.word_bytes() + packing_.bytes(pixels.size());
    if (commands_.size() + bytes > reply_buffer - ram_base) exchange();
    commands_.push_back(static_cast<std::uint8_t>(command));
    commands_.resize(commands_.size() + bytes - 1);
    packing_.pack(pixels, std::span{commands_}.last(packing_.bytes(pixels.size())));
    ++unanswered_;
  }

  /// Sends the queued commands, and adds their replies to `replies_`.
  void exchange() {
    if (commands_.empty()) return;
    transfer(tlm::TLM_WRITE_COMMAND, ram_base, commands_);
    start_dma(command_dma_base, ram_base, registers::command_window, commands_.size());
    commands_.clear();
    while (unanswered_ > 0) {
      synchronise();
      if (!device_interrupt.read()) wait(device_interrupt.posedge_event());
      const std::uint32_t causes = read(registers::interrupt_status);
      if ((causes & registers::interrupt_error) != 0) throw std::runtime_error("the device reports an error");
      write(registers::interrupt_status, causes);
      fetch_replies(read(registers::reply_words) * packing_.word_bytes());
    }
  }

  void fetch_replies(std::size_t bytes) {
    if (bytes == 0) return;
    start_dma(reply_dma_base, reply_buffer, registers::reply_window, bytes);
    wait(replies_copied.posedge_event());
    unread_.resize(unread_.size() + bytes);
    transfer(tlm::TLM_READ_COMMAND, reply_buffer, std::span{unread_}.last(bytes));

    // The last reply may not be whole yet.
    std::span<const std::uint8_t> rest = unread_;
    while (!rest.empty()) {
      const auto header = stream::ReplyHeader::of(rest[0]);
      const std::size_t frame_bytes =
          header.content == Content::frame ? packing_.bytes(reply_frame_.size()) : 0;
      if (rest.size() < packing_.word_bytes() + frame_bytes) break;
      rest = rest.subspan(packing_.word_bytes());
      replies_.push_back(
          {header.content, frame_bytes > 0 ? name_of_frame(rest) : std::string{name_of(header.content)}});
      rest = rest.subspan(frame_bytes);
      if (!header.more) --unanswered_;
    }
    unread_.erase(unread_.begin(), unread_.end() - std::ssize(rest));
  }

  std::string name_of_frame(std::span<const std::uint8_t> packed) {
    packing_.unpack(packed, reply_frame_);
    return job_.us_patterns->name_of(job_.us_patterns->frames().intern(reply_frame_)).value_or("?");
  }

  void start_dma(std::uint32_t dma, std::uint32_t buffer, std::uint32_t window, std::size_t bytes) {
    const Dma::Job job{.ram = buffer,
                       .fifo = device_base + window,
                       .bytes = static_cast<std::uint32_t>(bytes),
                       .burst_bytes = static_cast<std::uint32_t>(32 * packing_.word_bytes()),
                       .to_fifo = window == registers::command_window ? 1U : 0U};
    store(dma, job);
  }

  template <typename Value = std::uint32_t>
  Value read(std::uint32_t device_register) {
    std::array<std::uint8_t, sizeof(Value)> bytes{};
    transfer(tlm::TLM_READ_COMMAND, device_base + device_register, bytes);
    return std::bit_cast<Value>(bytes);
  }

  void write(std::uint32_t device_register, std::uint32_t value) {
    store(device_base + device_register, value);
  }

  template <typename Value>
  void store(std::uint32_t address, const Value& value) {
    auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof(Value)>>(value);
    transfer(tlm::TLM_WRITE_COMMAND, address, bytes);
  }

  const Workload& job_;
  stream::Packing packing_;
  std::size_t longest_delay_ = 0;
  std::size_t learned_ = 0;
  bool must_settle_ = false;
  std::vector<std::uint8_t> commands_;
  std::size_t unanswered_ = 0;
  std::vector<std::uint8_t> unread_;
  std::vector<std::uint8_t> reply_frame_;
  std::vector<Reply> replies_;
};

void simulate_platform(const std::string& config) {
  const Registry registry = shipped_kinds();
  const Experiment experiment = load_experiment(config, {}, registry);
  tlm::tlm_global_quantum::instance().set(sc_core::sc_time(100, sc_core::SC_US));

  Cpu cpu("cpu", *experiment.workload);
  platform::Bus bus("bus");
  platform::Ram ram("ram", ram_bytes);
  Device<> device("device", experiment);
  Dma command_dma("command_dma");
  Dma reply_dma("reply_dma");

  for (auto* initiator : {&cpu.bus, &command_dma.bus, &reply_dma.bus}) initiator->bind(bus.initiators);
  bus.targets.bind(ram.socket);
  bus.targets.bind(device.socket);
  bus.targets.bind(command_dma.socket);
  bus.targets.bind(reply_dma.socket);

  sc_core::sc_signal<sc_core::sc_time> period("period", sc_core::sc_time(10, sc_core::SC_NS));
  sc_core::sc_signal<bool> reset("reset");
  sc_core::sc_signal<bool> interrupt("interrupt");
  sc_core::sc_signal<bool> commands_copied("commands_copied");
  sc_core::sc_signal<bool> replies_copied("replies_copied");
  device.clock(period);
  device.reset(reset);
  device.interrupt(interrupt);
  cpu.device_interrupt(interrupt);
  command_dma.done(commands_copied);
  reply_dma.done(replies_copied);
  cpu.replies_copied(replies_copied);

  // Nothing toggles, so this returns when the CPU's program ends.
  sc_core::sc_start();
}

}  // namespace

extern "C" int sc_main(int argc, char** argv) {
  try {
    if (argc != 2) throw InputError("usage: platform CONFIG");
    simulate_platform(argv[1]);
    return 0;
  } catch (const InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
