#include "tests/exact/model.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace tapline::testing::exact {
namespace {

/// The frame `delay` before a step, or 0.
char frame_before(const Words& words, WordStep step, int delay) {
  const Word& word = words[step.word];
  const int size = static_cast<int>(word.cs.size());
  if (!word.cyclic() && delay > step.position) return 0;
  return word.cs[((step.position - delay) % size + size) % size];
}

char target_at(const Words& words, WordStep step) { return words[step.word].target(step.position); }

char tracker_answer(const Words& words, const std::set<WordStep>& candidates,
                    const std::vector<bool>& fitted) {
  const auto fit_in_last = [&](std::ptrdiff_t frames, int thirds) {
    const std::ptrdiff_t voters = std::min(frames, std::ssize(fitted));
    const auto votes = std::count(fitted.end() - voters, fitted.end(), true);
    return votes > 0 && 3 * votes >= thirds * voters;
  };
  const bool sure = fit_in_last(2, 0) && (fit_in_last(3, 2) || fit_in_last(16, 2));
  std::set<char> targets;
  for (const WordStep step : candidates) targets.insert(target_at(words, step));
  if (targets.empty() || !sure) return '?';
  return targets.size() == 1 ? *targets.begin() : '*';
}

}  // namespace

char Word::target(int position) const {
  const std::string& targets = us.empty() ? cs : us;
  return !cyclic() && position == static_cast<int>(cs.size()) ? end_marker : targets[position % cs.size()];
}

std::optional<std::string> Word::context(int position, int length) const {
  if (!cyclic() && position < length) return std::nullopt;
  std::string run;
  for (int delay = length; delay > 0; --delay) run += cs[(position + length * cs.size() - delay) % cs.size()];
  return run;
}

Words random_words(Random& random, int longest) {
  const std::uint64_t letters = 2 + random.below(4);
  Words words(1 + random.below(3));
  for (Word& word : words) {
    word.ending = static_cast<Ending>(random.below(3));
    for (std::uint64_t left = 1 + random.below(longest); left > 0; --left) {
      word.cs += static_cast<char>('A' + random.below(letters));
    }
  }
  if (random.below(4) == 0) {
    Word copy = words.front();
    if (copy.cyclic()) copy.cs = *copy.context(1, static_cast<int>(copy.cs.size() * (1 + random.below(2))));
    words.push_back(copy);
  }
  return words;
}

std::string yaml_list(const std::string& letters) {
  std::string list;
  for (const char letter : letters)
    list += (list.empty() ? "" : ", ") + (letter == gap ? "null" : std::string{letter});
  return "[" + list + "]";
}

std::string learn_entries(const Words& words) {
  std::string entries;
  for (const Word& word : words) {
    entries += "- {learn: " + yaml_list(word.cs) + (word.us.empty() ? "" : ", us: " + yaml_list(word.us));
    if (word.ending != Ending::marker) entries += word.cyclic() ? ", cyclic: true" : ", end: open";
    entries += "}\n";
  }
  return entries;
}

