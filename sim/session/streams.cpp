// The calls of a `Session` that listens.
#include <fmt/format.h>

#include "sim/run/listening.hpp"
#include "sim/session/live.hpp"

namespace tapline {

void Session::refuse_if_listening(const char* call, const char* instead) const {
  if (live_ && live_->workload().stream)
    throw InputError(Location::in(call), fmt::format("this system has learned a stream; use `{}`", instead));
}

const Detecting& Session::detector() {
  if (!live_ || !live_->workload().stream)
    throw InputError(
        "this system has learned no stream; call `learn_stream`, or `load` a memory that has one");
  return *settled().hardware->simulation.detector();
}

Listening Session::listen(const ArrayView& chunk, std::optional<int> rate) {
  const Detecting& detecting = detector();
  Live& live = *live_;
  const Workload& workload = live.workload();
  if (!live.stream) live.stream.emplace(workload.patterns->shape(), live.cs.encoding());
  Listening heard{.first = live.stream->frames(), .rate = workload.stream->rate};
  try {
    drive({}, [&](Driver& driver) {
      if (!std::exchange(live.hardware->holds_loop, true)) driver.clear();
      const auto show = [&](Pixels pixels) {
        const FrameId frame =
            pixels.empty() ? no_frame : workload.patterns->frames().intern_temporary(pixels);
        const std::uint64_t number = heard.first + heard.frames++;
        if (auto event = detected_in(driver.show(frame).answer, number, detecting, *workload.us_patterns))
          heard.detections.push_back(std::move(*event));
      };
      live.stream->add(chunk, rate, show, warnings_);
    });
  } catch (...) {
    if (heard.frames > 0) live.end_loop();  // The stream cannot go on from the middle of a chunk.
    throw;
  }
  return heard;
}

std::map<std::string, double> Session::thresholds() {
  const Detecting& detecting = detector();
  return thresholds_of(detecting, *live_->workload().us_patterns);
}

void Session::set_thresholds(const std::map<std::string, double>& thresholds) {
  const Detecting& detecting = detector();
  drive({},
        [&](Driver& driver) { tapline::set_thresholds(driver, detecting, live_->workload(), thresholds); });
  live_->hardware->holds_loop = false;
}

}  // namespace tapline
