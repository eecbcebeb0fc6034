// A best-first search, from small designs to large. Each design that is taken from the queue leads to its
// neighbours, and the search ends when nothing in the queue can lead to a smaller design than the best so
// far.
#include "sim/sweep/search/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "sim/sweep/run/runner.hpp"
#include "sim/sweep/store/folder.hpp"

namespace tapline::sweeps {
namespace {

// Turning a knob up can shrink a design, since RAM comes in whole blocks. The search assumes that a design
// can shrink to at best these fractions of its area: the first before any knob is turned, the second after.
constexpr double least_share_at_start = 0.7;
constexpr double least_share_later = 0.9;

/// Keeps all the learning, which sizes the hardware, and enough cues to time a step.
void shorten(Script& script) {
  constexpr std::uint64_t cues = 8;
  constexpr std::size_t recordings = 2;
  for (Entry& entry : script) {
    auto* evaluate = std::get_if<Evaluate>(&entry.action);
    if (evaluate == nullptr) continue;
    evaluate->samples = std::min(cues, evaluate->samples.value_or(cues));
    if (evaluate->shows_whole && evaluate->given.size() > recordings) evaluate->given.resize(recordings);
  }
}

/// Designs that differ only in their knobs give the same answers, so they share this key.
SearchDesign without_knobs(SearchDesign design) {
  design.knobs.clear();
  return design;
}

class Search {
 public:
  Search(SearchSpace& space, Plan& plan, const SearchOptions& options, StopSignals& stop)
      : space_(space), plan_(plan), options_(options), stop_(stop) {
    plan_.axes = {{"topology"}, {"core"}};
    for (std::size_t variant = 0; variant < space.variants().size(); ++variant) {
      firsts_.push_back(space.first_of(variant));
      coordinates_of(firsts_.back());
    }
  }

  SearchResult run() {
    simulate(firsts_, Cues::few);
    for (const SearchDesign& first : firsts_) queue_untested(first, variant_of(first).precisions.size());
    while (true) {
      while (!queue_.empty() && queue_.begin()->least_area < best_area() && !stop_.received()) {
        const QueueEntry entry = queue_.extract(queue_.begin()).value();
        if (entry.untested_precisions > 0) {
          test_accuracy(tried_[entry.point].design, entry.untested_precisions);
        } else {
          turn_knobs(entry.point);
        }
      }
      result_.results = find_choices(plan_, outcomes_, routes_);
      const std::optional<std::size_t> winner = result_.results.choices[area_measure].overall;
      if (!winner || stop_.received() || is_confirmed(result_.results.means[*winner].points.front()))
        return std::move(result_);
    }
  }

 private:
  enum class Cues : std::uint8_t { few, all };

  struct Tried {
    SearchDesign design;
    Cues cues = Cues::few;
  };

  /// A design whose neighbours are still to be tried.
  struct QueueEntry {
    double least_area = 0;
    std::size_t point = 0;
    std::size_t untested_precisions = 0;  ///< How many of the lowest precisions to test; 0 if known accurate.

    bool operator<(const QueueEntry& other) const {
      return std::tie(least_area, point, untested_precisions) <
             std::tie(other.least_area, other.point, other.untested_precisions);
    }
  };

  const Variant& variant_of(const SearchDesign& design) const { return space_.variants()[design.variant]; }

  Coordinates coordinates_of(const SearchDesign& design) {
    Coordinates at(plan_.axes.size(), as_in_base);
    for (const std::string& setting : space_.settings_of(design)) {
      const std::string key = setting.substr(0, setting.find('='));
      const std::string value = setting.substr(key.size() + 1);
      const std::size_t axis = std::ranges::find(plan_.axes, key, &Axis::key) - plan_.axes.begin();
      if (axis == plan_.axes.size()) {
        plan_.axes.push_back({key});
        at.push_back(as_in_base);
      }
      std::vector<Axis::Value>& values = plan_.axes[axis].values;
      at[axis] =
          static_cast<std::uint32_t>(std::ranges::find(values, value, &Axis::Value::yaml) - values.begin());
      if (at[axis] == values.size()) values.push_back({value, value});
    }
    return at;
  }

  void simulate(const std::vector<SearchDesign>& designs, Cues cues) {
    std::vector<Point> points;
    for (const SearchDesign& design : designs) {
      const auto [number, fresh] = numbers_.try_emplace(design, tried_.size());
      if (fresh) {
        tried_.push_back({design});
        outcomes_.emplace_back();
        plan_.points.push_back({coordinates_of(design), name_ + "-" + std::to_string(number->second)});
      }
      if (fresh || tried_[number->second].cues < cues) points.push_back(plan_.points[number->second]);
    }
    const auto in_child = [&](const Point& point) {
      const Experiment experiment = space_.experiment(plan_.settings(point.at));
      if (cues == Cues::few) shorten(experiment.workload->script);
      return simulated(experiment);
    };
    const auto take = [&](Record&& record) {
      const std::size_t point =
          std::ranges::find(plan_.points, record.hash, &Point::hash) - plan_.points.begin();
      keep(point, std::move(record).outcome, cues);
    };
    if (!points.empty()) run_each(points, {in_child, take, plan_.time_limit}, options_.jobs, stop_);
  }

  void keep(std::size_t point, PointOutcome outcome, Cues cues) {
    ++result_.simulations;
    tried_[point].cues = cues;
    const SearchDesign answers = without_knobs(tried_[point].design);
    if (cues == Cues::all) {
      ++result_.whole_simulations;
      if (outcome.ok()) accuracies_[answers] = outcome.values[accuracy_measure];
    } else {
      for (std::size_t measure = 0; measure < measures.size(); ++measure) {
        if (!measures[measure].of_design) outcome.values[measure] = no_number;
      }
      if (outcome.ok() && accuracies_.contains(answers))
        outcome.values[accuracy_measure] = accuracies_[answers];
    }
    outcomes_[point] = std::move(outcome);
  }

