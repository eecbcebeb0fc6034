#include <fmt/format.h>

#include <algorithm>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "sim/io/process.hpp"
#include "sim/patterns/media.hpp"

namespace tapline {

DecodedArray video_frames(const std::string& path, Shape size) {
  const std::uint64_t most = std::min(limits::sequence_frames, limits::data_bytes / size.pixels());
  // The program, since loading FFmpeg's libraries would slow the start of every command. Its exact modes give
  // the same pixels on any CPU, and `passthrough` neither repeats nor drops pictures to keep a rate.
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
       "-i",
       "file:" + path,
       "-map",
       "0:v:0",
       "-fps_mode",
       "passthrough",
       "-vf",
       fmt::format("scale={}:{}:flags=area+accurate_rnd+bitexact,format=gray", size.width, size.height),
       "-frames:v",
       std::to_string(most + 1),
       "-f",
       "rawvideo",
       "-"});
  const Location file = Location::in(path);
  if (ran.status != 0 || ran.out.empty()) {
    const std::string_view said = trimmed(ran.err);
    throw InputError(file,
                     fmt::format("FFmpeg cannot read this video: {}",
                                 said.empty() ? "it gave no picture" : said.substr(0, said.find('\n'))));
  }
  const std::uint64_t frames = ran.out.size() / size.pixels();
  if (frames > most)
    throw InputError(file, fmt::format("the video is past the limit of {} frames of this size", most));
  return {ArrayLayout{.axes = {frames, size.height, size.width}}, std::move(ran.out)};
}

}  // namespace tapline
