#include <fmt/format.h>

#include <algorithm>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "sim/io/process.hpp"
#include "sim/patterns/ffmpeg.hpp"
#include "sim/patterns/file_format.hpp"

namespace tapline {
namespace {

/// Without the "[decoder @ address] " before it.
std::string_view first_complaint(std::string_view log) {
  log = trimmed(log);
  log = log.substr(0, log.find('\n'));
  while (log.starts_with('[') && log.find("] ") != std::string_view::npos)
    log.remove_prefix(log.find("] ") + 2);
  return log;
}

/// Every picture, in grey and at this size.
DecodedArray video_frames(const std::string& path, Shape size) {
  const std::uint64_t most = std::min(limits::sequence_frames, limits::data_bytes / size.pixels());
  const Location file = Location::in(path);
  const auto check_room = [&](std::uint64_t frames) {
    if (frames > most)
      throw InputError(file, fmt::format("the video is past the limit of {} frames of this size", most));
  };
  // Counting also finds damage around the pictures, which the program would skip.
  check_room(count_pictures(path));
  // The program's exact modes give the same pixels on any CPU. With `-r` before the input it numbers the
  // pictures afresh, so it neither repeats nor drops any to keep a rate.
  ProcessResult ran = run_process(
      find_program("ffmpeg", "ffmpeg"),
      {"-nostdin",
       "-loglevel",
       "error",
       "-xerror",
       "-protocol_whitelist",
       "file",
       "-flags",
       "+bitexact",
       "-idct",
       "simple",
       "-r",
       "1",
       "-i",
       "file:" + path,
       "-map",
       "0:v:0",
       "-vf",
       fmt::format("scale={}:{}:flags=area+accurate_rnd+bitexact,format=gray", size.width, size.height),
       "-frames:v",
       std::to_string(most + 1),
       "-f",
       "rawvideo",
       "-"});
  // A decoder may complain, patch up the picture, and succeed.
  const std::string_view complaint = first_complaint(ran.err);
  if (ran.out.empty() || (ran.status != 0 && complaint.empty())) {
    throw InputError(file, fmt::format("FFmpeg cannot read this video: {}",
                                       complaint.empty() ? "it gave no reason" : complaint));
  }
  if (!complaint.empty()) refuse_as_damaged(file, complaint);
  const std::uint64_t frames = ran.out.size() / size.pixels();
  check_room(frames);
  return {ArrayLayout{.axes = {frames, size.height, size.width}}, std::move(ran.out)};
}

void read_video(const FileRequest& request, DataFile& file) {
  if (!file.frames.size)
    throw InputError(request.named_at(),
                     "a video needs the `size` to which its frames shrink, such as `size: 64x48`");
  request.inputs.note(request.path, request.named_at(), limits::data_bytes);
  file.hold(video_frames(request.path, *file.frames.size));
  file.frames.scales.implied = Scale{};
}

}  // namespace

FileFormat video_format() {
  return {.holds = FileFormat::Holds::video,
          .claims = is_named_as_video,
          .keys = {"file", "size", "scale"},
          .read = read_video};
}

}  // namespace tapline
