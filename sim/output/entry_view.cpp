#include "sim/output/entry_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <span>

#include "modules/core/text.hpp"
#include "sim/experiment/data.hpp"
#include "sim/experiment/script_reader.hpp"
#include "sim/experiment/stream.hpp"
#include "sim/output/captions.hpp"
#include "sim/output/detections.hpp"
#include "sim/output/scores.hpp"
#include "sim/run/judging.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_failures = 20;

std::string label_in(const Patterns& patterns, FrameId frame, std::string_view for_none) {
  if (frame == no_frame) return std::string{for_none};
  const auto name = patterns.name_of(frame);
  return name ? shown_name(*name) : "?";
}

std::vector<std::string> noise_words(const Noise& noise, const Pace& pace = {}) {
  std::vector<std::string> words;
  if (noise.invert > 0) words.push_back(fmt::format("{:g}% noise", noise.invert * 100));
  if (noise.move > 0) words.push_back(counted(noise.move, "pixel") + " moved");
  if (noise.gaussian > 0) words.push_back(fmt::format("Gaussian noise of {:g}", noise.gaussian));
  if (noise.gain != 1) words.push_back(fmt::format("a gain of {:g}", noise.gain));
  if (noise.occlusion > 0) words.push_back(fmt::format("{:g}% occluded", noise.occlusion * 100));
  if (noise.shift > 0) words.push_back("shifted by up to " + counted(noise.shift, "pixel"));
  if (pace.speed != 1) words.push_back(fmt::format("{:g}x speed", pace.speed));
  if (pace.drop > 0) words.push_back(fmt::format("{:g}% of frames dropped", pace.drop * 100));
  return words;
}

std::string learning_words(const Learn& learn, std::size_t frames) {
  std::vector<std::string> words = noise_words(learn.noise);
  words.insert(words.begin(), counted(frames, "frame"));
  const Ending ending = learn.sequence.ending;
  if (ending != Ending::marker) words.emplace_back(ending == Ending::open ? "open" : "cyclic");
  if (learn.presentations > 1) words.push_back(counted(learn.presentations, "presentation"));
  return joined(words);
}

/// `train: 50 recordings, 2 labels`.
std::string collection_words(const DataSet& set, std::size_t recordings, std::set<FrameId> labels) {
  labels.erase(no_frame);
  return fmt::format("{}: {}{}", printable(set.name), counted(recordings, "recording"),
                     labels.empty() ? "" : ", " + counted(labels.size(), "label"));
}

std::string stream_words(const Stream& stream, double rate) {
  std::size_t events = 0;
  for (const StreamPart& part : stream.parts) events += part.events.size();
  std::vector<std::string> words{length_words(stream.frames(), rate)};
  if (events > 0 || stream.examples.empty()) words.push_back(counted(events, "event"));
  if (!stream.examples.empty()) words.push_back(counted(stream.examples.size(), "example"));
  words.push_back(counted(stream.labels().size(), "label"));
  return joined(words);
}

std::string data_name(const Excerpt& source) { return source.set ? printable(name_of(source)) : ""; }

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

/// Builds the view of one script entry. It visits the entry's action, whose type gives the type of its
/// result.
class Viewer {
 public:
  Viewer(const Experiment& experiment, FrameNames& names, const PlaceOrigins& origins,
         const EntryResult* result, std::size_t most_inputs, std::size_t most_outputs)
      : netlist_(experiment.netlist),
        patterns_(*experiment.workload->patterns),
        us_patterns_(*experiment.workload->us_patterns),
        scales_(experiment.workload->us_scales()),
        cs_scales_(experiment.workload->scales()),
        has_data_(experiment.workload->data != nullptr),
        rate_(experiment.workload->stream.value_or(StreamEncoding{}).rate),
        names_(names),
        origins_(origins),
        result_(result),
        most_inputs_(most_inputs),
        most_outputs_(most_outputs) {}

