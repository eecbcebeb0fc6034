// The aligner's peer for speed: the nearest neighbour under DTW, with squared distances and no window.
// bench/accuracy/speed.py builds it with -O3 -march=native, and runs `pruned_dtw SWEEP TRAIN.ts TEST.ts`. For
// each test recording it prints the least distance, and 1 if the label is right.
//
// The unwarped distances give the first upper bound and the order of the search. A candidate is dropped by
// its end points (LB_Kim), or by the distance of either recording from the other's range (LB_Keogh). Cells
// that exceed the bound are pruned from both sides, and the alignment is abandoned when none is left.
// SWEEP is `rows`, as is usual, or `diagonals`, whose cells are independent and so fill vectors.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using Index = std::ptrdiff_t;
using Values = std::vector<float>;

constexpr float unreachable = std::numeric_limits<float>::max() / 4;
/// Loops run over whole vectors, so arrays have this much room after their end.
constexpr Index lanes = 8;
using Floats [[gnu::vector_size(sizeof(float) * lanes), gnu::aligned(alignof(float))]] = float;

// NOLINTNEXTLINE(readability-non-const-parameter): the result is written to.
Floats& at(float* values) { return *reinterpret_cast<Floats*>(values); }
Floats at(const float* values) { return *reinterpret_cast<const Floats*>(values); }
Floats least(Floats a, Floats b) { return a < b ? a : b; }
float squared(float value) { return value * value; }

struct Channel {
  Values values;
  Values reversed;
  float low;
  float high;
};

struct Recording {
  std::vector<Channel> channels;
  Index length = 0;
  std::string label;
};

[[noreturn]] void fail(const std::string& why) {
  std::fprintf(stderr, "pruned_dtw: %s\n", why.c_str());
  std::exit(1);
}

Recording parsed(std::string_view line) {
  Recording recording;
  for (std::size_t colon = 0; (colon = line.find(':')) != std::string_view::npos;) {
    Values values;
    for (const char* next = line.data(); next < line.data() + colon; ++next) {
      const auto [end, error] = std::from_chars(next, line.data() + colon, values.emplace_back());
      if (error != std::errc{}) fail("a value is missing or is not a number");
      next = end;
    }
    if (values.empty() || (recording.length > 0 && std::ssize(values) != recording.length))
      fail("a recording's channels are empty or differ in length");
    recording.length = std::ssize(values);
    const auto [low, high] = std::ranges::minmax(values);
    Values reversed(values.rbegin(), values.rend());
    values.resize(values.size() + lanes);
    reversed.resize(values.size());
    recording.channels.push_back({std::move(values), std::move(reversed), low, high});
    line.remove_prefix(colon + 1);
  }
  recording.label = line.substr(0, line.find('\r'));
  return recording;
}

std::vector<Recording> read(const std::string& path) {
  std::vector<Recording> recordings;
  std::ifstream file{path};
  for (std::string line; std::getline(file, line);) {
    if (line.find(':') != std::string::npos && line[0] != '@' && line[0] != '#' && line[0] != '%')
      recordings.push_back(parsed(line));
  }
  if (recordings.empty()) fail(path + " holds no recordings");
  return recordings;
}

/// With `Channels` at 0, the recordings may have any number.
template <std::size_t Channels>
class Search {
 public:
  Search(const std::vector<Recording>& train, bool diagonals)
      : train_(train), channels_(train.front().channels.size()), diagonals_(diagonals) {}

  std::pair<float, const Recording*> nearest(const Recording& query) {
    order_.clear();
    for (const Recording& stored : train_) order_.emplace_back(unwarped(query, stored), &stored);
    auto best = std::ranges::min(order_);
    // Only the first few need to be in order, to tighten the bound.
    const auto first_few = order_.begin() + std::min<Index>(std::ssize(order_), 32);
    std::ranges::partial_sort(order_, first_few);
    for (const auto& [upper_bound, stored] : order_) {
      if (ends(query, *stored) >= best.first || outside(*stored, query, column_floors_) >= best.first ||
          outside(query, *stored, row_floors_) >= best.first)
        continue;
      const float total =
          diagonals_ ? by_diagonals(query, *stored, best.first) : by_rows(query, *stored, best.first);
      if (total < best.first) best = {total, stored};
    }
    return best;
  }

