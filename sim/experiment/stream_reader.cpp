#include "sim/experiment/stream_reader.hpp"

#include <algorithm>
#include <memory>

#include "modules/core/heartbeat.hpp"
#include "sim/experiment/data.hpp"
#include "sim/patterns/splicing.hpp"

namespace tapline {
namespace {

/// Reads an excerpt as pixels, or as hops of sound. A sound's file is opened by the first call.
class ExcerptFrames {
 public:
  explicit ExcerptFrames(const Excerpt& source)
      : source_(source), scaler_(source.set->scales, recording_of(source).origin, clipping_) {}

  Pixels next() {
    const Recordings& recordings = source_.set->recordings;
    if (!recordings.is_unread_sound) {
      const std::size_t pixels = recordings.shape.pixels();
      return scaler_.pixels_of(numbers_of(source_).part(position_++ * pixels, pixels), 0);
    }
    const std::string& path = recording_of(source_).origin;
    if (!sound_) {
      sound_.emplace(path, std::nullopt);
      for (std::uint64_t hop = 0; hop < frames_in(source_).first; ++hop) {
        heartbeat();
        sound_->next();
      }
    }
    const Pixels hop = sound_->next();
    if (hop.empty()) throw InputError(Location::in(path), "the file has become shorter since the run began");
    return hop;
  }

  void append_all(std::vector<std::uint8_t>& frames) {
    for (std::size_t left = source_.size; left > 0; --left) {
      heartbeat();
      const Pixels frame = next();
      frames.insert(frames.end(), frame.begin(), frame.end());
    }
  }

 private:
  Excerpt source_;
  Clipping clipping_;
  FrameScaler scaler_;
  std::optional<SoundFileFrames> sound_;
  std::size_t position_ = 0;
};

bool takes_examples(const Stream& stream, const StreamPart& part) {
  return !stream.examples.empty() && part.source.set->recordings.is_background;
}

SplicedStream spliced_examples(const Stream& stream, Shape shape, std::uint64_t copies, std::uint64_t seed) {
  std::vector<std::uint8_t> background;
  for (const StreamPart& part : stream.parts) {
    if (takes_examples(stream, part)) ExcerptFrames(part.source).append_all(background);
  }
  std::vector<CutExample> examples;
  for (const auto& [source, label] : stream.examples) {
    examples.push_back({{}, label, source.set->recordings.encoding.sound.value_or(MelOptions{}).trim});
    ExcerptFrames(source).append_all(examples.back().frames);
  }
  return splice(examples, background, shape, copies, seed);
}

}  // namespace

StreamReader::StreamReader(const Stream& stream, const Experiment& experiment, std::uint64_t copies)
    : store_(experiment.workload->patterns->frames()) {
  if (stream.parts.size() == 1 && stream.examples.empty())
    first_ = frames_in(stream.parts.front().source).first;
  for (const StreamPart& part : stream.parts) {
    if (takes_examples(stream, part)) continue;
    append({part.source.size,
            [frames = std::make_shared<ExcerptFrames>(part.source)] { return frames->next(); }},
           part.events, frames_in(part.source).first);
  }
  const Data& data = *experiment.workload->data;
  if (const std::optional<MelOptions> bands = experiment.encoding().sound; bands && data.is_sound_stream())
    bands_.emplace(*bands, experiment.config.at("data").where);
  if (stream.examples.empty()) return;
  const Shape shape = data.is_sound_stream() ? sound::hop_shape : data.shape();
  const auto spliced =
      std::make_shared<SplicedStream>(spliced_examples(stream, shape, copies, experiment.workload->seed));
  const auto next = [spliced, bytes = shape.bytes(), frame = std::size_t{0}]() mutable {
    return Pixels{spliced->frames}.subspan(frame++ * bytes, bytes);
  };
  append({spliced->frames.size() / shape.bytes(), next}, spliced->events, 0);
}

void StreamReader::append(Piece piece, const std::vector<Event>& events, std::uint64_t own_first) {
  const std::uint64_t start = first_ + size_;
  for (const Event& event : events)
    events_.push_back({event.first - own_first + start, event.last - own_first + start, event.label});
  size_ += piece.frames_left;
  pieces_.push_back(std::move(piece));
}

FrameId StreamReader::next() {
  while (pieces_.front().frames_left == 0) pieces_.pop_front();
  --pieces_.front().frames_left;
  const Pixels frame = pieces_.front().next();
  return store_.intern_temporary(bands_ ? bands_->add(sound::hop_in(frame)) : frame);
}

std::uint64_t example_copies(const Netlist& netlist) {
  for (const Instance& module : netlist.modules) {
    if (module.parameters.values.contains("copies"))
      return std::max<std::uint64_t>(module.parameters.whole("copies"), 1);
  }
  return 1;
}

}  // namespace tapline
