// A best-first search, from small designs to large. Each design that is taken from the queue leads to its
// neighbours, and the search ends when nothing in the queue can lead to a smaller design than the best so
// far.
#include "sim/sweep/search/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "sim/experiment/stream.hpp"
#include "sim/sweep/run/runner.hpp"
#include "sim/sweep/search/precisions.hpp"
#include "sim/sweep/store/folder.hpp"
#include "sim/text/messages.hpp"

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
  constexpr std::size_t stream_frames = 200;
  for (Entry& entry : script) {
    auto* evaluate = std::get_if<Evaluate>(&entry.action);
    if (evaluate == nullptr) continue;
    if (evaluate->stream) {
      Excerpt start = evaluate->stream->parts.front().source;
      start.size = std::min<std::size_t>(start.size, stream_frames);
      evaluate->stream = std::make_shared<const Stream>(Stream{{StreamPart{start}}});
    }
    evaluate->samples = std::min(cues, evaluate->samples.value_or(cues));
    if (evaluate->shows_whole && evaluate->given.size() > recordings) evaluate->given.resize(recordings);
  }
}

/// Designs that differ only in their knobs give the same answers, so they share this key.
SearchDesign without_knobs(SearchDesign design) {
  design.knobs.clear();
  return design;
}

void copy_answers(const Measurements& from, Measurements& to) {
  for (std::size_t measure = 0; measure < measures.size(); ++measure) {
    if (measures[measure].of_answers) to[measure] = from[measure];
  }
}

class Search {
 public:
  Search(SearchSpace& space, Plan& plan, const SearchOptions& options, StopSignals& stop)
      : space_(space), plan_(plan), options_(options), stop_(stop) {
    for (const std::string& key : space.topology_keys()) plan_.axes.push_back({key});
    plan_.topology_axes = plan_.axes.size();
    for (std::size_t variant = 0; variant < space.variants().size(); ++variant) {
      firsts_.push_back(space.first_of(variant));
      coordinates_of(firsts_.back());
    }
  }

  SearchResult run() {
    simulate(firsts_, Cues::few);
    const auto misses_nothing = [](const Mean& mean) { return mean.complete() && mean.misses.empty(); };
    if (!find_winner(options_.routes) && std::ranges::any_of(result_.results.means, misses_nothing)) {
      find_closest();
      // On the way, a design may have turned out more accurate than larger ones.
      find_winner(options_.routes);
    }
    return std::move(result_);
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
    bool is_accurate = true;  ///< If not, its precisions are the lowest, and are still to be chosen.
    /// The precisions that were enough with fewer networks.
    std::optional<Precisions> enough{};

    bool operator<(const QueueEntry& other) const {
      return std::tie(least_area, point, is_accurate) <
             std::tie(other.least_area, other.point, other.is_accurate);
    }
  };

  bool find_winner(bool routes) {
    queue_.clear();
    turned_to_.clear();
    for (const SearchDesign& first : firsts_) queue_untested(first, std::nullopt);
    while (true) {
      while (!queue_.empty() && queue_.begin()->least_area < best_area() && !stop_.received()) {
        const QueueEntry entry = queue_.extract(queue_.begin()).value();
        if (entry.is_accurate) {
          turn_knobs(entry.point);
        } else {
          choose_precisions(tried_[entry.point].design, entry.enough);
        }
      }
      result_.results = find_choices(plan_, outcomes_, routes_);
      const std::optional<std::size_t> winner = result_.results.choices[area_measure].overall;
      if (!winner || stop_.received()) return winner.has_value();
      if (is_confirmed(result_.results.means[*winner].points.front(), routes)) return true;
    }
  }

