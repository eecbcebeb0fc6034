#include "sim/experiment/sequence_reader.hpp"

#include <fmt/core.h>
#include <utf8cpp/utf8/checked.h>

#include <algorithm>
#include <limits>
#include <ranges>

#include "modules/core/limits.hpp"
#include "modules/core/random.hpp"

namespace tapline {
namespace {

constexpr std::uint64_t last_number = std::numeric_limits<std::uint32_t>::max();

/// One frame a character. With `follow`, `where` moves along with the text, as it does in a text file.
void append_characters(Sequence& sequence, std::string_view text, Patterns& patterns, Location where,
                       bool follow) {
  if (!utf8::is_valid(text.begin(), text.end())) throw InputError(where, "the text is not valid UTF-8");
  for (const char* next = text.begin(); next != text.end();) {
    const char* first = next;
    const bool ends_line = utf8::next(next, text.end()) == '\n';
    sequence.push_back(patterns.frame_of({first, next}, where));
    if (!follow) continue;
    where.line += ends_line ? 1 : 0;
    where.column = ends_line ? 1 : where.column + 1;
  }
}

std::string collapse_white_space(std::string_view text) {
  std::string collapsed;
  for (const char letter : text) {
    if (std::string_view{" \t\n\f\v"}.find(letter) == std::string_view::npos) {
      collapsed += letter;
    } else if (!collapsed.empty() && collapsed.back() != ' ') {
      collapsed += ' ';
    }
  }
  if (collapsed.ends_with(' ')) collapsed.pop_back();
  return collapsed;
}

}  // namespace

Sequence SequenceReader::read(const Node& node, Patterns& patterns, const Node* name) {
  if (node.is_null()) node.fail("expected a sequence, such as ABC, [A, B, C] or {range: 0..9}");
  Sequence sequence;
  append(sequence, node, patterns, name ? name->as_text() : "");
  if (name != nullptr && !named_.try_emplace(name->as_text(), Named{sequence, &patterns}).second) {
    name->fail(fmt::format("another sequence is already named '{}'", name->as_text()));
  }
  return sequence;
}

std::vector<Sequence> SequenceReader::read_lines(const Node& path, Patterns& patterns) {
  const std::string text = read_text(path);
  reserve({}, text.size(), path);
  std::vector<Sequence> sequences;
  Location where = Location::in(path.as_path(), 0, 1);
  for (const auto line : std::views::split(text, '\n')) {
    ++where.line;
    if (!line.empty())
      append_characters(sequences.emplace_back(), {line.begin(), line.end()}, patterns, where, true);
  }
  if (sequences.empty()) path.fail("the file has no line with text");
  return sequences;
}

void SequenceReader::append(Sequence& sequence, const Node& node, Patterns& patterns,
                            const std::string& name) {
  if (node.is_scalar()) {
    reserve(sequence, node.text.size(), node);
    append_characters(sequence, node.text, patterns, node.where, false);
  } else if (node.is_list()) {
    for (const Node& item : node.as_list()) {
      if (item.is_map() || item.is_list()) {
        append(sequence, item, patterns, name);
      } else {
        sequence.push_back(item.is_null() ? no_frame : patterns.frame_of(item.text, item.where));
      }
    }
  } else if (node.find("slice")) {
    append_slice(sequence, node, patterns);
  } else if (node.find("text_file")) {
    append_text_file(sequence, node, patterns);
  } else if (const Node* random = node.find("random")) {
    node.allow_keys({"random"});
    append_random(sequence, *random, patterns, name);
  } else {
    node.allow_keys({"range", "text_file", "random", "slice"});
    const Node& range = node.at("range");
    const Range numbers = range.as_range(0, last_number);
    reserve(sequence, numbers.size(), range);
    patterns.check_room(numbers.size(), range.where);
    for (std::uint64_t number = numbers.first; number <= numbers.last; ++number) {
      sequence.push_back(patterns.frame_at(number, range.where));
    }
  }
}

void SequenceReader::append_text_file(Sequence& sequence, const Node& node, Patterns& patterns) {
  node.allow_keys({"text_file", "white_space"});
  const Node& path = node.at("text_file");
  const Node* white_space = node.find("white_space");
  const bool collapse = white_space != nullptr && white_space->as_choice({"keep", "collapse"}) == "collapse";
  const std::string text = collapse ? collapse_white_space(read_text(path)) : read_text(path);
  reserve(sequence, text.size(), path);
  const std::uint32_t start = collapse ? 0 : 1;
  append_characters(sequence, text, patterns, Location::in(path.as_path(), start, start), !collapse);
}

void SequenceReader::append_random(Sequence& sequence, const Node& node, Patterns& patterns,
                                   const std::string& name) {
  node.allow_keys({"length", "vocabulary", "seed"});
  const std::uint64_t length = node.at("length").as_whole(1, limits::sequence_frames);
  const Node& vocabulary = node.at("vocabulary");
  const std::uint64_t symbols = vocabulary.as_whole(1, last_number);
  reserve(sequence, length, node);
  patterns.check_room(std::min(length, symbols), vocabulary.where);
  // A vocabulary that the patterns cannot supply is refused whatever is drawn.
  patterns.frame_at(symbols - 1, vocabulary.where);

  const Node* own_seed = node.find("seed");
  const std::uint64_t key = Random{length, symbols, text_key(name)}.next();
  Random random = own_seed ? Random{own_seed->as_whole(0, std::numeric_limits<std::uint64_t>::max())}
                           : Random{seed_, key, draws_[key]++};
  for (std::uint64_t drawn = 0; drawn < length; ++drawn) {
    sequence.push_back(patterns.frame_at(random.below(symbols), vocabulary.where));
  }
}

void SequenceReader::append_slice(Sequence& sequence, const Node& node, const Patterns& patterns) {
  node.allow_keys({"slice", "range"});
  const Node& name = node.at("slice");
  const auto found = named_.find(name.as_text());
  if (found == named_.end()) {
    const auto names = std::views::keys(named_);
    name.fail(
        fmt::format("no earlier sequence is named '{}'; {}", name.text,
                    named_.empty() ? "give one a `name`" : suggest(name.text, {names.begin(), names.end()})));
  }
  const auto& [frames, source] = found->second;
  if (source != &patterns) name.fail("that sequence is made of `patterns`, and this one of `us_patterns`");
  if (frames.empty()) return;
  const Node* range = node.find("range");
  const Range part = range ? range->as_range(0, frames.size() - 1) : Range{0, frames.size() - 1};
  reserve(sequence, part.size(), node);
  sequence.insert(sequence.end(), frames.data() + part.first, frames.data() + part.last + 1);
}

std::string SequenceReader::read_text(const Node& path) {
  std::string text = inputs_.read_text(path.as_path(), path.where, limits::sequence_frames);
  // A line ends in one character, whichever system saved the file.
  std::size_t kept = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] != '\r' || text[index + 1] != '\n')
      text[kept++] = text[index] == '\r' ? '\n' : text[index];
  }
  text.resize(kept);
  return text;
}

void SequenceReader::reserve(const Sequence& sequence, std::uint64_t frames, const Node& node) {
  if (sequence.size() + frames > limits::sequence_frames) {
    node.fail(fmt::format("a sequence may have at most {} frames", limits::sequence_frames));
  }
  total_frames_ += frames;
  if (total_frames_ > limits::script_frames) {
    node.fail(fmt::format("a script's sequences may have at most {} frames in all", limits::script_frames));
  }
}

}  // namespace tapline
