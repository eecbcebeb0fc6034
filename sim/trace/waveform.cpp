#include "sim/trace/waveform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "modules/core/codebook.hpp"
#include "modules/core/text.hpp"
#include "sim/output/destinations.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"
#include "sim/trace/gtkwave.hpp"

namespace tapline {
namespace {

/// Without a window, a waveform may grow this large.
constexpr std::uint64_t most_unasked_bytes = 1ULL << 30U;

/// Unless signals or a window are chosen, the clock is not drawn through a longer wait.
constexpr Cycles longest_clocked_wait{100'000};

constexpr std::uint32_t untraced = UINT32_MAX;
constexpr std::uint64_t no_winner = UINT64_MAX;

using Form = FieldSpec::Form;
constexpr auto all_fields = std::make_index_sequence<channel_fields.size()>{};

std::size_t slot_of(std::size_t owner, Field field) { return owner * field_count + field.number; }

std::uint64_t value_at_reset(Field field) {
  if (field.is_of_channel()) return channel_fields[field.number].read({});
  if (field == Gauge::winner) return no_winner;
  return field == Gauge::clk ? 1 : 0;
}

}  // namespace

Window parse_window(const std::string& text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos || text.find("...") != std::string::npos) {
    throw InputError(fmt::format("--window: expected cycles such as 1000..2000, 1000.. or ..2000; found {}",
                                 in_quotes(text)));
  }
  const auto cycle_in = [](std::string_view part, Cycles otherwise) {
    if (trimmed(part).empty()) return otherwise;
    return Cycles{
        Node::scalar(std::string{trimmed(part)}, Location::in("--window")).as_whole(0, Window{}.last.count)};
  };
  const Window window{cycle_in(text.substr(0, dots), Window{}.first),
                      cycle_in(text.substr(dots + 2), Window{}.last)};
  if (window.last < window.first)
    throw InputError(fmt::format("--window: {} ends before it starts", in_quotes(text)));
  return window;
}

Waveform::Waveform(const Experiment& experiment, FrameNames& names, const TraceOptions& options)
    : experiment_(experiment),
      names_(names),
      path_(options.path),
      window_(options.window.value_or(Window{})),
      limits_size_(!options.window),
      skips_waits_(limits_size_ && options.globs.empty()),
      pixel_bits_(experiment.pixel_bits()),
      probes_(choose_probes(experiment.netlist, pixel_bits_, options.globs)),
      file_(options.path, experiment.clock),
      signal_at_(std::max(experiment.netlist.nets.size(), experiment.netlist.modules.size()) * field_count,
                 untraced) {
  for (const std::string& line : code_legend()) file_.comment(line);
  for (const Probe& probe : probes_) declare(probe);
  file_.end_declarations();
}

void Waveform::declare(const Probe& probe) {
  std::uint32_t& number = signal_at_[slot_of(probe.owner, probe.field)];
  if (number == untraced) {
    number = static_cast<std::uint32_t>(signals_.size());
    signals_.push_back({probe.field.form(), probe.owner, probe.bits, VcdFile::code_for(number),
                        value_at_reset(probe.field)});
  }
  const std::string& code = signals_[number].code;
  if (probe.field == Gauge::clk) clock_code_ = code;
  file_.declare(fmt::format("{}.{}", top_scope, probe.path),
                probe.field.form() == Form::real ? "real" : "wire", probe.bits, code);
}

/// The fields are a pack, so that each is read without a call.
template <ChannelType type, std::size_t... numbers>
void Waveform::set_channel(std::size_t channel, const ChannelSample& now,
                           std::index_sequence<numbers...> /*fields*/) {
  const auto set_field = [&]<std::size_t number>() {
    constexpr FieldSpec field = channel_fields[number];
    if constexpr (field.is_on(type, true)) set(channel, field.id, field.read(now));
  };
  (set_field.template operator()<numbers>(), ...);
}

void Waveform::wires(Cycles edge, std::size_t channel, Handshake control, const Token& data) {
  move_to(edge);
  set_channel<ChannelType::token>(channel, ChannelSample::of(control, data), all_fields);
}

void Waveform::wires(Cycles edge, std::size_t channel, Handshake control, const Answer& data) {
  move_to(edge);
  set_channel<ChannelType::answer>(channel, ChannelSample::of(control, data), all_fields);
}

void Waveform::module_state(Cycles edge, std::size_t module, Phase phase,
                            std::optional<std::uint32_t> winner) {
  move_to(edge);
  set(module, Gauge::state, static_cast<std::uint64_t>(phase));
  set(module, Gauge::winner, winner ? *winner : no_winner);
}

void Waveform::step(Cycles edge, std::size_t script_entry, const Token& /*cs*/, const Token& us) {
  constexpr std::size_t steps_in_view = 6;
  move_to(edge);
  set(0, Gauge::entry, script_entry + 1);
  set(0, Gauge::step, ++steps_);
  if (edge < window_.first || edge > window_.last) return;
  if (us.mode == Mode::recall && !std::exchange(recall_in_view_, true)) in_view_.clear();
  if (in_view_.size() <= steps_in_view) in_view_.push_back(edge);
}

void Waveform::finish(Cycles edge) {
  move_to(edge);
  if (edge < window_.first) {
    notes_.push_back(
        fmt::format("the run ended at cycle {}, before --window begins, so {} holds that cycle alone",
                    edge.count, printable(path_)));
    window_.first = edge;
  }
  // The last values are held for a cycle, or a viewer would give them no width.
  move_to(edge + Cycles{1});
  write_time(std::min(edge, window_.last) + Cycles{1});
}

void Waveform::set(std::size_t owner, Field field, std::uint64_t value) {
  const std::uint32_t number = signal_at_[slot_of(owner, field)];
  if (number == untraced) return;
  Signal& signal = signals_[number];
  if (signal.value == value) return;
  signal.value = value;
  if (!std::exchange(signal.listed, true)) changed_.push_back(number);
}

/// A wire may be set several times on one edge, so an edge is written only when a later one begins.
void Waveform::move_to(Cycles edge) {
  if (edge == now_) return;
  if (first_) {
    if (now_ <= window_.last) write_changes();
  } else if (edge > window_.first) {
    write_all(window_.first);
  }
  now_ = edge;
}

void Waveform::write_all(Cycles edge) {
  first_ = last_ = edge;
  file_.begin_edge(edge);
  file_.keyword("dumpvars");
  for (Signal& signal : signals_) write(signal);
  file_.keyword("end");
}

void Waveform::write_changes() {
  for (const std::uint32_t number : changed_) {
    Signal& signal = signals_[number];
    signal.listed = false;
    if (signal.value == signal.written) continue;
    if (last_ < now_) write_time(now_);
    write(signal);
  }
  changed_.clear();
}

void Waveform::write_time(Cycles edge) {
  constexpr std::uint64_t least_bytes_a_cycle = 12;
  const bool skips = skips_waits_ && edge - last_ > longest_clocked_wait;
  const std::uint64_t clock_bytes =
      clock_code_.empty() || skips ? 0 : (edge - last_).count * least_bytes_a_cycle;
  if (limits_size_ && file_.bytes() + clock_bytes > most_unasked_bytes) {
    throw InputError(fmt::format(
        "{} would pass {} GiB by cycle {}, so it was not written. Choose cycles, as in --window 0..100000, "
        "or signals without clk, as in --trace '*.name'. --window 0.. asks for every cycle, whatever the "
        "size",
        printable(path_), most_unasked_bytes >> 30U, edge.count));
  }
  if (clock_code_.empty()) {
    file_.begin_edge(edge);
  } else if (skips) {
    file_.skip_clock(last_, edge, clock_code_);
    skipped_ += edge - last_ - Cycles{2};
  } else {
    file_.run_clock(last_, edge, clock_code_);
  }
  last_ = edge;
}

void Waveform::write(Signal& signal) {
  signal.written = signal.value;
  if (signal.form == Form::frame) {
    write_frame(signal);
  } else if (signal.form == Form::label) {
    file_.number(number_of_name(signal), signal.code);
  } else if (signal.form == Form::real) {
    file_.real(real_of(signal.value), signal.code);
  } else if (signal.bits == 1) {
    file_.bit(signal.value != 0, signal.code);
  } else if (signal.value == no_winner) {
    file_.unknown(signal.code);
  } else {
    file_.number(signal.value, signal.code);
  }
}

void Waveform::write_frame(const Signal& signal) {
  const auto frame = static_cast<FrameId>(signal.value);
  if (const auto found = codebooks_.find(signal.owner); found != codebooks_.end()) {
    const Codebook& codes = *found->second;
    // The foreign code is the dictionary's size, which is not yet known.
    const std::uint64_t no_code = frame == no_frame ? 0 : UINT32_MAX;
    file_.number(codes.contains(frame) ? codes.code_of(frame) : no_code, signal.code);
    return;
  }
  const FrameStore& store = experiment_.workload->stores.of_size(signal.bits / pixel_bits_.count);
  if (signal.bits == 1) {
    file_.bit(frame != no_frame && store[frame].front() != 0, signal.code);
  } else if (frame == no_frame) {
    file_.number(0, signal.code);
  } else {
    file_.frame(store[frame], pixel_bits_, signal.code);
  }
}

std::uint64_t Waveform::number_of_name(const Signal& signal) {
  std::string label = names_.label(signal.owner, static_cast<Content>(signal.value >> 32U),
                                   static_cast<FrameId>(signal.value & UINT32_MAX));
  return label_numbers_.try_emplace(std::move(label), label_numbers_.size()).first->second;
}

std::vector<std::string> Waveform::commit() {
  file_.commit();
  if (skipped_ > Cycles{0}) {
    notes_.push_back(
        fmt::format("in {}, clk is x through long waits in which nothing else changes, {} in all; --window "
                    "0.. draws every edge",
                    printable(path_), counted(skipped_.count, "cycle")));
  }
  if (is_stream(path_)) return notes_;
  if (in_view_.size() < 3) in_view_ = {first_.value_or(last_), last_};
  ViewerSetup setup{probes_, std::vector<std::string>(label_numbers_.size()),
                    file_.viewer_time_of(in_view_.front()),
                    file_.viewer_time_of(in_view_.back() - in_view_.front())};
  for (const auto& [label, number] : label_numbers_) setup.labels[number] = label;
  if (!write_viewer_files(path_, setup)) {
    notes_.push_back(fmt::format("{} was saved by another program, so it is kept; delete it to get a new one",
                                 printable(viewer_files(path_).view)));
  }
  return notes_;
}

}  // namespace tapline
