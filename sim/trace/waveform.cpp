#include "sim/trace/waveform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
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
constexpr std::uint64_t most_bytes_without_window = 1ULL << 30U;

/// Unless signals or a window are chosen, the clock is not drawn through a longer wait.
constexpr Cycles longest_clocked_wait{10'000};

/// For each of the two stretches that show every wire. GTKWave reads both in well under a second.
constexpr std::uint64_t detail_bytes = 8U << 20U;

constexpr std::uint32_t untraced = UINT32_MAX;
constexpr std::uint64_t no_value = UINT64_MAX;

using Form = SignalSpec::Form;
constexpr auto all_fields = std::make_index_sequence<channel_signals.size()>{};

std::size_t slot_of(std::size_t owner, Reading reading) { return owner * reading_count + reading.number; }

/// A missing score must not look like a cost of 0, which is a perfect match.
constexpr std::uint64_t value_of(const SignalSpec& field, const ChannelSample& now) {
  const bool is_missing = (field.id == ChannelSignal::best && now.token.best == no_score) ||
                          (field.id == ChannelSignal::runner_up && now.token.runner_up == no_score);
  return is_missing ? no_value : field.read(now);
}

std::uint64_t value_at_reset(Reading reading) {
  if (reading.is_of_channel()) return value_of(channel_signals[reading.number], {});
  if (reading == StatusSignal::winner) return no_value;
  return reading == StatusSignal::clk ? 1 : 0;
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
      is_default_(limits_size_ && options.globs.empty()),
      pixel_bits_(experiment.pixel_bits()),
      probes_(choose_probes(experiment.netlist, pixel_bits_, options.globs)),
      file_(options.path, experiment.clock),
      wire_at_(std::max(experiment.netlist.nets.size(), experiment.netlist.modules.size()) * reading_count,
               untraced),
      outline_from_bytes_(is_default_ ? detail_bytes : UINT64_MAX) {
  for (const std::string& line : code_legend()) file_.comment(line);
  for (const Probe& probe : probes_) declare(probe);
  file_.end_declarations();
}

void Waveform::declare(const Probe& probe) {
  std::uint32_t& number = wire_at_[slot_of(probe.owner, probe.reading)];
  if (number == untraced) {
    number = static_cast<std::uint32_t>(wires_.size());
    wires_.push_back({probe.reading.form(), probe.owner, probe.bits, VcdFile::code_for(number),
                      value_at_reset(probe.reading)});
  }
  wires_[number].in_outline |= probe.in_outline;
  const std::string& code = wires_[number].code;
  if (probe.reading == StatusSignal::clk) clock_code_ = code;
  file_.declare(fmt::format("{}.{}", top_scope, probe.path),
                probe.reading.form() == Form::real ? "real" : "wire", probe.bits, code);
}

/// The fields are a parameter pack, so that reading each is inlined.
template <ChannelType type, std::size_t... numbers>
void Waveform::set_channel(std::size_t channel, const ChannelSample& now,
                           std::index_sequence<numbers...> /*fields*/) {
  const auto set_field = [&]<std::size_t number>() {
    constexpr SignalSpec field = channel_signals[number];
    if constexpr (field.is_on(type, true)) set(channel, field.id, value_of(field, now));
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
  set(module, StatusSignal::state, static_cast<std::uint64_t>(phase));
  set(module, StatusSignal::winner, winner ? *winner : no_value);
}

void Waveform::step(Cycles edge, std::size_t script_entry, const Token& /*cs*/, const Token& us) {
  constexpr std::size_t steps_in_view = 6;
  move_to(edge);
  set(0, StatusSignal::entry, script_entry + 1);
  set(0, StatusSignal::step, ++steps_);
  if (edge < window_.first || edge > window_.last) return;
  if (us.mode == Mode::recall && !std::exchange(recall_in_view_, true)) {
    in_view_.clear();
    // Recall also gets what learning has left unused.
    if (is_default_) outline_from_bytes_ = std::max(outline_from_bytes_, file_.bytes()) + detail_bytes;
  }
  if (in_view_.size() <= steps_in_view) in_view_.push_back(edge);
}

void Waveform::list_frames(HeldFrames& held) const {
  for (const auto& wire : wires_) {
    if (wire.form != Form::frame && wire.form != Form::label) continue;
    // A change is found by comparing handles, so the written one must not be reused either.
    for (const std::uint64_t value : {wire.value, wire.written})
      held.add(static_cast<FrameId>(value & UINT32_MAX));
  }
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

void Waveform::set(std::size_t owner, Reading reading, std::uint64_t value) {
  const std::uint32_t number = wire_at_[slot_of(owner, reading)];
  if (number == untraced) return;
  TracedWire& wire = wires_[number];
  if (wire.value == value) return;
  wire.value = value;
  if (outlines_ && !wire.in_outline) return;
  if (!std::exchange(wire.listed, true)) changed_.push_back(number);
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
  for (TracedWire& wire : wires_) write(wire);
  file_.keyword("end");
}

void Waveform::write_changes() {
  if (outlines_ != (file_.bytes() >= outline_from_bytes_)) switch_detail();
  for (const std::uint32_t number : changed_) {
    TracedWire& wire = wires_[number];
    wire.listed = false;
    if (wire.value == wire.written || (outlines_ && !wire.in_outline)) continue;
    if (last_ < now_) write_time(now_);
    write(wire);
  }
  changed_.clear();
}

void Waveform::switch_detail() {
  if (last_ < now_) write_time(now_);
  outlines_ = !outlines_;
  switches_.push_back(now_);
  for (TracedWire& wire : wires_) {
    if (!wire.in_outline) outlines_ ? write_unknown(wire) : write(wire);
  }
}

void Waveform::write_time(Cycles edge) {
  constexpr std::uint64_t least_bytes_per_cycle = 12;
  const bool has_clock = !clock_code_.empty() && !outlines_;
  const bool skips = is_default_ && edge - last_ > longest_clocked_wait;
  const std::uint64_t clock_bytes = !has_clock || skips ? 0 : (edge - last_).count * least_bytes_per_cycle;
  if (limits_size_ && file_.bytes() + clock_bytes > most_bytes_without_window) {
    throw InputError(fmt::format(
        "{} would pass {} GiB by cycle {}, so it was not written. Choose cycles, as in --window 0..100000, "
        "or signals without clk, as in --trace '*.name'. --window 0.. asks for every cycle, whatever the "
        "size",
        printable(path_), most_bytes_without_window >> 30U, edge.count));
  }
  if (!has_clock) {
    file_.begin_edge(edge);
  } else if (skips) {
    file_.skip_clock(last_, edge, clock_code_);
    skipped_ += edge - last_ - Cycles{2};
  } else {
    file_.run_clock(last_, edge, clock_code_);
  }
  last_ = edge;
}

void Waveform::write(TracedWire& wire) {
  wire.written = wire.value;
  if (wire.form == Form::frame) {
    write_frame(wire);
  } else if (wire.form == Form::label) {
    file_.number(number_of_name(wire), wire.code);
  } else if (wire.form == Form::real) {
    file_.real(real_of(wire.value), wire.code);
  } else if (wire.bits == 1) {
    file_.bit(wire.value != 0, wire.code);
  } else if (wire.value == no_value) {
    file_.unknown(wire.code);
  } else {
    file_.number(wire.value, wire.code);
  }
}

void Waveform::write_unknown(const TracedWire& wire) {
  if (wire.form == Form::real) {
    file_.real(std::numeric_limits<float>::quiet_NaN(), wire.code);
  } else if (wire.bits == 1) {
    file_.unknown_bit(wire.code);
  } else {
    file_.unknown(wire.code);
  }
}

void Waveform::write_frame(const TracedWire& wire) {
  const auto frame = static_cast<FrameId>(wire.value);
  if (const auto found = codebooks_.find(wire.owner); found != codebooks_.end()) {
    const Codebook& codes = *found->second;
    // A frame that is not in the dictionary gets all ones, since its real code is the dictionary's final
    // size.
    const std::uint64_t no_code = frame == no_frame ? 0 : UINT32_MAX;
    file_.number(codes.contains(frame) ? codes.code_of(frame) : no_code, wire.code);
    return;
  }
  const FrameStore& store = experiment_.workload->stores.of_size(wire.bits / pixel_bits_.count);
  if (wire.bits == 1) {
    file_.bit(frame != no_frame && store[frame].front() != 0, wire.code);
  } else if (frame == no_frame) {
    file_.number(0, wire.code);
  } else {
    file_.frame(store[frame], experiment_.netlist.nets[wire.owner].sample_bits(pixel_bits_), wire.code);
  }
}

std::uint64_t Waveform::number_of_name(const TracedWire& wire) {
  std::string label = names_.label(wire.owner, static_cast<Content>(wire.value >> 32U),
                                   static_cast<FrameId>(wire.value & UINT32_MAX));
  return label_numbers_.try_emplace(std::move(label), label_numbers_.size()).first->second;
}

std::vector<std::string> Waveform::commit() {
  file_.commit();
  if (!switches_.empty()) {
    const std::string again = switches_.size() < 2
                                  ? ""
                                  : fmt::format(" and {}..{}", switches_[1].count,
                                                switches_.size() > 2 ? switches_[2].count : last_.count);
    notes_.push_back(fmt::format(
        "{} shows the inputs and answers of every step, but the other wires only in cycles 0..{}{}; "
        "--window FROM..TO draws them all",
        printable(path_), switches_[0].count, again));
  }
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
