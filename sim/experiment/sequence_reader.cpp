#include "sim/experiment/sequence_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <ranges>
#include <unordered_set>

#include "modules/core/limits.hpp"
#include "modules/core/out_of_memory.hpp"
#include "modules/core/random.hpp"
#include "modules/core/text.hpp"
#include "sim/experiment/data.hpp"
#include "sim/patterns/name_table.hpp"
#include "sim/patterns/text_files.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

constexpr std::uint64_t last_number = std::numeric_limits<std::uint32_t>::max();

void move_past(char letter, Location& where) {
  where.line += letter == '\n' ? 1 : 0;
  where.column = letter == '\n' ? 1 : where.column + 1;
}

/// One frame per character. With `follow`, errors give the character's own line and column.
void append_characters(Sequence& sequence, std::string_view text, Patterns& patterns, Location where,
                       bool follow) {
  while (!text.empty()) {
    const std::string_view rest = text;
    take_character(text);
    sequence.push_back(patterns.frame_of(rest.substr(0, rest.size() - text.size()), where));
    if (follow) move_past(rest.front(), where);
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

enum class WhiteSpace : std::uint8_t { keep, trim, collapse };

WhiteSpace white_space_rule(const Node& node, WhiteSpace fallback) {
  const Node* rule = node.find("white_space");
  return rule ? static_cast<WhiteSpace>(rule->as_choice_index({"keep", "trim", "collapse"})) : fallback;
}

void append_text(Sequence& sequence, std::string_view text, WhiteSpace white_space, Patterns& patterns,
                 Location where) {
  if (white_space == WhiteSpace::collapse) {
    where.column = 0;
    if (text.find('\n') != std::string_view::npos) where.line = 0;
    append_characters(sequence, collapse_white_space(text), patterns, where, false);
    return;
  }
  const std::string_view kept = white_space == WhiteSpace::trim ? trimmed(text) : text;
  for (const char* dropped = text.data(); dropped != kept.data(); ++dropped) move_past(*dropped, where);
  append_characters(sequence, kept, patterns, where, true);
}

/// Without this check, random codes would read `0..9` as four patterns, two of them named `.`.
void refuse_bare_range(const Node& node) {
  const std::string& text = node.text;
  if (node.quoted || text.find("..") == std::string::npos ||
      text.find_first_not_of("0123456789.") != std::string::npos || text.front() == '.' || text.back() == '.')
    return;
  node.fail(fmt::format("write a range as {{range: {0}}}, or '{0}' in quotes if it is none", text));
}

void append_scalar(Sequence& sequence, const Node& node, Patterns& patterns) {
  refuse_bare_range(node);
  const std::size_t before = sequence.size();
  try {
    append_characters(sequence, composed(node.text), patterns, node.where, false);
  } catch (const InputError&) {
    if (!patterns.has(node.text)) throw;
    node.fail(fmt::format("a text is one pattern per character; put {} in [ ] for the pattern of that name",
                          in_quotes(node.text)));
  }
  if (!node.quoted && sequence.size() > before + 1) patterns.note_spelled(node.text, node.where);
}

std::pair<std::uint64_t, std::uint64_t> length_and_vocabulary(const Node& random) {
  random.allow_keys({"length", "vocabulary", "seed"});
  return {random.at("length").as_whole(1, limits::sequence_frames),
          random.at("vocabulary").as_whole(1, last_number)};
}

void check_frames(std::uint64_t of_sequence, std::uint64_t of_script, const Node& node) {
  if (of_sequence > limits::sequence_frames)
    node.fail(fmt::format("a sequence may have at most {} frames", limits::sequence_frames));
  if (of_script > limits::script_frames)
    node.fail(fmt::format("a script's sequences may have at most {} frames in all", limits::script_frames));
}

/// Counts distinct names, and those of a range without listing them.
class NameCount {
 public:
  std::uint64_t count() const { return numbers_ + words_.size(); }

  void add(const std::string& name) {
    const auto number = number_in(name);
    if (number && *number <= last_number) {
      add(Range{*number, *number});
    } else {
      words_.insert(composed(name));
    }
  }

  void add(Range range) {
    auto other = firsts_by_last_.lower_bound(range.first);
    for (; other != firsts_by_last_.end() && other->second <= range.last;
         other = firsts_by_last_.erase(other)) {
      numbers_ -= Range{other->second, other->first}.size();
      range = {std::min(range.first, other->second), std::max(range.last, other->first)};
    }
    firsts_by_last_.emplace(range.last, range.first);
    numbers_ += range.size();
  }

  /// Each draw is taken to be a new number, until the vocabulary is used up.
  void add_draws(std::uint64_t length, std::uint64_t vocabulary) {
    draws_ = std::max(draws_, std::min(draws_ + length, vocabulary));
    add(Range{0, draws_ - 1});
  }

 private:
  std::map<std::uint64_t, std::uint64_t> firsts_by_last_;  ///< Ranges that do not overlap.
  std::unordered_set<std::string> words_;
  std::uint64_t numbers_ = 0;
  std::uint64_t draws_ = 0;
};

/// Counts the frames and names that sequences spell out. Files and slices are not counted.
class WrittenSize {
 public:
  void add(const Node& sequence, const Patterns& patterns) {
    of_sequence_ = 0;
    add_part(sequence, patterns, false);
  }

 private:
  void add_part(const Node& node, const Patterns& patterns, bool in_list) {
    NameCount& names = names_[&patterns];
    std::uint64_t frames = 0;
    const Node* blamed = &node;
    if (node.is_list()) {
      for (const Node& item : node.children) add_part(item, patterns, true);
    } else if (!node.is_map() && in_list) {
      frames = 1;
      if (node.is_scalar()) names.add(node.text);
    } else if (node.is_scalar()) {
      for (const char32_t letter : characters_of(composed(node.text))) {
        ++frames;
        names.add(utf8_of(letter));
      }
    } else if (const Node* range = node.find("range"); range && !node.find("slice") && !names_data(node)) {
      const Range numbers = range->as_range(0, last_number);
      frames = numbers.size();
      names.add(numbers);
      blamed = range;
    } else if (const Node* random = node.find("random")) {
      const auto [length, vocabulary] = length_and_vocabulary(*random);
      frames = length;
      names.add_draws(length, vocabulary);
      blamed = random;
    }
    check_frames(of_sequence_ += frames, of_script_ += frames, *blamed);
    patterns.check_room(names.count(), blamed->where);
  }

  std::map<const Patterns*, NameCount> names_;
  std::uint64_t of_sequence_ = 0;
  std::uint64_t of_script_ = 0;
};

}  // namespace

Sequence SequenceReader::read(const Node& node, Patterns& patterns, const Node* name) {
  if (node.is_null())
    node.fail("expected a sequence, such as ABC, [A, B, C] or {range: 0..9}; the word NULL needs quotes");
  Sequence sequence;
  while_doing("making the frames of the sequence at " + node.where.text(),
              [&] { append(sequence, node, patterns, name ? name->as_text() : ""); });
  remember(name, sequence, patterns);
  return sequence;
}

void SequenceReader::remember(const Node* name, const Sequence& frames, const Patterns& patterns) {
  if (name != nullptr && !named_.try_emplace(name->as_text(), Named{frames, &patterns}).second) {
    name->fail(fmt::format("another sequence is already named '{}'", name->as_text()));
  }
}

std::vector<SequenceReader::Part> SequenceReader::read_parts(const Node& node, const Node* name) {
  Patterns& patterns = *workload_.patterns;
  const bool has_lines = node.is_map() && node.find("lines") != nullptr;
  if (!has_lines && !names_data(node)) return {Part{read(node, patterns, name)}};
  if (has_lines && name) name->fail("this needs one sequence, and `lines` gives many");
  std::vector<Part> parts = has_lines ? read_lines(node, patterns) : read_data(node, patterns);
  if (parts.size() > 1 && name) name->fail("this needs one sequence, and `data` gives many");
  remember(name, parts.front().frames, patterns);
  return parts;
}

std::vector<SequenceReader::Part> SequenceReader::read_data(const Node& node, Patterns& patterns) {
  if (!workload_.data) node.at("data").fail("the config has no `data`; add `data: {NAME: {file: PATH}}`");
  if (&patterns != workload_.patterns.get())
    node.fail("`data` makes the CS, and this needs labels or `us_patterns`");
  std::vector<Part> parts;
  for (const Excerpt& excerpt : workload_.data->select(node)) {
    count_frames({}, excerpt.size, node);
    parts.push_back({workload_.data->frames_of(excerpt, patterns, node.where), excerpt});
  }
  return parts;
}

std::vector<SequenceReader::Part> SequenceReader::read_lines(const Node& node, Patterns& patterns) {
  node.allow_keys({"lines", "white_space"});
  const Node& path = node.at("lines");
  const WhiteSpace white_space = white_space_rule(node, WhiteSpace::trim);
  const std::string text = read_text(path);
  count_frames({}, text.size(), path);
  std::vector<Part> sequences;
  Location where = Location::in(path.as_path(), 0, 1);
  for (const auto line : std::views::split(text, '\n')) {
    ++where.line;
    append_text(sequences.emplace_back().frames, {line.begin(), line.end()}, white_space, patterns, where);
    if (sequences.back().frames.empty()) sequences.pop_back();
  }
  if (sequences.empty()) path.fail("the file has no line with text");
  return sequences;
}

void SequenceReader::append(Sequence& sequence, const Node& node, Patterns& patterns,
                            const std::string& name) {
  if (node.is_scalar()) {
    count_frames(sequence, node.text.size(), node);
    append_scalar(sequence, node, patterns);
  } else if (node.is_list()) {
    for (const Node& item : node.as_list()) {
      if (item.is_map() || item.is_list()) {
        append(sequence, item, patterns, name);
      } else {
        refuse_bare_range(item);
        count_frames(sequence, 1, item);
        sequence.push_back(item.is_null() ? no_frame : patterns.frame_of(item.text, item.where));
      }
    }
  } else if (node.find("slice")) {
    append_slice(sequence, node, patterns);
  } else if (names_data(node)) {
    for (const Part& part : read_data(node, patterns)) {
      check_frames(sequence.size() + part.frames.size(), total_frames_, node);
      sequence.insert(sequence.end(), part.frames.begin(), part.frames.end());
    }
  } else if (node.find("text_file")) {
    append_text_file(sequence, node, patterns);
  } else if (const Node* random = node.find("random")) {
    node.allow_keys({"random"});
    append_random(sequence, *random, patterns, name);
  } else if (const Node* lines = node.find("lines")) {
    lines->fail(
        "this gives many sequences, so it can stand only directly under `learn`, `evaluate` or a question");
  } else {
    node.allow_keys({"range", "text_file", "random", "slice", "lines", "data"});
    const Node& range = node.at("range");
    const Range numbers = range.as_range(0, last_number);
    count_frames(sequence, numbers.size(), range);
    for (std::uint64_t number = numbers.first; number <= numbers.last; ++number) {
      sequence.push_back(patterns.frame_at(number, range.where));
    }
  }
}

void SequenceReader::append_text_file(Sequence& sequence, const Node& node, Patterns& patterns) {
  node.allow_keys({"text_file", "white_space"});
  const Node& path = node.at("text_file");
  const WhiteSpace white_space = white_space_rule(node, WhiteSpace::keep);
  const std::string text = read_text(path);
  count_frames(sequence, text.size(), path);
  const std::size_t before = sequence.size();
  try {
    append_text(sequence, text, white_space, patterns, Location::in(path.as_path(), 1, 1));
  } catch (const InputError& error) {
    const std::size_t letters = characters_of(text).size();
    if (white_space != WhiteSpace::keep || !text.ends_with('\n') || sequence.size() - before + 1 != letters)
      throw;
    throw InputError(fmt::format("{}. To drop the last line ending, add `white_space: trim`", error.what()));
  }
}

void SequenceReader::append_random(Sequence& sequence, const Node& node, Patterns& patterns,
                                   const std::string& name) {
  const auto [length, symbols] = length_and_vocabulary(node);
  const Node& vocabulary = node.at("vocabulary");
  count_frames(sequence, length, node);
  // A vocabulary that the patterns cannot supply is refused whatever is drawn.
  patterns.frame_at(symbols - 1, vocabulary.where);

  const Node* own_seed = node.find("seed");
  const std::uint64_t key = Random{length, symbols, text_key(name)}.next();
  Random random = own_seed ? Random{own_seed->as_whole(0, std::numeric_limits<std::uint64_t>::max())}
                           : Random{workload_.seed, key, draws_[key]++};
  for (std::uint64_t drawn = 0; drawn < length; ++drawn) {
    sequence.push_back(patterns.frame_at(random.below(symbols), vocabulary.where));
  }
}

void SequenceReader::append_slice(Sequence& sequence, const Node& node, const Patterns& patterns) {
  node.allow_keys({"slice", "range"});
  const Node& name = node.at("slice");
  const auto found = named_.find(name.as_text());
  if (found == named_.end()) {
    name.fail(fmt::format("no earlier sequence is named '{}'; {}", name.text,
                          named_.empty() ? "give one a `name`" : suggest(name.text, keys_of(named_))));
  }
  const auto& [frames, source] = found->second;
  if (source != &patterns) name.fail("that sequence is made of `patterns`, and this one of `us_patterns`");
  if (frames.empty()) return;
  const Node* range = node.find("range");
  const Range part = range ? range->as_range(0, frames.size() - 1) : Range{0, frames.size() - 1};
  count_frames(sequence, part.size(), node);
  sequence.insert(sequence.end(), frames.data() + part.first, frames.data() + part.last + 1);
}

std::string SequenceReader::read_text(const Node& path) {
  const std::string file = path.as_path();
  return while_doing("reading " + file,
                     [&] { return tapline::read_text(inputs_, file, path.where, limits::sequence_frames); });
}

void SequenceReader::count_frames(const Sequence& sequence, std::uint64_t frames, const Node& node) {
  total_frames_ += frames;
  check_frames(sequence.size() + frames, total_frames_, node);
}

void check_written_size(const Node& config, const Patterns& cs, const Patterns& us) {
  WrittenSize size;
  if (const Node* sequences = config.find("sequences")) {
    for (const Node& sequence : sequences->children) size.add(sequence, cs);
  }
  for (const Node& entry : config.at("script").children) {
    for (const Node& value : entry.children) {
      constexpr std::array cs_keys{"learn", "recall", "predict", "classify", "list"};
      if (std::ranges::find(cs_keys, value.key) != cs_keys.end()) size.add(value, cs);
      if (value.key == "evaluate" && !value.is_scalar()) size.add(value, cs);
      // What `classify` expects is one label.
      if (value.key == "us" || (value.key == "expect" && !entry.find("classify"))) size.add(value, us);
    }
  }
}

}  // namespace tapline
