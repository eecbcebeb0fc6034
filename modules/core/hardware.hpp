#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "modules/core/units.hpp"

namespace tapline {

/// What the modelled hardware holds and has done, whatever short cuts the host took.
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
  std::uint64_t fields = 1;  ///< Equal parts of a word that are written apart.

  Bits built() const { return copies * words * width; }
};

struct Registers {
  std::string name;
  Bits bits;
  bool stores = false;  ///< They hold what a RAM otherwise would, so their bits count as stored.
};

/// `select` chooses one of two operands, and `gate` is any other logic that works bit by bit.
enum class Operation : std::uint8_t { add, multiply, compare, select, gate };

/// `count` like circuits side by side, each of which does one operation in a cycle.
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

/// A chain of logic between two registers, which may set the clock.
struct Path {
  std::string name;
  double gates = 0;    ///< Levels of logic with four inputs.
  double carries = 0;  ///< Bits that a carry ripples through.
};

/// How much a module is built to hold. What it does not hold is 0.
struct Capacity {
  std::uint64_t frames = 0;  ///< Distinct frames that it can recognise.
  std::uint64_t associations = 0;
  std::uint64_t places = 0;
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
  VerilogParameters parameters{};  ///< Those that give the kind's Verilog these parts.
  std::vector<Path> paths{};
  /// What this run did that the Verilog cannot, and what to do instead, or an empty text.
  std::string lacks{};

  bool has_parts() const { return !rams.empty() || !registers.empty() || !lanes.empty(); }
  Cost cost() const;
  /// Adds the other's parts and parameters.
  Hardware& operator+=(const Hardware& other);
};

/// The first words of a RAM, as `$readmemh` reads them. Fields fill a word from its lowest bit.
class RamImage {
 public:
  RamImage& field(std::uint64_t value, Bits width);
  void end_word();
  /// Zeros fill the RAM, from the middle of a word if need be.
  std::string text(const Ram& ram) &&;

 private:
  std::vector<bool> word_;
  std::string text_;
  std::uint64_t words_ = 0;
};

/// What a module's Verilog needs to start with a memory in it.
struct Preload {
  VerilogParameters parameters{};
  /// By the name of a RAM among the module's parts, and its copy. Any other RAM starts with zeros.
  std::map<std::pair<std::string, std::uint64_t>, RamImage> images{};

  RamImage& image(const std::string& ram, std::uint64_t copy = 0) { return images[{ram, copy}]; }
};

}  // namespace tapline
