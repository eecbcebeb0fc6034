#include "sim/output/entry_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

#include "sim/experiment/script_reader.hpp"
#include "sim/run/judging.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"
#include "topologies/config/text.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_failures = 20;

std::string label_in(const Patterns& patterns, FrameId frame, std::string_view for_none) {
  if (frame == no_frame) return std::string{for_none};
  const auto name = patterns.name_of(frame);
  return name ? shown_name(*name) : "?";
}

std::vector<std::string> noise_words(const Noise& noise) {
  std::vector<std::string> words;
  if (noise.invert > 0) words.push_back(fmt::format("{:g}% noise", noise.invert * 100));
  if (noise.move > 0) words.push_back(counted(noise.move, "pixel") + " moved");
  return words;
}

std::string_view reason_for(Stop stop) {
  constexpr std::array reasons{"it reached the limit", "the sequence is over", "no answer had enough votes",
                               "the vote was tied"};
  return reasons.at(static_cast<std::size_t>(stop));
}

std::string error_words(const PixelError& error) {
  if (error.changed == 0) return "";
  return fmt::format("{:.3g}% of pixels differ, with a mean error of {:.3g} and a worst of {} in 255; ",
                     100 * error.changed_share(), error.mean(), error.worst);
}

/// Fills one view. Each call takes the entry's action, and finds its result by that type.
class Viewer {
 public:
  Viewer(const Experiment& experiment, FrameNames& names, const EntryResult* result, std::size_t most_inputs,
         std::size_t most_outputs)
      : patterns_(*experiment.workload->patterns),
        us_patterns_(*experiment.workload->us_patterns),
        cs_net_(experiment.netlist.cs),
        names_(names),
        result_(result),
        most_inputs_(most_inputs),
        most_outputs_(most_outputs) {}

  EntryView operator()(const Learn& learn) {
    const StoredSequence& sequence = learn.sequence;
    std::vector<std::string> words = noise_words(learn.noise);
    words.insert(words.begin(), counted(sequence.cs.size(), "frame"));
    if (sequence.ending != Ending::marker)
      words.emplace_back(sequence.ending == Ending::open ? "open" : "cyclic");
    if (learn.presentations > 1) words.push_back(counted(learn.presentations, "presentation"));
    view_.settings = joined(words);
    view_.input = plain_strip("cs", patterns_, sequence.cs, {sequence.cs.size(), most_inputs_}, "·");
    const Sequence label{sequence.label};
    const Sequence& us = sequence.label == no_frame ? sequence.us : label;
    if (!us.empty()) view_.output = plain_strip("us", us_patterns_, us, {us.size(), most_inputs_}, "·");
    return view_;
  }

  EntryView operator()(const Recall& recall) {
    const auto& result = static_cast<const RecallResult&>(*result_);
    compare(result.output, recall.expect, "(none)", [](std::size_t) { return "?"; });
    add_cue(recall.cue, {result.cue.size(), most_inputs_});
    if (view_.difference.empty() && recall.expect_stop && recall.expect_stop != result.stop) {
      view_.difference = fmt::format("the stop is '{}', but '{}' was expected", name_of(result.stop),
                                     name_of(*recall.expect_stop));
    }
    return close(fmt::format("{}, then stop '{}': {}", counted(result.output.size(), "frame"),
                             name_of(result.stop), reason_for(result.stop)));
  }

  EntryView operator()(const Predict& predict) {
    const std::vector<Token>& answers = static_cast<const PredictionResult&>(*result_).answers;
    add_cue(predict.cue, compare(answers, predict.expect));
    const auto answered = static_cast<std::uint64_t>(std::ranges::count_if(answers, &Token::is_frame));
    return close(
        fmt::format("a frame after {} of {}", with_commas(answered), counted(answers.size(), "step")));
  }

  EntryView operator()(const Classify& classify) {
    const Token& answer = static_cast<const ClassificationResult&>(*result_).answer;
    compare({answer}, classify.expect ? std::optional{Sequence{*classify.expect}} : std::nullopt);
    add_cue(classify.cue, {result_->cue.size(), most_inputs_});
    if (answer.is_frame())
      return close(fmt::format("{} of {}", answer.votes, counted(answer.voters, "vote")));
    return close(fmt::format(
        "no label: {}", reason_for(answer.content == Content::ambiguous ? Stop::ambiguous : Stop::unknown)));
  }

  EntryView operator()(const List& list) {
    const Sequence& set = static_cast<const ListResult&>(*result_).associations;
    compare(set, list.expect, "(end)", [](std::size_t) { return "(end)"; });
    add_cue(list.cue, {result_->cue.size(), most_inputs_});
    return close(counted(set.size(), "association"));
  }

  EntryView operator()(const Evaluate& evaluate) {
    const auto& result = static_cast<const EvaluationResult&>(*result_);
    std::vector<std::string> words = noise_words(evaluate.noise);
    words.insert(words.begin(), "cues of " + counted(evaluate.cue_length.count, "frame"));
    if (evaluate.gap_rate > 0) words.push_back(fmt::format("{:g}% gaps", evaluate.gap_rate * 100));
    view_.settings = joined(words);
    return close(fmt::format("{} of {} right ({}), {} wrong, {} ambiguous, {} unknown",
                             with_commas(result.right), with_commas(result.trials()),
                             percent(result.right, result.trials()), with_commas(result.wrong),
                             with_commas(result.ambiguous), with_commas(result.unknown)));
  }

