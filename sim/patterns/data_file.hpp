#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/patterns/array.hpp"

namespace tapline {

struct TableRows;

/// The numbers of a file, before they are scaled.
struct DataFile {
  ArrayLayout layout;
  std::shared_ptr<const std::string> bytes{};  ///< What `numbers` reads, unless that is on disk.
  ByteStream numbers{std::string_view{}};
  FrameOptions frames{};                    ///< The size, the scale that the format implies, and `place_of`.
  std::vector<std::string> pictures{};      ///< Their paths.
  std::vector<std::string> channels{};      ///< The heading of each pixel of a frame, if they have any.
  std::optional<MelOptions> sound{};        ///< The settings with which a sound was analysed.
  std::shared_ptr<const TableRows> rows{};  ///< Null unless it is a table.
  std::vector<std::string> warnings{};
  bool is_unread_sound = false;  ///< It is a stream's, so it has a layout but no numbers.

  /// Takes numbers that are already in memory.
  void hold(DecodedArray array);
};

/// What was read or learned before a file, and decides its channels and its sound's settings.
struct Precedent {
  Encoding encoding{};
  bool is_same_item = false;       ///< It comes from an earlier file with the same options.
  std::size_t other_pictures = 0;  ///< In the other files of the item. They count towards the limit.
  bool seeks_clocks = false;       ///< The caller does so, in all the files of the item together.
};

/// `options` is the map that holds `file`, whose keys the caller has checked. Throws InputError.
DataFile read_data_file(const std::string& path, const Node& options, Inputs& inputs,
                        const Precedent& precedent = {});
/// The same for an array in the caller's memory.
DataFile read_supplied_array(const SuppliedArrays::Array& array, const std::string& name,
                             const Node& options);
/// Chooses the channels of an array whose rows are frames, if its columns are headed. Throws InputError.
void follow_headings(DataFile& file, const Encoding& learned, const Location& where);
/// The same for an array whose rows are recordings: it keeps the columns that are their steps.
void keep_steps(DataFile& file, const Location& where);

/// The paths in a folder, in natural order and without hidden ones, pipes or devices. Throws InputError.
std::vector<std::string> list_folder(const std::string& folder, const Location& named_at);
bool is_folder(const std::string& path);
/// Whether `labels` has one for each row of a single table or array.
bool has_label_for_each_row(const Node& options, bool is_table);
/// Whether `label` asks for the names of files, and not for a column.
bool label_from_name(const Node& options);

/// The value of a `scale` key: one pair for all pixels, or one for each. Throws InputError.
Scales stated_scales(const Node& scale, std::size_t pixels);

}  // namespace tapline
