#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "modules/core/parameters.hpp"
#include "modules/core/resource.hpp"
#include "modules/core/signals.hpp"
#include "modules/core/units.hpp"

namespace sc_core {
class sc_module;  // NOLINT(readability-identifier-naming): SystemC's name
}

namespace tapline {

struct Wiring;

enum class Direction : std::uint8_t { input, output };

struct PortSpec {
  std::string name;
  Direction direction = Direction::input;
  ChannelType type = ChannelType::token;
  std::string description{};
  /// Ports of one module that have the same label here must carry frames of one size. A port whose label is
  /// empty carries no frames, and its content is never `frame`.
  std::string size = "frame";
  bool array = false;  ///< An input that takes one channel or more.
  /// For a module that is two independent circuits, such as an encoder and a decoder: which one has this
  /// port.
  std::string half{};
  bool code = false;  ///< On a dictionary: the port carries its codes.
  bool wide = false;  ///< Its samples may have 16 bits.
  /// For an output whose size is not that of an input: its shape, given that of the kind's first port.
  std::function<Shape(const Parameters&, Shape first)> shape{};
  /// Its tokens have a `label` and a `best`, which in Verilog are the wires `label[15:0]` and `score[31:0]`.
  /// The score means nothing with `no_label`. An input that is scored needs an output that is.
  bool scored = false;
};

struct StatisticSpec {
  std::string name;
  std::string unit;
  std::string description;
};

/// What answers can carry besides their frames: `Answer::places`, `Answer::field`, or the distances or votes
/// that a comparator reads from its networks.
enum class Extra : std::uint8_t { none, places, field, distances, votes };

std::string_view name_of(Extra extra);

/// How a comparator chooses, for `tapline analyze`.
enum class VotingRule : std::uint8_t {
  other,
  on_frames,  ///< Each network votes for the frames that it offers.
  on_places,  ///< Each network votes for the places that it offers.
  tracking,   ///< It tracks its place from step to step, so it uses the whole cue.
};

/// Whether a kind can work on a dictionary's codes, which can be compared only for equality.
enum class Codes : std::uint8_t { refused, taken, needed };

/// One of the wires that make up a channel in Verilog.
struct ChannelWire {
  std::string name;
  Bits width{1};
  bool from_driver = true;

  bool operator==(const ChannelWire&) const = default;
};

/// With these, a network sends the places of its answer one at a time.
inline std::vector<ChannelWire> place_wires() { return {{"place_valid"}, {"place", Bits{32}}}; }

/// A kind's Verilog. docs/extending.md gives the names of the wires.
struct Verilog {
  std::string module;
  /// Its source files. The modules that tapline ships need not be listed, nor anything that they use.
  std::vector<Resource> files{};
  /// Names a setting that the Verilog does not support and what to use instead, or returns an empty text. If
  /// unset, every setting is supported.
  std::function<std::string(const Parameters&, bool on_codes)> lacks{};
  bool reports_full = false;      ///< It has an output `full`, which is high when it refuses to learn.
  bool reports_overflow = false;  ///< It has an output `overflow`, which is high when a step needs more room.
  bool learns = true;  ///< If not, only the host can learn, and an export must hold what it learned.
  /// Further wires at its ports of answers, on which the answers' `Extra` passes.
  std::vector<ChannelWire> extra_wires{};
  /// If set, its ports move frames this many pixels at a time, rather than on wires as wide as a frame.
  std::function<std::uint64_t(const Parameters&)> word_pixels{};
};

/// Modules that a topology gets if it leaves a module's input open. They lead there from one of its outputs.
struct DefaultLoop {
  struct Stage {
    std::string name;  ///< It follows the module's own name.
    std::string kind;  ///< Its first port is its input, and its last is its output.
  };

  std::string from;
  std::vector<Stage> through;
  std::string to;
};

/// The one description of a kind of module. Checking, elaboration and the reference page all read it.
struct Kind {
  std::string name;
  std::string description;
  std::vector<PortSpec> ports{};
  std::vector<ParameterSpec> parameters{};
  std::vector<StatisticSpec> statistics{};
  /// Builds the module, under a name that the caller has already given to SystemC.
  std::function<std::shared_ptr<sc_core::sc_module>(const Wiring&)> make{};
  /// By how many steps the outputs lag behind the inputs. If unset, 0.
  std::function<Steps(const Parameters&)> delay{};
  /// Whether black-and-white input gives only black-and-white output. If unset, it may give grey.
  std::function<bool(const Parameters&)> keeps_binary{};
  /// Why these parameters cannot go together, or an empty text. If unset, any can.
  std::function<std::string(const Parameters&)> conflict{};
  /// What its answers carry, and what it needs of the answers that it takes.
  std::function<Extra(const Parameters&)> provides{};
  Extra needs{};
  /// The bytes that the host allocates for weights before anything is learned, given the frame sizes at its
  /// first and last port.
  std::function<std::uint64_t(const Parameters&, std::size_t input_pixels, std::size_t output_pixels)>
      host_bytes{};
  VotingRule voting = VotingRule::other;
  /// For a kind that learns: whether it stores every distinct frame unchanged, and never runs out of room. A
  /// network that leaves this unset is assumed not to.
  std::function<bool(const Parameters&)> stores_exactly{};
  Codes codes = Codes::refused;
  /// Why these parameters make no sense on codes, or an empty text. If unset, all do.
  std::function<std::string(const Parameters&)> conflict_on_codes{};
  std::optional<Verilog> verilog{};
  /// What `Token::best` and `Token::runner_up` are at its outputs, such as "cost". Empty if it gives neither.
  std::string score{};
  /// It saves nothing, and a saved memory means the same with more or fewer such modules.
  bool free_on_load = false;
  /// Steps of learning may come between the frames of a cue, and neither disturbs the other.
  bool learns_during_cues = false;
  bool detects = false;  ///< Its behaviour is `Detecting`.
  std::optional<DefaultLoop> default_loop{};
};

/// For `Kind::keeps_binary`.
inline bool always_binary(const Parameters& /*parameters*/) { return true; }

/// The kinds that a topology may name.
class Registry {
 public:
  /// Throws std::logic_error if the name is taken.
  void add(Kind kind);
  const Kind* find(std::string_view name) const;
  const std::map<std::string, Kind, std::less<>>& kinds() const { return kinds_; }

 private:
  std::map<std::string, Kind, std::less<>> kinds_;
};

/// The shipped kinds (modules/kinds.cpp).
Registry shipped_kinds();

}  // namespace tapline