 private:
  static Strip plain_strip(std::string title, const Patterns& patterns, const Sequence& frames,
                           const Cut& cut, std::string_view for_none) {
    return make_strip(std::move(title), patterns, frames.size(), cut, [&](std::size_t at) {
      return Still{frames[at], label_in(patterns, frames[at], for_none)};
    });
  }

  void add_cue(const Cue& cue, const Cut& cut) {
    const Sequence& shown = result_->cue;
    view_.settings = joined(noise_words(cue.noise));
    view_.input = make_strip("cue", patterns_, shown.size(), cut, [&](std::size_t at) {
      const FrameId frame = shown[at];
      // Only where frames were held is it unknown which of the script's each one comes from.
      if (shown.size() != cue.frames.size()) {
        return Still{frame,
                     names_.label(cs_net_, frame == no_frame ? Content::blank : Content::frame, frame)};
      }
      return Still{frame, (frame == cue.frames[at] ? "" : "~") + label_in(patterns_, cue.frames[at], "·")};
    });
  }

  Cut compare(const std::vector<Token>& answers, const std::optional<Sequence>& expected) {
    Sequence frames(answers.size());
    std::ranges::transform(answers, frames.begin(), &Token::frame);
    return compare(frames, expected, "(none)",
                   [&](std::size_t at) { return shown_content(answers[at].content); });
  }

  Cut compare(const Sequence& frames, const std::optional<Sequence>& expected, std::string_view expected_none,
              const std::function<std::string(std::size_t)>& why_none) {
    const auto still_at = [&](std::size_t at) {
      const bool wrong =
          expected && (at >= expected->size() || !meets(us_patterns_, frames[at], (*expected)[at]));
      return Still{frames[at], frames[at] == no_frame ? why_none(at) : label_in(us_patterns_, frames[at], ""),
                   wrong};
    };
    Cut cut{std::max(frames.size(), expected ? expected->size() : 0), most_outputs_};
    if (expected && result_->expectation_met == false) {
      const auto is_met = std::bind_front(meets, std::cref(us_patterns_));
      const auto at =
          static_cast<std::size_t>(std::ranges::mismatch(frames, *expected, is_met).in1 - frames.begin());
      if (at < cut.length) {
        cut.focus = at;
        view_.difference = fmt::format(
            "output {} is {}, but {} was expected", with_commas(at + 1),
            at < frames.size() ? still_at(at).label : "missing",
            at < expected->size() ? label_in(us_patterns_, (*expected)[at], expected_none) : "nothing");
      }
    }
    view_.output = make_strip("output", us_patterns_, frames.size(), cut, still_at);
    if (expected) view_.expected = plain_strip("expected", us_patterns_, *expected, cut, expected_none);
    return cut;
  }

  EntryView close(const std::string& outcome) {
    view_.outcome = fmt::format("{}; {}{}", outcome, error_words(result_->pixel_error),
                                counted(result_->cycles.count, "cycle"));
    view_.met = result_->expectation_met;
    return view_;
  }

  const Patterns& patterns_;
  const Patterns& us_patterns_;
  std::size_t cs_net_;
  FrameNames& names_;
  const EntryResult* result_;
  std::size_t most_inputs_;
  std::size_t most_outputs_;
  EntryView view_;
};

}  // namespace

std::string_view verb_of(const Entry& entry) { return script_verbs().at(entry.action.index()).name; }

std::string place_of(const Entry& entry) {
  return printable(Location{entry.where.file, entry.where.line}.text());
}

EntryViews::EntryViews(const Experiment& experiment, const Result& result, FrameNames& names)
    : experiment_(experiment), names_(names), results_(experiment.workload->script.size()) {
  const auto add = [this](const auto& reports) {
    for (const EntryResult& report : reports) results_[report.entry] = &report;
  };
  add(result.recalls);
  add(result.predictions);
  add(result.classifications);
  add(result.lists);
  add(result.evaluations);
}

EntryView EntryViews::view(std::size_t entry, std::size_t most_inputs, std::size_t most_outputs) const {
  return std::visit(Viewer(experiment_, names_, results_[entry], most_inputs, most_outputs),
                    experiment_.workload->script[entry].action);
}

std::vector<ListedEntry> EntryViews::abridged(std::size_t most) const {
  constexpr std::size_t most_learning = 8;
  std::size_t learning = 0;
  std::size_t evaluating = 0;
  std::size_t asking = 0;
  std::size_t failing = 0;
  const auto is_kept = [&](std::size_t entry) {
    if (results_[entry] == nullptr) return ++learning <= most_learning;
    if (std::holds_alternative<Evaluate>(experiment_.workload->script[entry].action))
      return ++evaluating <= most;
    const bool failed = results_[entry]->expectation_met == false && ++failing <= most_failures;
    return ++asking <= most || failed;
  };
  std::vector<ListedEntry> listed;
  for (std::size_t entry = 0; entry < results_.size(); ++entry) {
    const bool kept = is_kept(entry);
    if (kept || listed.empty() || listed.back().left_out == 0) listed.push_back({entry});
    if (!kept) ++listed.back().left_out;
  }
  return listed;
}

std::vector<std::string> EntryViews::complaints() const {
  std::vector<std::string> messages;
  std::size_t failing = 0;
  for (const EntryResult* result : results_) {
    if (result == nullptr || result->expectation_met != false || ++failing > most_failures) continue;
    messages.push_back(fmt::format("{}: unmet expect: {}",
                                   printable(experiment_.workload->script[result->entry].where.text()),
                                   view(result->entry, 1, 1).difference));
  }
  if (failing > most_failures)
    messages.push_back(fmt::format("and {} more unmet", with_commas(failing - most_failures)));
  return messages;
}

}  // namespace tapline
