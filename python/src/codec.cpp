// `_core.Codec`, which gives python/tapline/board.py the conversions that a `System` makes.
#include <pybind11/stl.h>

#include "python/src/borrowed_array.hpp"
#include "sim/experiment/pixel_width.hpp"
#include "sim/session/chunk_framer.hpp"
#include "sim/tlm/protocol.hpp"

namespace tapline::python {
namespace {

template <typename Value>
std::optional<Value> member(const py::handle& object, const char* key) {
  return object.attr("get")(key).cast<std::optional<Value>>();
}

Scale scale_in(const py::handle& object) {
  const Scale scale{object["low"].cast<double>(),
                    object["high"].cast<double>(),
                    member<double>(object, "middle").value_or(0),
                    member<double>(object, "knee").value_or(0),
                    member<double>(object, "least"),
                    member<double>(object, "greatest")};
  if (!scale.is_usable()) throw InputError("encoding.json has a scale that cannot be used; export again");
  return scale;
}

/// The reverse of `add_encoding`.
Encoding encoding_in(const py::dict& side, Shape shape) {
  Encoding encoding{.channels = side["channels"].cast<std::vector<std::string>>()};
  for (const py::handle scale : side["scales"]) encoding.scales.push_back(scale_in(scale));
  if (encoding.scales.size() > 1 && encoding.scales.size() != shape.pixels())
    throw InputError("encoding.json does not have a scale for each channel; export again");
  if (const auto sound = member<py::dict>(side, "sound")) {
    encoding.sound = {(*sound)["bands"].cast<std::size_t>(), (*sound)["top_frequency"].cast<double>(),
                      (*sound)["trim"].cast<bool>(), (*sound)["version"].cast<std::uint8_t>()};
  }
  if (const auto stream = member<py::dict>(side, "stream"))
    encoding.stream = {member<double>(*stream, "rate").value_or(0), (*stream)["takes_samples"].cast<bool>()};
  return encoding;
}

/// Converts between a caller's numbers and the stream's bytes, at the CS or the US. In a list of frames, a
/// gap is None.
class Codec {
 public:
  /// `side` is the `cs` or the `us` of an export's encoding.json.
  Codec(const py::dict& side, std::uint64_t pixel_bits)
      : shape_{side["width"].cast<std::size_t>(), side["height"].cast<std::size_t>(),
               side["sample_bits"].cast<std::size_t>()},
        packing_{.pixel_bits = Bits{pixel_bits}},
        converter_(Converter::of_memory(shape_, encoding_in(side, shape_))) {}

  std::size_t frame_bytes() const { return packing_.bytes(shape_.bytes()); }
  const Encoding& encoding() const { return converter_.encoding(); }

  py::list lesson(const py::buffer& frames, const std::string& name) {
    const BorrowedArray array(frames, name);
    const ArrayView lesson = arranged(array.view());
    converter_.check_lesson(lesson);
    return frames_of(lesson);
  }

  py::list cue(const py::buffer& frames) { return cue_frames(BorrowedArray(frames, "cue").view()); }

  py::object frame(const py::buffer& values) {
    const BorrowedArray array(values, "step");
    ArrayView view = array.view();
    view.layout.axes.insert(view.layout.axes.begin(), 1);
    return cue_frames(view)[0];
  }

  /// The frames that the next part of a stream completes.
  py::list chunk(const py::buffer& values, std::optional<int> rate) {
    if (!encoding().stream) throw InputError("this design was not exported for a stream");
    if (!framer_) framer_.emplace(shape_, encoding());
    const BorrowedArray array(values, "chunk");
    py::list frames;
    std::vector<std::string> warnings;
    framer_->add(array.view(), rate, [&](Pixels pixels) { frames.append(packed(pixels)); }, warnings);
    warn(warnings);
    return frames;
  }

  void restart() { framer_.reset(); }

  /// The bytes, the type and the axes of an array.
  py::tuple numbers(const std::vector<std::optional<std::string>>& frames, bool may_be_gaps) const {
    FrameStore store(shape_.bytes());
    Sequence sequence;
    std::vector<std::uint8_t> pixels(shape_.bytes());
    for (const std::optional<std::string>& bytes : frames) {
      if (bytes && bytes->size() != frame_bytes()) throw py::value_error("expected a whole frame");
      if (bytes)
        packing_.unpack({reinterpret_cast<const std::uint8_t*>(bytes->data()), bytes->size()}, pixels);
      sequence.push_back(bytes ? store.intern(pixels) : no_frame);
    }
    const DecodedArray array = converter_.numbers_of(sequence, store, may_be_gaps);
    return py::make_tuple(py::bytearray(array.bytes), type_name(array.layout.type), array.layout.axes);
  }

 private:
  ArrayView arranged(const ArrayView& array) const {
    std::vector<std::string> warnings;
    ArrayView view = array.by_headings(encoding(), warnings);
    warn(warnings);
    return view;
  }

  py::list cue_frames(const ArrayView& given) {
    const ArrayView cue = arranged(given);
    converter_.check_cue(cue);
    return frames_of(cue);
  }

  py::list frames_of(const ArrayView& array) const {
    Clipping clipping;
    FrameScaler scaler(converter_.scales(), array.name, clipping);
    py::list frames;
    for (std::size_t at = 0; at < array.frames(); ++at)
      frames.append(packed(array.is_gap(at) ? Pixels{} : scaler.pixels_of(array.frame(at), at)));
    if (clipping.count > 0)
      warn({clipping.first + "; values clipped in all: " + std::to_string(clipping.count)});
    return frames;
  }

  py::object packed(Pixels pixels) const {
    if (pixels.empty()) return py::none();
    if (packing_.pixel_bits == Bits{1} && is_grey(pixels))
      throw InputError(
          "this design holds only black and white, and a frame is grey; export it with `pixel_bits: 8`");
    std::vector<std::uint8_t> bytes(frame_bytes());
    packing_.pack(pixels, bytes);
    return py::bytes(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }

  Shape shape_;
  stream::Packing packing_;
  Converter converter_;
  std::optional<ChunkFramer> framer_;
};

}  // namespace

void bind_codec(py::module_& module) {
  py::class_<Codec>(module, "Codec", py::module_local())
      .def(py::init<py::dict, std::uint64_t>())
      .def("frame_bytes", &Codec::frame_bytes)
      .def("channels", [](const Codec& codec) { return codec.encoding().channels; })
      .def("scales", [](const Codec& codec) { return ends_of(codec.encoding().scales); })
      .def("lesson", &Codec::lesson)
      .def("cue", &Codec::cue)
      .def("frame", &Codec::frame)
      .def("chunk", &Codec::chunk)
      .def("restart", &Codec::restart)
      .def("numbers", &Codec::numbers);
}

}  // namespace tapline::python
