// libFuzzer targets for the parsers. A refusal is a right answer; a crash or any other exception is not.

#include <array>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include "sim/experiment/experiment.hpp"
#include "sim/memory/cbor.hpp"
#include "sim/memory/memory.hpp"
#include "sim/patterns/csv_reader.hpp"
#include "sim/patterns/media.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/recordings.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {
namespace {

/// NPY and IDX, plain or in gzip.
void fuzz_array(std::string_view bytes) {
  ByteStream stream = ByteStream::of_bytes(bytes, {});
  const ArrayLayout layout = read_array_header(stream, {});
  FrameStores stores;
  intern_array(layout, stream, {}, stores, {});
}

void fuzz_csv(std::string_view text) {
  const DecodedArray table = read_csv(text, {}, {}).array;
  FrameStores stores;
  intern_array(table.layout, ByteStream(table.bytes), {}, stores, {});
}

/// The last byte chooses the options. Every level must lie in the promised range.
void fuzz_sound(std::string_view bytes) {
  if (bytes.empty()) return;
  const auto choice = static_cast<unsigned char>(bytes.back());
  const MelOptions options{.bands = 1U + choice / 4U,
                           .trim = (choice & 1U) == 0,
                           .version = static_cast<std::uint8_t>((choice & 2U) == 0 ? 2 : 1)};
  const DecodedArray frames = mel_spectrogram(bytes, options, {});
  for (std::size_t at = 0; at < frames.layout.axes[0] * options.bands; ++at) {
    if (const double level = number_at(frames, at); std::isnan(level) || level > 0 || level < -mel_decibels)
      std::abort();
  }
}

/// Reads the text as a value of `data`. Its recordings must follow each other, and have all their numbers.
void fuzz_recordings(std::string_view text, const std::string& path, const std::string& options) {
  std::filesystem::remove(path);  // Overwriting would wait for the disk.
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush)) std::abort();
  Inputs inputs;
  const Recordings read = read_recordings(parse_yaml("{file: " + path + options + "}", "fuzz.yaml"), inputs);
  std::size_t frames = 0;
  for (const Recording& item : read.items) {
    if (item.first != frames || item.size == 0) std::abort();
    frames += item.size;
  }
  const std::size_t bytes = frames * read.shape.pixels() * read.numbers.layout.type.bytes;
  if (bytes == 0 || bytes != read.numbers.bytes.size()) std::abort();
}

void fuzz_ts(std::string_view text) { fuzz_recordings(text, "../input.ts", ""); }

/// The first byte chooses the options.
void fuzz_labelled(std::string_view text) {
  constexpr std::array options{", label: 1",
                               ", label: class",
                               ", label: 1, size: 2",
                               ", label: 3, columns: 1..2",
                               "",
                               ", label: 1, rows: recordings",
                               ", label: 3, rows: readings",
                               ", label: class, columns: [x]",
                               ", blank_lines: split",
                               ", label: class, blank_lines: split"};
  if (text.empty()) return;
  fuzz_recordings(text.substr(1), "../input.csv",
                  options.at(static_cast<unsigned char>(text[0]) % options.size()));
}

std::string reencoded(std::string_view bytes) {
  FrameStores stores;
  std::string again;
  encode_memory(decode_memory(bytes, stores, {}), stores, [&](std::string_view part) { again += part; });
  return again;
}

/// Mends the checksum, which would otherwise stop every mutation at the door.
void fuzz_memory(std::string_view input) {
  if (input.size() < 4) return;
  std::string bytes{input.substr(0, input.size() - 4)};
  const std::uint32_t checksum = crc32_of(bytes);
  for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(checksum >> shift);
  const std::string once = reencoded(bytes);
  try {
    if (reencoded(once) != once) std::abort();
  } catch (const InputError&) {
    std::abort();
  }
}

void fuzz_config(std::string_view text) {
  // Keeps the fuzzer from naming files outside its empty working folder.
  if (text.find_first_of("/\\") != std::string_view::npos) return;
  static const Registry registry = shipped_kinds();
  Node config = parse_yaml(text, "fuzz.yaml");
  Inputs inputs;
  std::shared_ptr<Workload> workload = load_workload(config, inputs);
  make_experiment(std::move(config), std::move(workload), std::move(inputs), registry);
}

}  // namespace
}  // namespace tapline

// SystemC's library does not link without this.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tapline;
  static const std::map<std::string, void (*)(std::string_view)> targets{
      {"array", fuzz_array}, {"csv", fuzz_csv},       {"labelled", fuzz_labelled}, {"ts", fuzz_ts},
      {"sound", fuzz_sound}, {"memory", fuzz_memory}, {"config", fuzz_config}};
  static const char* const name = std::getenv("TAPLINE_FUZZ_TARGET");
  static const auto target = targets.at(name ? name : "config");
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
