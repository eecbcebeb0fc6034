#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/patterns/array.hpp"

namespace tapline {

/// `series` is the `.ts` of the UCR and UEA archives.
enum class FileKind : std::uint8_t { array, table, pictures, sound, video, series };

/// By the path's extension. Any folder is taken for pictures, and an unknown extension for an array.
FileKind kind_of_file(const std::string& path);
/// The options that a file of this kind takes.
std::vector<std::string> keys_for(FileKind kind);

/// The numbers of a file of any kind but `series`, before they are scaled.
struct DataFile {
  ArrayLayout layout;
  std::shared_ptr<const std::string> bytes{};  ///< What `numbers` reads, unless that is on disk.
  ByteStream numbers{std::string_view{}};
  FrameOptions frames{};                ///< The size, the scale that the format implies, and `place_of`.
  std::vector<std::string> pictures{};  ///< Their paths.
  std::vector<std::string> labels{};    ///< Of the rows of a table that has a `label`.
  std::vector<std::uint32_t> lines{};   ///< Of those rows.
  std::vector<std::string> warnings{};
};

/// `options` is the map that holds `file`, whose keys the caller has checked. Throws InputError.
DataFile read_data_file(const std::string& path, const Node& options, Inputs& inputs);
/// The same for an array in the caller's memory.
DataFile read_supplied_array(const SuppliedArrays::Array& array, const std::string& name,
                             const Node& options);

/// The paths in a folder, in natural order and without hidden ones. Throws InputError.
std::vector<std::string> list_folder(const std::string& folder, const Location& named_at);
bool is_folder(const std::string& path);

/// `[low, high]`. Throws InputError.
Scale scale_in(const Node& pair);

}  // namespace tapline
