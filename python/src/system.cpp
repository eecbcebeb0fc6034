// `_core.Session`, on which python/tapline/system.py builds `System`.
#include <pybind11/stl.h>
#include <unistd.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <thread>

#include "python/src/borrowed_array.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/output/json_result.hpp"
#include "sim/output/place_origins.hpp"
#include "sim/patterns/array_channels.hpp"
#include "sim/patterns/clocks.hpp"
#include "sim/patterns/headings.hpp"
#include "sim/session/session.hpp"

namespace tapline::python {
namespace {

/// A session that several Python threads may call. They take turns, with the GIL released.
class SharedSession {
 public:
  SharedSession(const py::object& topology, const py::object& set, const py::object& scale)
      : session_(to_node(topology, py::isinstance<py::dict>(topology) ? "topology" : "System"),
                 to_settings(set), registry(), to_node(scale, "scale")) {
    warn(session_.take_warnings());
  }

  /// Returns `work(session)`, which must not touch Python's objects.
  template <typename Work>
  auto call(Work work) {
    std::vector<std::string> warnings;
    auto result = [&] {
      LongCall long_call;
      const Use use(*this, long_call);
      auto value = work(session_);
      warnings = session_.take_warnings();
      return value;
    }();
    warn(warnings);
    return result;
  }

  template <typename Work>
  void run(Work work) {
    call([&](Session& session) {
      work(session);
      return true;
    });
  }

 private:
  /// One thread's sole use of the session.
  class Use {
   public:
    Use(SharedSession& shared, LongCall& long_call) : shared_(shared), lock_(shared.mutex_, std::defer_lock) {
      if (shared.user_ == std::this_thread::get_id())
        throw std::runtime_error("this system was called from within one of its own calls");
      while (!lock_.try_lock() && !lock_.try_lock_for(std::chrono::milliseconds{20})) {
        if (shared.process_ != 0 && shared.process_ != ::getpid())
          throw std::runtime_error("another thread was using this system when the process forked");
        long_call.poll();
      }
      shared.user_ = std::this_thread::get_id();
      shared.process_ = ::getpid();
      shared.session_.on_progress(
          [&long_call](Steps done, Steps most) { long_call.progress(done.count, most.count); });
    }
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() {
      shared_.user_ = std::thread::id{};
      shared_.process_ = 0;
    }

   private:
    SharedSession& shared_;
    std::unique_lock<std::timed_mutex> lock_;
  };

  static const Registry& registry() {
    // Never destroyed, since a thread may still be simulating when the process exits.
    static const auto* const shipped = new Registry(shipped_kinds());
    return *shipped;
  }

