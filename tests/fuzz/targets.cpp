// libFuzzer targets for the parsers. A refusal is a right answer; a crash or any other exception is not.

#include <cstdlib>
#include <map>
#include <string>

#include "sim/experiment/experiment.hpp"
#include "sim/memory/cbor.hpp"
#include "sim/memory/memory.hpp"
#include "sim/patterns/csv_reader.hpp"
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
      {"array", fuzz_array}, {"csv", fuzz_csv}, {"memory", fuzz_memory}, {"config", fuzz_config}};
  static const char* const name = std::getenv("TAPLINE_FUZZ_TARGET");
  static const auto target = targets.at(name ? name : "config");
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