std::vector<int> one_to(int last) {
  std::vector<int> numbers(last);
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

std::vector<WordStep> steps_after(const Words& words, int length) {
  std::vector<WordStep> steps;
  for (std::size_t word = 0; word < words.size(); ++word) {
    for (int position = words[word].cyclic() ? 0 : length; position < words[word].places(); ++position) {
      steps.push_back({word, position});
    }
  }
  return steps;
}

std::map<WordStep, std::set<char>> mann_rivals(const Words& words, const std::vector<int>& delays) {
  std::map<std::pair<int, char>, std::set<char>> sets;
  for (const int delay : delays) {
    for (const WordStep step : steps_after(words, delay)) {
      sets[{delay, frame_before(words, step, delay)}].insert(target_at(words, step));
    }
  }
  std::map<WordStep, std::set<char>> rivals;
  for (const WordStep step : steps_after(words, delays.back())) {
    for (const char target : sets[{delays[0], frame_before(words, step, delays[0])}]) {
      const auto offers = [&](int delay) {
        return sets[{delay, frame_before(words, step, delay)}].contains(target);
      };
      if (target != target_at(words, step) && std::ranges::all_of(delays, offers))
        rivals[step].insert(target);
    }
  }
  return rivals;
}

std::map<WordStep, std::set<char>> tagged_rivals(const Words& words, const std::vector<int>& delays) {
  const std::vector<WordStep> steps = steps_after(words, delays.back());
  std::map<WordStep, std::set<char>> rivals;
  for (const WordStep step : steps) {
    for (const WordStep other : steps) {
      const auto fits = [&](int delay) {
        return frame_before(words, step, delay) == frame_before(words, other, delay);
      };
      if (target_at(words, other) != target_at(words, step) && std::ranges::all_of(delays, fits)) {
        rivals[step].insert(target_at(words, other));
      }
    }
  }
  return rivals;
}

std::optional<int> degree_of(const Words& words) {
  int frames = 0;
  for (std::size_t word = 0; word < words.size(); ++word) {
    const int size = static_cast<int>(words[word].cs.size());
    frames += size;
    if (words[word].ending == Ending::marker && tagged_rivals(words, one_to(size)).contains({word, size})) {
      return std::nullopt;
    }
  }
  for (int degree = 1; degree <= 2 * frames; ++degree) {
    if (tagged_rivals(words, one_to(degree)).empty()) return degree;
  }
  return std::nullopt;
}

std::vector<WordStep> occurrences(const Words& words, const std::string& run) {
  std::vector<WordStep> found;
  for (std::size_t word = 0; word < words.size(); ++word) {
    for (int end = 1; end <= static_cast<int>(words[word].cs.size()); ++end) {
      if (words[word].context(end, static_cast<int>(run.size())) == run) found.push_back({word, end});
    }
  }
  return found;
}

char vote_on_places(const Words& words, const std::string& cue, const std::vector<int>& delays) {
  std::vector<int> voters = delays;
  std::erase_if(voters, [&](int delay) {
    return delay > static_cast<int>(cue.size()) || cue[cue.size() - delay] == gap;
  });
  std::map<std::size_t, std::set<char>> by_votes{{0, {}}};
  for (const WordStep step : steps_after(words, 0)) {
    const auto fits = [&](int delay) { return frame_before(words, step, delay) == cue[cue.size() - delay]; };
    by_votes[std::ranges::count_if(voters, fits)].insert(target_at(words, step));
  }
  const auto& [votes, targets] = *by_votes.rbegin();
  if (votes == 0 || 3 * votes < 2 * voters.size()) return '?';
  return targets.size() > 1 ? '*' : *targets.begin();
}

std::string random_cue(Random& random, const Words& words) {
  std::string cue;
  while (cue.size() < 14) {
    const std::string& word = words[random.below(words.size())].cs;
    cue += (word + word).substr(random.below(word.size()), 1 + random.below(12));
  }
  for (char& letter : cue) {
    if (random.below(6) == 0) letter = std::string{gap, gap, 'A', 'Z'}[random.below(4)];
  }
  return cue;
}

Word repetitive_word(Random& random, int longest) {
  const auto letter = [&] { return static_cast<char>('A' + random.below(3)); };
  Word word{.cs = "", .ending = static_cast<Ending>(random.below(3))};
  const std::size_t period = 1 + random.below(5);
  const std::size_t length = (longest - random.below(longest / 2)) / period * period;
  while (word.cs.size() < length)
    word.cs += word.cs.size() < period ? letter() : word.cs[word.cs.size() - period];
  for (std::size_t changes = std::array<std::size_t, 3>{0, 6, length}[random.below(3)]; changes > 0;
       --changes) {
    const std::size_t position = random.below(length);
    word.cs[position] = letter();
  }
  return word;
}

std::string long_cue(Random& random, const Words& words, std::size_t length) {
  const std::string& word = words[random.below(words.size())].cs;
  std::string cue = (word + word).substr(random.below(word.size()), length);
  const std::uint64_t percent = std::array{0, 5, 30}[random.below(3)];
  for (char& letter : cue) {
    if (random.below(100) < percent) letter = std::string{gap, gap, 'A', 'B', 'C', 'Z'}[random.below(6)];
  }
  return cue;
}

std::string track(const Words& words, const std::string& cue) {
  std::set<WordStep> candidates;
  std::vector<bool> fitted;
  std::string answers;
  for (const char frame : cue) {
    std::set<WordStep> moved;
    for (const auto [word, position] : candidates) {
      if (words[word].cyclic() || position + 1 < words[word].places())
        moved.insert({word, (position + 1) % words[word].places()});
    }
    std::set<WordStep> fitting;
    std::set<WordStep> both;
    for (const WordStep step : steps_after(words, 1)) {
      if (frame_before(words, step, 1) != frame) continue;
      fitting.insert(step);
      if (candidates.empty() || moved.contains(step)) both.insert(step);
    }
    if (frame != gap) fitted.push_back(!both.empty());
    if (fitting.empty()) candidates.clear();
    candidates.merge(moved);
    candidates.merge(fitting);
    if (!both.empty()) candidates = both;
    answers += tracker_answer(words, candidates, fitted);
  }
  return answers;
}

}  // namespace tapline::testing::exact