  EntryView operator()(const Learn& learn) {
    if (learn.stream)
      return {.subject = printable(learn.stream->name()), .settings = stream_words(*learn.stream, rate_)};
    const StoredSequence& sequence = learn.sequence;
    view_.settings = learning_words(learn, sequence.cs.size());
    view_.subject = data_name(learn.source);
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
    return close(fmt::format("{}, then it stopped ('{}'): {}", counted(result.output.size(), "frame"),
                             name_of(result.stop), reason_for(result.stop)));
  }

  EntryView operator()(const Predict& predict) {
    const std::vector<Token>& answers = static_cast<const PredictionResult&>(*result_).answers;
    add_cue(predict.cue, compare(answers, predict.expect));
    const auto answered = static_cast<std::uint64_t>(std::ranges::count_if(answers, &Token::is_frame));
    return close(fmt::format("answered {} of {}", with_commas(answered), counted(answers.size(), "step")),
                 !has_data_ || predict.expect);
  }

  EntryView operator()(const Classify& classify) {
    const Token& answer = static_cast<const ClassificationResult&>(*result_).answer;
    compare({answer}, classify.expect ? std::optional{Sequence{*classify.expect}} : std::nullopt);
    add_cue(classify.cue, {result_->cue.size(), most_inputs_});
    if (answer.is_frame() && has_data_) {
      std::vector<std::string> words{fmt::format("a novelty of {:.3g}", novelty_of(answer))};
      if (std::string scores = scores_of(answer); !scores.empty()) words.push_back(std::move(scores));
      if (const auto moment = origins_.of(answer.place)) words.push_back("nearest to " + moment->text());
      return close(joined(words, "; "));
    }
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

  EntryView operator()(const SetThresholds& thresholds) {
    std::vector<std::string> words;
    if (thresholds.of_all) words.push_back(fmt::format("{:g}", *thresholds.of_all));
    for (const auto& [label, value] : thresholds.by_label)
      words.push_back(fmt::format("{} {:g}", printable(label), value));
    view_.subject = abridged(words);
    return view_;
  }

  EntryView operator()(const Evaluate& evaluate) {
    const auto& result = static_cast<const EvaluationResult&>(*result_);
    if (result.listening) {
      view_.subject = printable(evaluate.stream->name());
      view_.mistakes = listening_rows(*result.listening, 2 * most_outputs_);
      return close(listening_outcome(*result.listening, result.seen), false);
    }
    std::vector<std::string> words = noise_words(evaluate.noise, evaluate.pace);
    if (!evaluate.shows_whole)
      words.insert(words.begin(), "cues of " + counted(evaluate.cue_length.count, "frame"));
    if (evaluate.shows_whole && result.labels.empty()) words.insert(words.begin(), "each next frame");
    if (evaluate.gap_rate > 0) words.push_back(fmt::format("{:g}% gaps", evaluate.gap_rate * 100));
    if (evaluate.tolerance > Steps{0})
      words.push_back("right within " + counted(evaluate.tolerance.count, "frame"));
    view_.settings = joined(words);
    view_.subject = tested_words(evaluate.given);
    view_.confusion = confusion_of(result.labels, us_patterns_);
    view_.mistakes = mistake_rows(result.mistakes, evaluate.shows_whole);
    std::string outcome = fmt::format("on {}: ", data_words(result.seen));
    // A good forecast is seldom exactly right, so its error comes first.
    if (const auto error = result.error.mean(); error && !scales_.empty())
      outcome += fmt::format("a mean absolute error of {} in the data's units; ", with_four_digits(*error));
    outcome += fmt::format("{} of {} right ({}), {} wrong, {} ambiguous, {} unknown; {} answered",
                           with_commas(result.right), with_commas(result.trials()),
                           percent(result.right, result.trials()), with_commas(result.wrong),
                           with_commas(result.ambiguous), with_commas(result.unknown),
                           percent(result.answered(), result.trials()));
    if (result.unlearned > 0) {
      outcome += fmt::format("; of {} whose label was never learned, {} got one",
                             with_commas(result.unlearned), with_commas(result.false_accepts));
    }
    return close(outcome, !has_data_);
  }

 private:
  std::string scores_of(const Token& answer) const {
    return score_words(score_on(netlist_, netlist_.answer.value()), answer);
  }

  TextRows mistake_rows(std::span<const Mistake> mistakes, bool shown_whole) const {
    if (mistakes.empty()) return {};
    TextRows rows{{"not right", "label", "answer", "scores", "nearest to"}};
    for (const auto& [sequence, test, start, answer] :
         mistakes.first(std::min(mistakes.size(), most_outputs_))) {
      const std::optional<Moment> nearest = origins_.of(answer.place);
      const Moment cue{sequence, test, start};
      rows.push_back({shown_whole ? cue.name() : cue.text(), label_in(us_patterns_, sequence->label, ""),
                      label_in(us_patterns_, answer.frame, shown_content(answer.content)), scores_of(answer),
                      nearest ? nearest->text() : ""});
    }
    // A design may give no scores, or no places.
    for (std::size_t column = rows.front().size(); column-- > 0;) {
      if (std::any_of(rows.begin() + 1, rows.end(), [&](const auto& row) { return !row[column].empty(); }))
        continue;
      for (std::vector<std::string>& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
    }
    if (mistakes.size() > most_outputs_) {
      rows.emplace_back(rows.front().size()).front() =
          fmt::format("… {} more in --json", with_commas(mistakes.size() - most_outputs_));
    }
    return rows;
  }

  static std::string tested_words(const std::vector<TestSequence>& tests) {
    if (tests.empty()) return "";
    const Excerpt& source = tests.front().source;
    if (!source.set)
      return tests.size() > 1 ? counted(tests.size(), "line")
                              : counted(tests.front().sequence.cs.size(), "frame");
    if (tests.size() == 1) return data_name(source);
    std::set<FrameId> labels;
    for (const TestSequence& test : tests) labels.insert(test.sequence.label);
    return collection_words(*source.set, tests.size(), labels);
  }

  /// A frame of only a few measurements is labelled with their values.
  std::string frame_label(const Patterns& patterns, FrameId frame, std::string_view for_none) const {
    constexpr std::size_t most_values = 3;
    if (!has_data_ || &patterns != &patterns_ || patterns.shape().pixels() > most_values || frame == no_frame)
      return label_in(patterns, frame, for_none);
    std::vector<std::string> values;
    for (const std::uint8_t pixel : patterns.frames()[frame])
      values.push_back(with_four_digits(scale_of(cs_scales_, values.size()).value(pixel)));
    return joined(values, "/");
  }

  Strip plain_strip(std::string title, const Patterns& patterns, const Sequence& frames,
                    const Abridgement& cut, std::string_view for_none) const {
    return make_strip(std::move(title), patterns, frames.size(), cut, [&](std::size_t at) {
      return StripFrame{frames[at], frame_label(patterns, frames[at], for_none)};
    });
  }

  void add_cue(const Cue& cue, const Abridgement& cut) {
    const FrameSource& shown = result_->cue;
    view_.settings = joined(noise_words(cue.noise, cue.pace));
    view_.subject = data_name(cue.source);
    view_.input = make_strip("cue", patterns_, shown.size(), cut, [&](std::size_t at) {
      const FrameId frame = shown[at];
      // If frames were held or skipped, they no longer line up with the script's, so they are named by their
      // pixels.
      if (shown.size() != cue.frames.size() || cue.pace != Pace{}) {
        return StripFrame{
            frame, names_.label(netlist_.cs, frame == no_frame ? Content::blank : Content::frame, frame)};
      }
      return StripFrame{frame,
                        (frame == cue.frames[at] ? "" : "~") + frame_label(patterns_, cue.frames[at], "·")};
    });
  }

  Abridgement compare(const std::vector<Token>& answers, const std::optional<Sequence>& expected) {
    Sequence frames(answers.size());
    std::ranges::transform(answers, frames.begin(), &Token::frame);
    return compare(frames, expected, "(none)",
                   [&](std::size_t at) { return shown_content(answers[at].content); });
  }

  Abridgement compare(const Sequence& frames, const std::optional<Sequence>& expected,
                      std::string_view expected_none,
                      const std::function<std::string(std::size_t)>& why_none) {
    const auto frame_at = [&](std::size_t at) {
      const bool wrong =
          expected && (at >= expected->size() || !meets(us_patterns_, frames[at], (*expected)[at]));
      return StripFrame{frames[at],
                        frames[at] == no_frame ? why_none(at) : frame_label(us_patterns_, frames[at], ""),
                        wrong};
    };
    Abridgement cut{std::max(frames.size(), expected ? expected->size() : 0), most_outputs_};
    if (expected && result_->expectation_met == false) {
      const auto is_met = std::bind_front(meets, std::cref(us_patterns_));
      const auto at =
          static_cast<std::size_t>(std::ranges::mismatch(frames, *expected, is_met).in1 - frames.begin());
      if (at < cut.length) {
        cut.focus = at;
        view_.difference = fmt::format(
            "output {} is {}, but {} was expected", with_commas(at + 1),
            at < frames.size() ? frame_at(at).label : "missing",
            at < expected->size() ? label_in(us_patterns_, (*expected)[at], expected_none) : "nothing");
      }
    }
    view_.output = make_strip("output", us_patterns_, frames.size(), cut, frame_at);
    if (expected) view_.expected = plain_strip("expected", us_patterns_, *expected, cut, expected_none);
    return cut;
  }

  EntryView close(const std::string& outcome, bool with_pixel_error = true) {
    view_.advice = result_->advice;
    view_.outcome =
        fmt::format("{}; {}{}", outcome, with_pixel_error ? error_words(result_->pixel_error) : "",
                    counted(result_->cycles.count, "cycle"));
    view_.met = result_->expectation_met;
    return view_;
  }

  const Netlist& netlist_;
  const Patterns& patterns_;
  const Patterns& us_patterns_;
  Scales scales_;
  Scales cs_scales_;
  bool has_data_;
  double rate_;
  FrameNames& names_;
  const PlaceOrigins& origins_;
  const EntryResult* result_;
  std::size_t most_inputs_;
  std::size_t most_outputs_;
  EntryView view_;
};

}  // namespace

std::string_view verb_of(const Entry& entry) { return script_verbs().at(entry.action.index()).name; }

std::string location_of(const Entry& entry) {
  return printable(Location{entry.where.file, entry.where.line}.text());
}

EntryViews::EntryViews(const Experiment& experiment, const Result& result, FrameNames& names)
    : experiment_(experiment),
      names_(names),
      origins_(experiment),
      results_(experiment.workload->script.size()) {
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
  const Script& script = experiment_.workload->script;
  EntryView view =
      std::visit(Viewer(experiment_, names_, origins_, results_[entry], most_inputs, most_outputs),
                 script[entry].action);
  if (!continues_learning(entry + 1)) return view;
  std::set<FrameId> labels;
  std::size_t frames = 0;
  std::size_t count = 0;
  for (; count == 0 || continues_learning(entry + count); ++count) {
    const StoredSequence& sequence = std::get<Learn>(script[entry + count].action).sequence;
    labels.insert(sequence.label);
    frames += sequence.cs.size();
  }
  const auto& first = std::get<Learn>(script[entry].action);
  return {.subject = collection_words(*first.source.set, count, labels),
          .settings = learning_words(first, frames)};
}

bool EntryViews::continues_learning(std::size_t entry) const {
  const Script& script = experiment_.workload->script;
  if (entry == 0 || entry >= script.size()) return false;
  const auto* learn = std::get_if<Learn>(&script[entry].action);
  const auto* before = std::get_if<Learn>(&script[entry - 1].action);
  if (learn == nullptr || before == nullptr) return false;
  return learn->source.set != nullptr && learn->source.set == before->source.set &&
         script[entry].where.text() == script[entry - 1].where.text();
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
    if (continues_learning(entry)) continue;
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
