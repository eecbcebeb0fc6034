#include "sim/trace/gtkwave.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "sim/io/atomic_file.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

/// GTKWave drops this line when it saves the file.
constexpr std::string_view signature =
    "[*] Written by tapline, and replaced by the next run unless GTKWave saves it";

// GTKWave's flags for a trace.
constexpr unsigned in_hexadecimal = 0x22;
constexpr unsigned in_decimal = 0x24;
constexpr unsigned in_binary = 0x28;
constexpr unsigned with_sign = 0x400;
constexpr unsigned translated = 0x2000;

std::vector<std::string_view> phase_words() {
  std::vector<std::string_view> words;
  for (unsigned code = 0; code <= static_cast<unsigned>(Phase::comparing); ++code)
    words.push_back(name_of(static_cast<Phase>(code)));
  return words;
}

struct Translation {
  Reading reading;
  std::string_view name;
  unsigned radix;
  std::string_view key;  ///< A value as GTKWave shows it in that radix.
  std::vector<std::string_view> words;
};

Translation translation_of(ChannelSignal field, unsigned radix, std::string_view key) {
  const SignalSpec& spec = spec_of(field);
  Translation translation{field, spec.name, radix, key, {}};
  for (std::uint64_t code = 0; code < spec.words; ++code) translation.words.push_back(spec.word(code));
  return translation;
}

/// GTKWave's filter looks up the text that it would show. That text has a different length for each reading,
/// so one filter serves them all.
std::vector<Translation> translations(std::span<const std::string> labels) {
  Translation names = translation_of(ChannelSignal::name, in_hexadecimal, "{:08X}");
  names.words.assign(labels.begin(), labels.end());
  return {{StatusSignal::state, "state", in_binary, "{:04b}", phase_words()},
          translation_of(ChannelSignal::mode, in_binary, "{:03b}"),
          translation_of(ChannelSignal::content, in_decimal, "{}"),
          names};
}

std::string filter_text(const std::vector<Translation>& all) {
  std::string text;
  for (const Translation& translation : all) {
    text += fmt::format("# {}\n", translation.name);
    for (std::size_t code = 0; code < translation.words.size(); ++code) {
      // GTKWave would take a leading question mark for the start of a colour.
      const std::string_view word = translation.words[code] == "?" ? "(no pattern)" : translation.words[code];
      text += fmt::format("{} {}\n", fmt::format(fmt::runtime(translation.key), code), word);
    }
  }
  return text;
}

/// Escapes line breaks, since an extra line in a save file could make GTKWave start a program.
std::string full_path(const std::string& path) {
  return printable(std::filesystem::weakly_canonical(std::filesystem::absolute(path)).string());
}

std::string trace_lines(const Probe& probe, const std::vector<Translation>& all, const std::string& filter) {
  const bool is_vector = probe.bits > 1 && probe.reading.form() != SignalSpec::Form::real;
  // GTKWave shows only what follows the last dot.
  std::string alias = probe.path;
  std::ranges::replace(alias, '.', ' ');
  const std::string name = fmt::format("+{{{}}} {}.{}{}", alias, top_scope, probe.path,
                                       is_vector ? fmt::format("[{}:0]", probe.bits - 1) : "");
  const auto translation = std::ranges::find(all, probe.reading, &Translation::reading);
  if (translation != all.end())
    return fmt::format("@{:x}\n^1 {}\n{}\n", translation->radix | translated, filter, name);
  unsigned radix = probe.reading.form() == SignalSpec::Form::frame ? in_hexadecimal : in_decimal;
  if (probe.reading == ChannelSignal::best || probe.reading == ChannelSignal::runner_up) radix |= with_sign;
  return fmt::format("@{:x}\n{}\n", probe.bits == 1 ? in_binary : radix, name);
}

std::string view_text(const std::string& vcd_path, const ViewerSetup& setup,
                      const std::vector<Translation>& all) {
  constexpr double pixels_of_waves = 1080;
  constexpr double pixels_per_zoom_unit = 200;
  const ViewerFiles files = viewer_files(vcd_path);
  const double zoom = -std::log2(static_cast<double>(setup.length) * pixels_per_zoom_unit / pixels_of_waves);
  std::string text = fmt::format(
      "{}\n[dumpfile] \"{}\"\n[savefile] \"{}\"\n[timestart] {}\n[size] 1400 900\n*{:.3f} -1\n"
      "[treeopen] {}.\n[sst_expanded] 0\n[signals_width] 190\n",
      signature, full_path(vcd_path), full_path(files.view), setup.start, zoom, top_scope);
  const std::string filter = full_path(files.filter);
  for (const Probe& probe : setup.probes) {
    if (probe.shown) text += trace_lines(probe, all, filter);
  }
  return text;
}

bool was_saved_by_user(const std::string& path) {
  std::string first_line;
  return std::getline(std::ifstream(path), first_line) && first_line != signature;
}

}  // namespace

ViewerFiles viewer_files(const std::string& vcd_path) {
  const std::string stem =
      extension_of(vcd_path) == ".vcd" ? vcd_path.substr(0, vcd_path.rfind('.')) : vcd_path;
  return {stem + ".gtkw", stem + ".gtkw-filter"};
}

bool write_viewer_files(const std::string& vcd_path, const ViewerSetup& setup) {
  const ViewerFiles files = viewer_files(vcd_path);
  const std::vector<Translation> all = translations(setup.labels);
  write_file(files.filter, filter_text(all));
  if (was_saved_by_user(files.view)) return false;
  write_file(files.view, view_text(vcd_path, setup, all));
  return true;
}

std::vector<std::string> code_legend() {
  std::vector<std::string> lines;
  for (const Translation& translation : translations({})) {
    if (translation.words.empty()) continue;
    std::string& line = lines.emplace_back(fmt::format("{}:", translation.name));
    for (std::size_t code = 0; code < translation.words.size(); ++code)
      line += fmt::format(" {}={}", code, translation.words[code]);
  }
  return lines;
}

}  // namespace tapline