  bool is_accurate(std::size_t point) const {
    return outcomes_[point].values[accuracy_measure] >= plan_.goal.accuracy;
  }

  std::vector<Miss> misses(std::size_t point) const {
    const auto route = routes_.find(point);
    return route == routes_.end() ? misses_of(plan_.goal, outcomes_[point])
                                  : misses_when_routed(plan_.goal, outcomes_[point], route->second);
  }

  double best_area() const {
    double best = HUGE_VAL;
    for (std::size_t point = 0; point < outcomes_.size(); ++point) {
      const double area = outcomes_[point].values[area_measure];
      if (area < best && is_accurate(point) && misses(point).empty()) best = area;
    }
    return best;
  }

  void queue(std::size_t point, double least_share, std::size_t untested_precisions = 0) {
    const Measurements& values = outcomes_[point].values;
    const Target& target = space_.target();
    const bool cannot_fit = least_share * values[cells_measure] > static_cast<double>(target.logic_cells) ||
                            least_share * values[rams_measure] > static_cast<double>(target.ram_blocks);
    if (!cannot_fit && !std::isnan(values[area_measure]))
      queue_.insert({least_share * values[area_measure], point, untested_precisions});
  }

  void queue_untested(const SearchDesign& design, std::size_t precisions) {
    simulate({design}, Cues::few);
    queue(numbers_.at(design), least_share_at_start, precisions);
  }

  /// Bisects for the lowest precision that is accurate. A design with one more network is then tried only at
  /// lower precisions than that.
  void test_accuracy(SearchDesign design, std::size_t precisions) {
    std::size_t lowest = 0;
    std::size_t enough = precisions;
    // The highest goes first: if it fails, so do all the others.
    for (design.precision = precisions - 1; lowest < enough; design.precision = (lowest + enough) / 2) {
      simulate({design}, Cues::all);
      if (is_accurate(numbers_.at(design))) {
        enough = design.precision;
      } else {
        lowest = design.precision + 1;
      }
    }
    design.precision = enough;
    if (enough < precisions) queue(numbers_.at(design), least_share_at_start);
    design.precision = 0;
    if (enough > 0 && ++design.networks < variant_of(design).networks.size()) queue_untested(design, enough);
  }

  /// Whether it is too slow, and another setting of its knobs is smaller and no slower.
  bool is_dominated(std::size_t point) const {
    const Measurements& own = outcomes_[point].values;
    if (std::ranges::count(misses(point), measures[rate_measure].name, &Miss::name) == 0) return false;
    const SearchDesign answers = without_knobs(tried_[point].design);
    for (std::size_t other = 0; other < tried_.size(); ++other) {
      const Measurements& rival = outcomes_[other].values;
      if (rival[area_measure] < own[area_measure] && rival[rate_measure] >= own[rate_measure] &&
          rival[fits_measure] != 0 && without_knobs(tried_[other].design) == answers)
        return true;
    }
    return false;
  }

  void turn_knobs(std::size_t point) {
    if (is_dominated(point)) return;
    const SearchDesign design = tried_[point].design;
    std::vector<SearchDesign> neighbours;
    for (std::size_t knob = 0; knob < design.knobs.size(); ++knob) {
      // Below 0 it wraps, and is then out of range too.
      for (const std::size_t position : {design.knobs[knob] - 1, design.knobs[knob] + 1}) {
        SearchDesign neighbour = design;
        neighbour.knobs[knob] = position;
        if (position < variant_of(design).knobs[knob].values.size() && !numbers_.contains(neighbour))
          neighbours.push_back(std::move(neighbour));
      }
    }
    simulate(neighbours, Cues::few);
    for (const SearchDesign& neighbour : neighbours) queue(numbers_.at(neighbour), least_share_later);
  }

  /// Whether the winner has passed all checks. If not, runs the next one, after which it may no longer win:
  /// the whole script, since a few cues may miss the slowest step, and then place and route.
  bool is_confirmed(std::size_t point) {
    if (tried_[point].cues == Cues::few) {
      simulate({tried_[point].design}, Cues::all);
      return false;
    }
    if (!options_.routes || routes_.contains(point)) return true;
    const Point& place = plan_.points[point];
    const PointOutcome route = route_point(
        plan_, place,
        [&](const Measurer& measure) { return measure(space_.experiment(plan_.settings(place.at))); }, stop_);
    if (route.ok()) routes_[point] = route;
    return false;
  }

  SearchSpace& space_;
  Plan& plan_;
  const SearchOptions& options_;
  StopSignals& stop_;
  /// A unique prefix for the points' hashes, so that no sweep reuses a shortened run as its own result.
  std::string name_ = fresh_name();
  std::vector<SearchDesign> firsts_;

  // For each of the plan's points.
  std::vector<Tried> tried_;
  std::vector<PointOutcome> outcomes_;

  std::map<SearchDesign, std::size_t> numbers_;
  std::map<SearchDesign, double> accuracies_;  ///< Of designs without knobs.
  Routes routes_;
  std::set<QueueEntry> queue_;
  SearchResult result_;
};

}  // namespace

SearchResult search(SearchSpace& space, Plan& plan, const SearchOptions& options, StopSignals& stop) {
  fmt::print(stderr, "{}", space.left_out());
  return Search(space, plan, options, stop).run();
}

}  // namespace tapline::sweeps
