#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/experiment/script_checks.hpp"
#include "sim/run/frame_source.hpp"
#include "sim/run/result.hpp"
#include "sim/session/converter.hpp"
#include "sim/session/reply.hpp"

namespace tapline {

class Detecting;

/// One sequence to learn, with at most one of `us` and `label`.
struct ArrayLesson {
  ArrayView frames;
  std::optional<ArrayView> us{};
  std::optional<std::string> label{};
  Ending ending = Ending::marker;
};

/// A live system that learns from arrays of numbers and answers in the same units. docs/python.md
/// describes it. Lessons are held back until the next question, so that their scale can be fitted to them
/// all. Use a session from one thread at a time. Bad input throws an InputError, and changes nothing.
class Session {
 public:
  /// `topology` is as in a config, and `scale`, unless it is null, as in its `data`. The registry must
  /// outlive the session.
  Session(Node topology, const std::vector<Setting>& settings, const Registry& registry, Node scale = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// `report` is called every few milliseconds of simulation. Other long work calls `heartbeat`. Either may
  /// throw to stop a call, which leaves the session usable.
  void on_progress(std::function<void(Steps done, Steps most)> report) { progress_ = std::move(report); }
  /// Those since the last call of this.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

  /// Returns the label as replies will spell it.
  std::string learn(ArrayLesson lesson);
  /// Simulates the lessons that were held back. Every call below does so itself.
  void settle();

  /// Without `steps`, it runs for at most as many frames as it has learned.
  Reply recall(const ArrayView& given, std::optional<Steps> steps = {});
  Reply predict(const ArrayView& given);
  /// One label for each cue. It warns of clipping only above that share of the values.
  Reply classify(std::span<const ArrayView> cues, double quiet_share = 0, bool with_scores = false);
  /// The association set of the cue's last frame, without the end marker.
  Reply list(const ArrayView& given);
  /// One step that shows one frame, or with null runs on the system's own output. The answer is the one that
  /// the hardware gives in that step: what it expected, from the frames before. A lesson does not end the
  /// loop, and lessons of one frame between its steps form one sequence if the design `learns_during_cues`.
  Reply step(const ArrayView* frame);
  /// The events that end in this chunk of a stream. `rate` is that of sound, as for a `ChunkFramer`.
  Listening listen(const ArrayView& chunk, std::optional<int> rate);
  std::map<std::string, double> thresholds();
  /// The design forgets its recent frames, but the stream's frames are counted on.
  void set_thresholds(const std::map<std::string, double>& thresholds);
  /// Makes the next `step` start afresh, as any other question does, and the next chunk start a new stream.
  void clear();

  /// The cycles and each module's cost since the system was last built.
  Result costs();
  const Experiment& experiment();
  const Encoding& encoding();
  /// Those that it knows, each once.
  std::vector<std::string> labels();
  /// The type of the numbers in replies, and the axes of one frame. A memory file does not hold these.
  ArrayLayout& reply_form();

  bool is_empty() const { return live_ == nullptr; }
  /// Writes the bytes of a memory file.
  void save(const std::function<void(std::string_view)>& sink);
  // These two replace all that the session has learned.
  void load_file(const std::string& path);
  void load_bytes(std::string_view bytes);

 private:
  struct Live;

  Live& settled();
  std::unique_ptr<Live> first_live(const ArrayLesson& lesson) const;
  Encoding stated_encoding(Encoding encoding, Shape shape) const;
  // These two match headed columns to the channels.
  void arrange(ArrayLesson& lesson);
  ArrayView arranged(const ArrayView& cue);
  void start_from(Experiment experiment);
  void add_pending_lessons();
  void simulate_lessons();
  void resume_loop();
  const Detecting& detector();
  void refuse_if_listening(const char* call, const char* instead) const;
  void allow_grey(const std::string& cause);
  FrameSource frames_of(const ArrayView& cue, Clipping& clipping) const;
  void prepare(std::span<const ArrayView> cues, OutputTerminal terminal, const char* question);
  template <typename Work>
  void drive(Steps most, Work work);
  template <typename Work>
  Reply ask(Steps most, Work work);
  template <typename Question>
  Reply ask_about(const ArrayView& cue, Steps more_steps, Question question);
  void add_output(Reply& reply, const Sequence& frames, bool may_be_gaps) const;
  void warn_of(const Clipping& clipping);

  Node config_;
  Node scale_;
  const Registry& registry_;
  std::function<void(Steps, Steps)> progress_;
  std::vector<std::string> warnings_;
  std::unique_ptr<Live> live_;  ///< Null until the first lesson or memory gives the shapes of the frames.
};

}  // namespace tapline