 private:
  std::size_t channels() const { return Channels > 0 ? Channels : channels_; }

  float distance(const Recording& a, Index i, const Recording& b, Index j) const {
    float sum = squared(a.channels[0].values[i] - b.channels[0].values[j]);
    for (std::size_t channel = 1; channel < channels(); ++channel)
      sum += squared(a.channels[channel].values[i] - b.channels[channel].values[j]);
    return sum;
  }

  /// Of a vector of frames of `a` from as many of `b`, which is read in the given direction.
  Floats distances(const Recording& a, Index i, const Recording& b, Index j, Values Channel::* way) const {
    Floats sums{};
    for (std::size_t channel = 0; channel < channels(); ++channel) {
      const Floats differences = at(&a.channels[channel].values[i]) - at(&(b.channels[channel].*way)[j]);
      sums += differences * differences;
    }
    return sums;
  }

  float unwarped(const Recording& a, const Recording& b) const {
    Floats sums{};
    Index i = 0;
    for (; i + lanes <= std::min(a.length, b.length); i += lanes)
      sums += distances(a, i, b, i, &Channel::values);
    float sum = 0;
    for (Index lane = 0; lane < lanes; ++lane) sum += sums[lane];
    for (; i < std::max(a.length, b.length); ++i)
      sum += distance(a, std::min(i, a.length - 1), b, std::min(i, b.length - 1));
    return sum;
  }

  float ends(const Recording& a, const Recording& b) const {
    return distance(a, 0, b, 0) + (a.length + b.length > 2 ? distance(a, a.length - 1, b, b.length - 1) : 0);
  }

  /// `floors[i]` becomes the least that the frames of `a` from i on can cost. Returns the first.
  float outside(const Recording& a, const Recording& b, Values& floors) const {
    floors.assign(a.length + lanes, 0);
    for (std::size_t channel = 0; channel < channels(); ++channel) {
      const Floats low = Floats{} + b.channels[channel].low;
      const Floats high = Floats{} + b.channels[channel].high;
      for (Index i = 0; i < a.length; i += lanes) {
        const Floats values = at(&a.channels[channel].values[i]);
        const Floats excess = values - least(values < low ? low : values, high);
        at(&floors[i]) += excess * excess;
      }
    }
    floors[a.length] = 0;
    float sum = 0;
    for (Index i = a.length; i-- > 0;) floors[i] = sum += floors[i];
    return sum;
  }

  /// The cost of column j is at j + 1. Those from `first` to `end` are live.
  float by_rows(const Recording& a, const Recording& b, float bound) {
    costs_.resize(b.length + 1);
    steps_.resize(b.length + lanes);
    float* costs = costs_.data();
    Index first = 0;
    Index end = 0;
    for (Index i = 0; i < a.length; ++i) {
      const float budget = bound - row_floors_[i + 1];
      const Index reach = std::min(end + 1, b.length);
      if (end < b.length) costs[end + 1] = unreachable;
      if constexpr (Channels == 0) measure_row(a, i, b, first, reach);
      float corner = i == 0 ? 0 : unreachable;
      float left = unreachable;
      for (Index j = first; j < reach; ++j) {
        const float above = costs[j + 1];
        const float step = Channels == 0 ? steps_[j] : distance(a, i, b, j);
        const float from_last_row = std::min(corner, above);
        // Only this minimum and the sum wait for the cell before.
        costs[j + 1] = left = std::min(from_last_row, left) + step;
        corner = above;
      }
      for (end = reach; end < b.length && left < budget; ++end)
        costs[end + 1] = left += distance(a, i, b, end);
      while (first < end && costs[first + 1] >= budget) ++first;
      while (first < end && costs[end] >= budget) --end;
      if (first == end) return unreachable;
    }
    return end == b.length ? costs[end] : unreachable;
  }

