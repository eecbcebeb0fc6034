#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "modules/core/units.hpp"

namespace tapline {

/// What the modelled hardware stores and has done. The host's shortcuts do not change it.
struct Cost {
  Bits stored;
  Bits read;
  Bits written;
  std::uint64_t adds = 0;
  std::uint64_t multiplies = 0;

  friend Cost operator+(const Cost& a, const Cost& b) {
    return {a.stored + b.stored, a.read + b.read, a.written + b.written, a.adds + b.adds,
            a.multiplies + b.multiplies};
  }
};

/// `copies` RAMs of one size, each with a read port and a write port of one word.
struct Ram {
  std::string name;
  std::uint64_t words = 0;  ///< In each copy.
  Bits width;
  Bits read{};  ///< In the whole run, by all copies.
  Bits written{};
  std::uint64_t copies = 1;
  /// Words that the script did not need, but that other data may. They are built, and not counted as stored.
  std::uint64_t spare_words = 0;
  std::uint64_t segments = 1;  ///< The number of equal parts of a word that can be written separately.

  Bits built() const { return copies * words * width; }
};

struct Registers {
  std::string name;
  Bits bits;
  bool stores = false;  ///< They take the place of a RAM, so their bits count as stored.
};

/// `select` chooses one of two operands, and `gate` is any other logic that works bit by bit.
enum class Operation : std::uint8_t { add, multiply, compare, select, gate };

/// `count` identical circuits in parallel, each of which does one operation per cycle.
struct Lanes {
  std::string name;
  Operation operation = Operation::add;
  std::uint64_t count = 1;
  Bits width;              ///< Of an operand.
  std::uint64_t uses = 0;  ///< Operations in the whole run, by all lanes.
};

/// `count` pipelined dividers, each of which gives the 25 bits of a score.
struct Dividers {
  std::uint64_t count = 1;
  Bits width;  ///< Of an operand.
  std::uint64_t stages = 1;
};

/// A chain of logic between two registers, which may limit the clock rate.
struct Path {
  std::string name;
  double gates = 0;    ///< Levels of logic with four inputs.
  double carries = 0;  ///< Bits that a carry ripples through.
};

/// How much a module is built to hold. A count that does not apply to it is 0.
struct Capacity {
  std::uint64_t frames = 0;  ///< Distinct frames that it can recognise.
  std::uint64_t associations = 0;
  std::uint64_t places = 0;
  std::uint64_t labels = 0;
};

/// Parameters of a Verilog module, by name.
using VerilogParameters = std::vector<std::pair<std::string, std::uint64_t>>;

/// The parts that a module is built from. Its bits and operations follow from them.
struct Hardware {
  std::vector<Ram> rams{};
  std::vector<Registers> registers{};
  std::vector<Lanes> lanes{};
  std::vector<Dividers> dividers{};
  Capacity capacity{};
  VerilogParameters parameters{};  ///< The values with which the kind's Verilog has these parts.
  std::vector<Path> paths{};
  /// Empty, unless this run did something that the Verilog cannot. Then it says what, and how to avoid it.
  std::string lacks{};

  bool has_parts() const { return !rams.empty() || !registers.empty() || !lanes.empty(); }
  Cost cost() const;
  /// Adds the other's parts and parameters.
  Hardware& operator+=(const Hardware& other);
};

/// The initial contents of a RAM, as `$readmemh` reads them. A word is filled from its lowest bit upwards.
class RamImage {
 public:
  RamImage& append(std::uint64_t value, Bits width);
  void end_word();
  /// Pads the last word, and then the rest of the RAM, with zeros.
  std::string text(const Ram& ram) &&;

 private:
  std::vector<std::uint8_t> word_;  ///< The lowest byte first.
  std::uint64_t word_bits_ = 0;
  std::string text_;
  std::uint64_t words_ = 0;
};

/// What a module's Verilog needs to start with a memory in it.
struct Preload {
  VerilogParameters parameters{};
  /// The key is a RAM's name in `Hardware::rams`, and the number of its copy. Any other RAM starts with
  /// zeros.
  std::map<std::pair<std::string, std::uint64_t>, RamImage> images{};
  /// For a module that cannot learn: what loads its RAMs through the stream. Each is sent after a clear, a
  /// byte in each step of `prime`.
  std::vector<std::vector<std::uint8_t>> uploads{};

  RamImage& image(const std::string& ram, std::uint64_t copy = 0) { return images[{ram, copy}]; }
};

}  // namespace tapline
