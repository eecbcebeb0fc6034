#include "sim/text/messages.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <sstream>

#include "sim/text/json.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

bool sends_events = false;

void send_message(std::string_view kind, std::string_view before, std::string_view text,
                  std::string_view after, int error_number = 0) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  const auto write_event = [&](JsonWriter& json) {
    json.object([&] {
      json.add("kind", kind);
      json.add("text", text);
      json.add("errno", error_number);
    });
  };
  const std::string line = sends_events ? json_text(write_event) : fmt::format("{}{}{}", before, text, after);
  std::fputs(line.c_str(), stderr);
}

}  // namespace

void tell::as_events() { sends_events = true; }

bool tell::are_events() { return sends_events; }

void tell::note(std::string_view text) {
  if (!text.empty()) send_message("note", "", text, "\n");
}

void tell::warning(std::string_view text) { send_message("warning", "warning: ", printable(text), "\n"); }

void tell::error(std::string_view text, int error_number) {
  send_message("error", "error: ", printable_lines(text), "\n", error_number);
}

void tell::progress(std::string_view line) { send_message("progress", "\r", line, "\x1b[K"); }

std::string printable_lines(std::string_view message) {
  std::string text;
  std::istringstream lines{std::string{message}};
  for (std::string line; std::getline(lines, line);) text += (text.empty() ? "" : "\n") + printable(line);
  return text;
}

}  // namespace tapline