  void measure_row(const Recording& a, Index i, const Recording& b, Index first, Index end) {
    for (Index j = first; j < end; j += lanes) {
      Floats sums{};
      for (std::size_t channel = 0; channel < channels(); ++channel) {
        const Floats differences = a.channels[channel].values[i] - at(&b.channels[channel].values[j]);
        sums += differences * differences;
      }
      at(&steps_[j]) = sums;
    }
  }

  /// The costs of the cells whose row and column have one sum. That of row i is at i + 1.
  struct Diagonal {
    float* costs;
    Index first = 0;
    Index end = 0;
  };

  float by_diagonals(const Recording& a, const Recording& b, float bound) {
    const Index room = a.length + 2 + lanes;
    costs_.assign(3 * room, unreachable);
    Diagonal older{costs_.data()};
    Diagonal old{older.costs + room, 0, 1};
    Diagonal now{old.costs + room};
    old.costs[1] = distance(a, 0, b, 0);
    for (Index sum = 1; sum < a.length + b.length - 1; ++sum) {
      now.first = std::max(std::min(old.first, older.first + 1), sum - b.length + 1);
      now.end = std::min(std::max(old.end, older.end) + 1, a.length);
      if (now.first >= now.end) return unreachable;
      for (Index i = now.first; i < now.end; i += lanes) {
        at(now.costs + i + 1) = least(least(at(older.costs + i), at(old.costs + i)), at(old.costs + i + 1)) +
                                distances(a, i, b, b.length - 1 - sum + i, &Channel::reversed);
      }
      // Later diagonals read up to two cells beyond the ends.
      now.costs[now.first] = now.costs[now.end + 1] = now.costs[now.end + 2] = unreachable;
      const auto is_lost = [&](Index i) {
        return now.costs[i + 1] + std::max(row_floors_[i + 1], column_floors_[sum - i + 1]) >= bound;
      };
      while (now.first < now.end && is_lost(now.first)) ++now.first;
      while (now.first < now.end && is_lost(now.end - 1)) --now.end;
      if (now.first == now.end && old.first == old.end) return unreachable;
      std::swap(older, old);
      std::swap(old, now);
    }
    return old.first < old.end ? old.costs[a.length] : unreachable;
  }

  const std::vector<Recording>& train_;
  std::size_t channels_;
  bool diagonals_;
  std::vector<std::pair<float, const Recording*>> order_;
  Values row_floors_;
  Values column_floors_;
  Values costs_;
  Values steps_;
};

template <std::size_t Channels>
void classify(const std::vector<Recording>& train, const std::vector<Recording>& test, bool diagonals) {
  Search<Channels> search{train, diagonals};
  for (const Recording& query : test) {
    const auto [total, nearest] = search.nearest(query);
    std::printf("%g %d\n", static_cast<double>(total), nearest->label == query.label ? 1 : 0);
  }
}

}  // namespace

int main(int count, char** words) {
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() != 3 || (arguments[0] != "rows" && arguments[0] != "diagonals"))
    fail("usage: pruned_dtw rows|diagonals TRAIN.ts TEST.ts");
  const std::vector<Recording> train = read(arguments[1]);
  const std::vector<Recording> test = read(arguments[2]);
  const std::size_t channels = train.front().channels.size();
  const auto fits = [&](const Recording& recording) { return recording.channels.size() == channels; };
  if (!std::ranges::all_of(train, fits) || !std::ranges::all_of(test, fits))
    fail("the recordings differ in their number of channels");
  (channels == 1 ? classify<1> : classify<0>)(train, test, arguments[0] == "diagonals");
}
