#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "modules/core/random.hpp"
#include "sim/experiment/script.hpp"

/// The definitions of docs/exact-recall.md, word for word and slow, on sequences of letters.
namespace tapline::testing::exact {

constexpr char end_marker = '$';
constexpr char gap = '_';

struct Word {
  std::string cs;
  Ending ending = Ending::marker;
  std::string us{};  ///< Empty when it equals the CS.

  bool cyclic() const { return ending == Ending::cyclic; }
  /// The learning steps, each of which is a place.
  int places() const { return static_cast<int>(cs.size()) + (ending == Ending::marker ? 1 : 0); }
  char target(int position) const;
  /// The `length` frames before a position, if there are so many.
  std::optional<std::string> context(int position, int length) const;
};
using Words = std::vector<Word>;

struct WordStep {
  std::size_t word;
  int position;
  auto operator<=>(const WordStep&) const = default;
};

/// A few short words of few letters, with every ending. Some repeat another, or turn it.
Words random_words(Random& random, int longest);
std::string learn_entries(const Words& words);
/// A list of one-letter names, with null for a gap.
std::string yaml_list(const std::string& letters);
/// Pieces of the words, with gaps and wrong or unknown letters.
std::string random_cue(Random& random, const Words& words);
/// Half to all of `longest` letters that repeat with a short period, with none, some or many changed.
Word repetitive_word(Random& random, int longest);
/// A stretch of one word, with none, some or many of its letters changed.
std::string long_cue(Random& random, const Words& words, std::size_t length);
std::vector<int> one_to(int last);

/// The steps that have at least `length` frames before them.
std::vector<WordStep> steps_after(const Words& words, int length);
/// The rivals of each step that has any: the wrong targets that all networks offer.
std::map<WordStep, std::set<char>> mann_rivals(const Words& words, const std::vector<int>& delays);
/// The same for the wrong targets of the places that all networks offer.
std::map<WordStep, std::set<char>> tagged_rivals(const Words& words, const std::vector<int>& delays);
std::optional<int> degree_of(const Words& words);
/// The positions that follow the occurrences of a run, the one past an open end included.
std::vector<WordStep> occurrences(const Words& words, const std::string& run);

/// What a vote on places gives after a cue, when each of `delays` is a voter unless it meets a gap or the
/// cue's start: a target, `?` for unknown or `*` for ambiguous.
char vote_on_places(const Words& words, const std::string& cue, const std::vector<int>& delays);

/// What a tracker answers after each frame of a cue, in the same letters.
std::string track(const Words& words, const std::string& cue);

}  // namespace tapline::testing::exact
