#include "sim/patterns/file_format.hpp"

namespace tapline {

// A line here makes a format available to `patterns`, `data` and folders of recordings.
#define TAPLINE_FILE_FORMATS(FORMAT) \
  FORMAT(picture_format)             \
  FORMAT(table_format)               \
  FORMAT(series_format)              \
  FORMAT(sound_format)               \
  FORMAT(video_format)               \
  FORMAT(array_format)

#define TAPLINE_DECLARE_FORMAT(function) FileFormat function();
TAPLINE_FILE_FORMATS(TAPLINE_DECLARE_FORMAT)

const FileFormat* find_format(const std::string& path) {
#define TAPLINE_LIST_FORMAT(function) function(),
  static const std::vector<FileFormat> formats{TAPLINE_FILE_FORMATS(TAPLINE_LIST_FORMAT)};
  for (const FileFormat& format : formats) {
    if (format.claims(path)) return &format;
  }
  return nullptr;
}

const FileFormat& format_of(const std::string& path) {
  static const FileFormat array = array_format();
  const FileFormat* found = find_format(path);
  return found ? *found : array;
}

}  // namespace tapline