  /// Asks for less and less accuracy, until a design meets that and the other requirements. Then it bisects.
  void find_closest() {
    constexpr double resolution = 0.01;
    const std::optional<double> asked = plan_.goal.accuracy;
    const auto reaches = [&](double accuracy) {
      plan_.goal.accuracy = accuracy;
      return stop_.received() || find_winner(false);
    };
    double highest = 0;
    for (const auto& [design, values] : answered_) highest = std::fmax(highest, values[accuracy_measure]);
    highest = std::min(highest, asked.value_or(1));
    double missed = highest;
    double reached = highest;
    for (double drop = resolution; reached > 0 && !reaches(reached); drop *= 2)
      missed = std::exchange(reached, std::max(highest - drop, 0.0));
    while (missed - reached > 1.5 * resolution) {
      const double middle = (missed + reached) / 2;
      (reaches(middle) ? reached : missed) = middle;
    }
    plan_.goal.accuracy = asked;
  }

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
      if (outcome.ok()) share_answers(answers, outcome.values);
    } else {
      for (std::size_t measure = 0; measure < measures.size(); ++measure) {
        if (!measures[measure].of_design) outcome.values[measure] = no_number;
      }
      if (outcome.ok() && answered_.contains(answers)) copy_answers(answered_[answers], outcome.values);
    }
    outcomes_[point] = std::move(outcome);
  }

  void share_answers(const SearchDesign& answers, const Measurements& values) {
    answered_[answers] = values;
    for (std::size_t point = 0; point < tried_.size(); ++point) {
      if (outcomes_[point].ok() && tried_[point].cues == Cues::few &&
          without_knobs(tried_[point].design) == answers)
        copy_answers(values, outcomes_[point].values);
    }
  }

  bool is_accurate(std::size_t point) const {
    const auto is_of_answers = [](const Miss& miss) { return measures[measure_named(miss.name)].of_answers; };
    return outcomes_[point].values[accuracy_measure] >= plan_.goal.accuracy &&
           std::ranges::none_of(misses_of(plan_.goal, outcomes_[point]), is_of_answers);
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

  /// The largest share of the part's logic cells or RAM blocks that it needs. 0 for standard cells.
  double share_of_part(std::size_t point) const {
    const Target& target = space_.target();
    const Measurements& values = outcomes_[point].values;
    if (!target.is_fpga()) return 0;
    return std::fmax(values[cells_measure] / static_cast<double>(target.logic_cells),
                     values[rams_measure] / static_cast<double>(target.ram_blocks));
  }

  void queue(QueueEntry entry, double least_share) {
    entry.least_area = least_share * outcomes_[entry.point].values[area_measure];
    if (!std::isnan(entry.least_area) && least_share * share_of_part(entry.point) <= 1)
      queue_.insert(std::move(entry));
  }

  void queue_untested(const SearchDesign& design, std::optional<Precisions> enough) {
    simulate({design}, Cues::few);
    queue({.point = numbers_.at(design), .is_accurate = false, .enough = std::move(enough)},
          least_share_at_start);
  }

  PrecisionTrial try_precisions(SearchDesign design, Precisions precisions) {
    design.precisions = std::move(precisions);
    simulate({design}, Cues::all);
    const std::size_t point = numbers_.at(design);
    return {is_accurate(point), std::max(share_of_part(point), 1.0), outcomes_[point].values[area_measure]};
  }

  /// Finds the lowest precisions that are accurate. A design with more networks is then tried only at lower
  /// precisions than those.
  void choose_precisions(SearchDesign lowest, std::optional<Precisions> enough) {
    const Variant& variant = variant_of(lowest);
    Precisions highest;
    for (const Dimension& precision : variant.precisions) highest.push_back(precision.values.size() - 1);
    const auto chosen = lowest_precisions(
        highest, enough, [&](const Precisions& precisions) { return try_precisions(lowest, precisions); });
    if (chosen) {
      enough = chosen;
      SearchDesign design = lowest;
      design.precisions = *chosen;
      turned_to_.insert(design);
      queue({.point = numbers_.at(design)}, least_share_at_start);
    }
    if (enough != lowest.precisions && ++lowest.networks < variant.networks.values.size())
      queue_untested(lowest, enough);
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
        if (position < variant_of(design).knobs[knob].values.size() && turned_to_.insert(neighbour).second)
          neighbours.push_back(std::move(neighbour));
      }
    }
    simulate(neighbours, Cues::few);
    for (const SearchDesign& neighbour : neighbours)
      queue({.point = numbers_.at(neighbour)}, least_share_later);
  }

  /// Whether the winner has passed all checks. If not, runs the next one, after which it may no longer win:
  /// the whole script, since a few cues may miss the slowest step, and then place and route.
  bool is_confirmed(std::size_t point, bool routes) {
    if (tried_[point].cues == Cues::few) {
      simulate({tried_[point].design}, Cues::all);
      return false;
    }
    if (!routes || routes_.contains(point)) return true;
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
  std::map<SearchDesign, Measurements> answered_;  ///< Of designs without knobs.
  Routes routes_;
  std::set<QueueEntry> queue_;
  std::set<SearchDesign> turned_to_;  ///< The accurate designs that have been reached.
  SearchResult result_;
};

}  // namespace

SearchResult search(SearchSpace& space, Plan& plan, const SearchOptions& options, StopSignals& stop) {
  tell::note(space.notes());
  return Search(space, plan, options, stop).run();
}

}  // namespace tapline::sweeps