  Session session_;
  std::timed_mutex mutex_;
  std::atomic<std::thread::id> user_;
  std::atomic<pid_t> process_ = 0;  ///< That of `user_`.
};

py::str learn(SharedSession& shared, const py::buffer& frames, const std::optional<py::buffer>& us,
              const std::optional<std::string>& label, bool cyclic, bool open, const std::string& name) {
  const BorrowedArray cs(frames, name);
  const auto paired = us ? std::optional<BorrowedArray>{std::in_place, *us, "us"} : std::nullopt;
  ArrayLesson lesson{.frames = cs.view(), .label = label, .ending = open ? Ending::open : Ending::marker};
  if (paired) lesson.us = paired->view();
  if (cyclic) lesson.ending = Ending::cyclic;
  return to_str(shared.call([&](Session& session) { return session.learn(lesson); }));
}

template <Reply (Session::*Question)(const ArrayView&)>
Reply ask(SharedSession& shared, const py::buffer& cue) {
  const BorrowedArray array(cue, "cue");
  return shared.call([&](Session& session) { return (session.*Question)(array.view()); });
}

Reply recall(SharedSession& shared, const py::buffer& cue, std::optional<std::uint64_t> steps) {
  const BorrowedArray array(cue, "cue");
  const std::optional<Steps> most = steps ? std::optional{Steps{*steps}} : std::nullopt;
  return shared.call([&](Session& session) { return session.recall(array.view(), most); });
}

Reply classify(SharedSession& shared, const std::vector<std::pair<py::buffer, std::string>>& cues,
               double quiet_share, bool with_scores) {
  std::deque<BorrowedArray> arrays;
  std::vector<ArrayView> views;
  views.reserve(cues.size());
  for (const auto& [cue, name] : cues) views.push_back(arrays.emplace_back(cue, name).view());
  return shared.call([&](Session& session) { return session.classify(views, quiet_share, with_scores); });
}

Reply step(SharedSession& shared, const std::optional<py::buffer>& frame) {
  if (!frame) return shared.call([](Session& session) { return session.step(nullptr); });
  const BorrowedArray array(*frame, "step");
  ArrayView view = array.view();
  view.layout.axes.insert(view.layout.axes.begin(), 1);
  return shared.call([&](Session& session) { return session.step(&view); });
}

/// Each is its frame, seconds, label and score.
py::list listen(SharedSession& shared, const py::buffer& chunk, std::optional<int> rate) {
  const BorrowedArray array(chunk, "chunk");
  const Listening heard = shared.call([&](Session& session) { return session.listen(array.view(), rate); });
  py::list events;
  for (const Detected& event : heard.detections)
    events.append(
        py::make_tuple(event.frame, heard.seconds_at(event.frame), to_str(event.label), event.score));
  return events;
}

std::string costs(Session& session) {
  const Result result = session.costs();
  FrameNames names(session.experiment());
  std::string json;
  JsonResult(session.experiment(), names, false, [&](std::string_view text) { json += text; }).finish(result);
  return json;
}

void save(SharedSession& shared, const py::object& target) {
  shared.run([path = to_path(target)](Session& session) {
    session.settle();
    AtomicFile file(path);
    session.save([&](std::string_view bytes) { file.write(bytes); });
    file.commit();
  });
}

/// For pickling: a memory file's bytes, and the type and axes of the replies. None if nothing was learned.
py::object state_of(SharedSession& shared) {
  std::string bytes;
  ArrayLayout form;
  shared.run([&](Session& session) {
    if (session.is_empty()) return;
    session.save([&](std::string_view part) { bytes += part; });
    form = session.reply_form();
  });
  if (bytes.empty()) return py::none();
  return py::make_tuple(py::bytes(bytes), form.type.kind, form.type.bytes, form.axes);
}

void restore(SharedSession& shared, std::string_view bytes, char kind, std::size_t width,
             const std::vector<std::uint64_t>& axes) {
  shared.run([&](Session& session) {
    session.load_bytes(bytes);
    session.reply_form() = {{kind, width}, axes};
  });
}

template <typename Number, typename Field>
py::bytearray column(const Reply& reply, Field field) {
  std::vector<Number> numbers(reply.answers.size());
  std::ranges::transform(reply.answers, numbers.begin(), field);
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

std::int64_t place_of(const Token& answer) {
  return answer.place == no_place ? -1 : std::int64_t{answer.place};
}

py::list labels_of(const Reply& reply) {
  py::list labels;
  for (const std::string& label : reply.labels) labels.append(to_str(label));
  return labels;
}

py::list scores_of(const Reply& reply) {
  py::list all;
  for (const auto& scores : reply.scores) {
    py::dict by_label;
    for (const auto& [label, score] : scores) by_label[to_str(label)] = score;
    all.append(by_label);
  }
  return all;
}

/// The file or None, the number of the sequence, and the frame. None if the place cannot be traced.
py::object origin_of(SharedSession& shared, Place place) {
  std::string file;
  const auto found = shared.call([&](Session& session) {
    const std::optional<Moment> moment = PlaceOrigins(session.experiment()).of(place);
    if (moment) file = moment->sequence->origin.file;
    return moment ? std::optional{std::pair{moment->number, moment->frame()}} : std::nullopt;
  });
  if (!found) return py::none();
  return py::make_tuple(file.empty() ? py::object{py::none()} : py::object{to_str(file)}, found->first,
                        found->second);
}

/// The type and the axes of the reply's buffer. None if it has labels instead.
py::object form_of(const Reply& reply) {
  if (!reply.frames) return py::none();
  return py::make_tuple(type_name(reply.frames->layout.type), reply.frames->layout.axes);
}

void bind_reply(py::module_& module) {
  py::class_<Reply>(module, "Reply", py::buffer_protocol(), py::module_local())
      .def_buffer([](Reply& reply) {
        std::string& bytes = reply.frames.value().bytes;
        return py::buffer_info(reinterpret_cast<std::uint8_t*>(bytes.data()), std::ssize(bytes));
      })
      .def("form", form_of)
      .def("labels", labels_of)
      .def("scores", scores_of)
      .def("stop", [](const Reply& reply) { return name_of(reply.stop.value()); })
      .def("cycles", [](const Reply& reply) { return reply.cycles.count; })
      .def("contents",
           [](const Reply& reply) {
             return column<Content>(reply, [](const Token& answer) { return answer.content; });
           })
      .def("places", [](const Reply& reply) { return column<std::int64_t>(reply, place_of); })
      .def("novelties", [](const Reply& reply) { return column<double>(reply, novelty_of); })
      .def("only_answer",
           [](const Reply& reply) {
             const Token& answer = reply.answers.at(0);
             return py::make_tuple(form_of(reply), name_of(answer.content), place_of(answer),
                                   novelty_of(answer), reply.cycles.count);
           })
      .def("html", [](const Reply& reply) { return to_str(html_of(reply)); });
  py::list contents;
  for (std::uint8_t code = 0; code <= static_cast<std::uint8_t>(Content::absent); ++code)
    contents.append(name_of(Content{code}));
  module.attr("content_names") = contents;
}

}  // namespace

void bind_system(py::module_& module) {
  bind_reply(module);
  module.def("time_may_be_last",
             [](const std::vector<double>& recordings, std::size_t frames, std::size_t channels) {
               return frames > 0 && time_may_be_last(recordings, frames, channels);
             });
  module.def("are_numbers", are_numbers);
  module.def("beside_numbered_run", beside_numbered_run);
  module.def("is_clock", [](const std::string& heading, const std::vector<double>& values) {
    return is_metadata_heading(heading) || is_clock(heading, values);
  });
  py::class_<SteadyColumn>(module, "SteadyColumn", py::module_local())
      .def(py::init<>())
      .def("add_recording", [](SteadyColumn& column, const std::vector<double>& values,
                               const std::string& label) { return column.add_recording(values, label); })
      .def("step", &SteadyColumn::step)
      .def("spans_classes", &SteadyColumn::spans_classes)
      .def("describe", &SteadyColumn::describe);
  py::class_<SharedSession>(module, "Session", py::module_local())
      .def(py::init<py::object, py::object, py::object>())
      .def("learn", learn)
      .def("settle", [](SharedSession& shared) { shared.run(std::mem_fn(&Session::settle)); })
      .def("recall", recall)
      .def("predict", ask<&Session::predict>)
      .def("associations", ask<&Session::list>)
      .def("classify", classify)
      .def("origin", origin_of)
      .def("step", step)
      .def("listen", listen)
      .def("thresholds", [](SharedSession& shared) { return shared.call(std::mem_fn(&Session::thresholds)); })
      .def("set_thresholds",
           [](SharedSession& shared, const std::map<std::string, double>& thresholds) {
             shared.run([&](Session& session) { session.set_thresholds(thresholds); });
           })
      .def("is_empty", [](SharedSession& shared) { return shared.call(std::mem_fn(&Session::is_empty)); })
      .def("clear", [](SharedSession& shared) { shared.run(std::mem_fn(&Session::clear)); })
      .def("costs", [](SharedSession& shared) { return to_str(shared.call(costs)); })
      .def("scales",
           [](SharedSession& shared) {
             return shared.call([](Session& session) { return ends_of(session.encoding().scales); });
           })
      .def("channels",
           [](SharedSession& shared) {
             return shared.call([](Session& session) { return session.encoding().channels; });
           })
      .def("save", save)
      .def("load",
           [](SharedSession& shared, const py::object& source) {
             return shared.call([path = to_path(source)](Session& session) {
               session.load_file(path);
               return session.labels();
             });
           })
      .def("state", state_of)
      .def("restore", restore);
}

}  // namespace tapline::python
