#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "modules/core/out_of_memory.hpp"
#include "modules/core/text.hpp"
#include "sim/patterns/file_format.hpp"
#include "sim/patterns/source.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

class FileSource final : public PatternSource {
 public:
  FileSource(const Node& options, const Encoding& kept, FrameStores& stores, Inputs& inputs, NameTable& names)
      : path_(options.at("file").as_path()), names_(names) {
    options.allow_keys(format_of(path_).keys);
    const Node* stated = options.find("scale");
    if (stated) stated_scales(*stated, stated->children.size());  // A mistake is found before a long read.
    if (kept.stream) options.fail("the memory learned streams, so name this file under `data`");
    DataFile file = read_data_file(path_, options, inputs, {.encoding = kept});
    follow_headings(file, kept, Location::in(path_));
    if (stated) file.frames.scales.stated = *stated;
    file.frames.scales.kept = kept;
    array_ = intern_array(file.layout, file.numbers, file.frames, stores, Location::in(path_));
    array_.warnings.insert(array_.warnings.begin(), file.warnings.begin(), file.warnings.end());
    count_ = array_.frames.size();
    encoding_ = {array_.shape.pixels(), std::move(file.channels), array_.scales, file.sound};
    if (file.pictures.empty()) names_.add_numbered(std::move(array_.frames));
    for (std::size_t i = 0; i < file.pictures.size(); ++i) {
      const std::string name = composed(as_utf8(stem_of(file.pictures[i])));
      if (names_.find(name) != no_frame)
        throw InputError(Location::in(path_), fmt::format("two pictures are named '{}'", name));
      names_.add(name, array_.frames[i]);
    }
  }

  Shape shape() const override { return array_.shape; }
  Naming naming() const override { return Naming::listed; }

  FrameId make(std::string_view name, const Location& where) override {
    throw InputError(where, fmt::format("no pattern is named {}: those of {} are named '{}' to '{}'",
                                        in_quotes(name), path_, names_[0].first, names_[count_ - 1].first));
  }

  std::string name_at(std::uint64_t number, const Location& where) override {
    if (number < count_) return names_[number].first;
    throw InputError(where, fmt::format("there is no pattern number {}: those of {} are numbered 0..{}",
                                        number, path_, count_ - 1));
  }

  std::vector<std::string> warnings() const override { return array_.warnings; }
  Encoding encoding() const override { return encoding_; }

 private:
  std::string path_;
  NameTable& names_;
  ArrayFrames array_;
  Encoding encoding_;
  std::size_t count_ = 0;
};

}  // namespace

std::unique_ptr<PatternSource> file_source(const Node& options, const Encoding& kept, FrameStores& stores,
                                           Inputs& inputs, NameTable& names) {
  return while_doing("reading " + options.at("file").as_path(),
                     [&] { return std::make_unique<FileSource>(options, kept, stores, inputs, names); });
}

}  // namespace tapline
