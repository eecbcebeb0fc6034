#include "sim/patterns/ffmpeg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "modules/core/text.hpp"
#include "sim/patterns/byte_stream.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/loaded_library.hpp"
#include "sim/patterns/sound_samples.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

namespace tapline {
namespace {

struct Libav : LoadedLibrary {
  Libav()
      : LoadedLibrary("libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR),
                      "libavformat" AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR)) {}

  TAPLINE_LOADED(av_free);
  TAPLINE_LOADED(av_frame_alloc);
  TAPLINE_LOADED(av_frame_free);
  TAPLINE_LOADED(av_get_packed_sample_fmt);
  TAPLINE_LOADED(av_log_default_callback);
  TAPLINE_LOADED(av_log_set_callback);
  TAPLINE_LOADED(av_malloc);
  TAPLINE_LOADED(av_packet_alloc);
  TAPLINE_LOADED(av_packet_free);
  TAPLINE_LOADED(av_packet_unref);
  TAPLINE_LOADED(av_read_frame);
  TAPLINE_LOADED(av_strdup);
  TAPLINE_LOADED(av_strerror);
  TAPLINE_LOADED(avcodec_alloc_context3);
  TAPLINE_LOADED(avcodec_find_decoder);
  TAPLINE_LOADED(avcodec_free_context);
  TAPLINE_LOADED(avcodec_open2);
  TAPLINE_LOADED(avcodec_parameters_to_context);
  TAPLINE_LOADED(avcodec_receive_frame);
  TAPLINE_LOADED(avcodec_send_packet);
  TAPLINE_LOADED(avformat_alloc_context);
  TAPLINE_LOADED(avformat_close_input);
  TAPLINE_LOADED(avformat_open_input);
  TAPLINE_LOADED(avio_alloc_context);
  TAPLINE_LOADED(avio_context_free);
  TAPLINE_LOADED(avio_seek);
  TAPLINE_LOADED(avio_size);
};

const Libav& libav() {
  static const Libav library;
  return library;
}

struct LibavDeleter {
  void operator()(AVCodecContext* codec) const { libav().avcodec_free_context(&codec); }
  void operator()(AVFormatContext* format) const { libav().avformat_close_input(&format); }
  void operator()(AVFrame* frame) const { libav().av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { libav().av_packet_free(&packet); }
  void operator()(AVIOContext* access) const {
    libav().av_free(access->buffer);
    libav().avio_context_free(&access);
  }
};

template <typename Object>
using LibavPointer = std::unique_ptr<Object, LibavDeleter>;

/// Keeps the first error that FFmpeg logs in this thread. It skips most damage with no other sign.
class Complaint {
 public:
  Complaint() {
    libav().av_log_set_callback(hear);
    listening = this;
  }
  Complaint(const Complaint&) = delete;
  Complaint& operator=(const Complaint&) = delete;
  ~Complaint() { listening = nullptr; }

  /// Empty if there was none, and `status` is no error.
  std::string_view text(int status) {
    if (status < 0 && text_[0] == 0) libav().av_strerror(status, text_.data(), text_.size());
    return trimmed(text_.data());
  }

  void check(int status, const Location& where) {
    if (status < 0 || text_[0] != 0) refuse_as_damaged(where, text(status));
  }

  void forget() { text_[0] = 0; }

 private:
  [[gnu::format(printf, 3, 0)]] static void hear(void* from, int level, const char* format, va_list values) {
    if (listening == nullptr) {
      libav().av_log_default_callback(from, level, format, values);
    } else if (level <= AV_LOG_ERROR && listening->text_[0] == 0) {
      std::vsnprintf(listening->text_.data(), listening->text_.size(), format, values);
    }
  }

  static inline thread_local Complaint* listening = nullptr;
  std::array<char, 200> text_{};
};

/// Reads the packets of a file, and refuses damage.
class Demuxer {
 public:
  /// `what` is the file's kind, for messages. It reads `bytes` if there are any, and otherwise the file at
  /// `path`.
  Demuxer(std::string_view what, const Location& where, const std::string& path,
          FileInMemory* bytes = nullptr)
      : where_(where) {
    if (bytes) access_.reset(access_to(*bytes));
    AVFormatContext* format = libav().avformat_alloc_context();
    format->pb = access_.get();
    // A playlist would have FFmpeg open whatever it names.
    format->protocol_whitelist = libav().av_strdup(bytes ? "none" : "file");
    const int status = libav().avformat_open_input(&format, ("file:" + path).c_str(), nullptr, nullptr);
    format_.reset(format);
    if (status < 0)
      throw InputError(where_, fmt::format("FFmpeg cannot read this {}: {}", what, complaint.text(status)));
    // A faulty tag or cover picture costs no samples. But opening a bare stream reads ahead in its packets.
    if (!is_bare_stream()) complaint.forget();
  }

  bool is(std::string_view format) const { return format == format_->iformat->name; }
  const AVStream& stream_of(const AVPacket& packet) const { return *format_->streams[packet.stream_index]; }

  bool has(AVMediaType type) const {
    return std::ranges::any_of(std::span{format_->streams, format_->nb_streams}, [&](const AVStream* stream) {
      return stream->codecpar->codec_type == type && (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
    });
  }

  /// Whether more streams may turn up among the packets.
  bool lacks_header() const { return (format_->ctx_flags & AVFMTCTX_NOHEADER) != 0; }

  /// Null at the end.
  const AVPacket* next() {
    libav().av_packet_unref(packet_.get());
    const std::int64_t before = libav().avio_seek(format_->pb, 0, SEEK_CUR);
    const int status = libav().av_read_frame(format_.get(), packet_.get());
    complaint.check(status == AVERROR_EOF ? 0 : status, where_);
    if (status == 0) return packet_.get();
    // FFmpeg drops half a packet at the end of a bare stream without a word. An empty Ogg
    // page or an ID3v1 tag may follow it.
    const std::int64_t left = libav().avio_size(format_->pb) - before;
    const bool is_over = left <= 28 || left == 128 || (is("gif") && format_->pb->eof_reached == 0);
    if (!is_over && is_bare_stream())
      refuse_as_damaged(where_, fmt::format("its last {} bytes are incomplete", left));
    return nullptr;
  }

  Complaint complaint;

 private:
  /// Whether the format has no index or trailer, and so ends with its last packet.
  bool is_bare_stream() const { return is("ogg") || is("gif") || is("yuv4mpegpipe"); }

  static AVIOContext* access_to(FileInMemory& bytes) {
    constexpr int buffer_bytes = 4096;
    const auto read = [](void* self, std::uint8_t* target, int count) {
      const auto copied = static_cast<int>(FileInMemory::of(self).read(target, count));
      return copied == 0 ? AVERROR_EOF : copied;
    };
    const auto seek = [](void* self, std::int64_t offset, int whence) -> std::int64_t {
      FileInMemory& file = FileInMemory::of(self);
      return whence == AVSEEK_SIZE ? std::ssize(file.bytes) : file.seek(offset, whence);
    };
    return libav().avio_alloc_context(static_cast<unsigned char*>(libav().av_malloc(buffer_bytes)),
                                      buffer_bytes, 0, &bytes, read, nullptr, seek);
  }

  const Location& where_;
  LibavPointer<AVIOContext> access_;
  LibavPointer<AVFormatContext> format_;
  LibavPointer<AVPacket> packet_{libav().av_packet_alloc()};
};

/// Decodes the packets of one track into a Sound.
class TrackDecoder {
 public:
  TrackDecoder(const AVStream& stream, Complaint& complaint, Sound& sound)
      : complaint_(complaint), sound_(sound) {
    const AVCodec* const decoder = libav().avcodec_find_decoder(stream.codecpar->codec_id);
    if (decoder == nullptr) throw InputError(sound.where(), "FFmpeg has no decoder for this sound");
    codec_.reset(libav().avcodec_alloc_context3(decoder));
    check(libav().avcodec_parameters_to_context(codec_.get(), stream.codecpar));
    codec_->pkt_timebase = stream.time_base;
    codec_->flags |= AV_CODEC_FLAG_BITEXACT;
    check(libav().avcodec_open2(codec_.get(), decoder, nullptr));
  }

  /// Null ends the track.
  void decode(const AVPacket* packet) {
    if (packet && packet->size == 0) return;
    int status = libav().avcodec_send_packet(codec_.get(), packet);
    while (status == 0 && (status = libav().avcodec_receive_frame(codec_.get(), frame_.get())) == 0)
      add_frame();
    check(status == AVERROR(EAGAIN) || status == AVERROR_EOF ? 0 : status);
  }

 private:
  void check(int status) { complaint_.check(status, sound_.where()); }

  template <typename Sample>
  void convert(bool is_packed, double zero, double unit) {
#if LIBAVUTIL_VERSION_INT < AV_VERSION_INT(57, 28, 100)
    const auto channels = static_cast<std::size_t>(frame_->channels);
#else
    const auto channels = static_cast<std::size_t>(frame_->ch_layout.nb_channels);
#endif
    const auto count = static_cast<std::size_t>(frame_->nb_samples);
    interleaved_.resize(count * channels);
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const auto* plane = reinterpret_cast<const Sample*>(frame_->extended_data[is_packed ? 0 : channel]);
      for (std::size_t at = 0; at < count; ++at) {
        const Sample sample = plane[is_packed ? at * channels + channel : at];
        interleaved_[at * channels + channel] = static_cast<float>((sample - zero) * unit);
      }
    }
    sound_.add(frame_->sample_rate, channels, interleaved_);
  }

  void add_frame() {
    const AVSampleFormat packed =
        libav().av_get_packed_sample_fmt(static_cast<AVSampleFormat>(frame_->format));
    const bool is_packed = packed == frame_->format;
    if (packed == AV_SAMPLE_FMT_U8) {
      convert<std::uint8_t>(is_packed, 128, 0x1p-7);
    } else if (packed == AV_SAMPLE_FMT_S16) {
      convert<std::int16_t>(is_packed, 0, 0x1p-15);
    } else if (packed == AV_SAMPLE_FMT_S32) {
      convert<std::int32_t>(is_packed, 0, 0x1p-31);
    } else if (packed == AV_SAMPLE_FMT_FLT) {
      convert<float>(is_packed, 0, 1);
    } else if (packed == AV_SAMPLE_FMT_DBL) {
      convert<double>(is_packed, 0, 1);
    } else {
      throw InputError(sound_.where(), "samples of 64-bit integers cannot be read");
    }
  }

  Complaint& complaint_;
  Sound& sound_;
  LibavPointer<AVCodecContext> codec_;
  LibavPointer<AVFrame> frame_{libav().av_frame_alloc()};
  std::vector<float> interleaved_;
};

/// Where the next file starts, if a tag is at `position`, and otherwise 0. MP3 files that were joined have
/// their tags in the middle, where the decoder takes them for damage.
std::size_t start_after_tag(std::string_view file, std::size_t position) {
  const std::string_view rest = file.substr(std::min(position, file.size()));
  if (rest.starts_with("ID3")) return position;
  if (rest.starts_with("TAG")) return position + 128;
  if (rest.starts_with("APETAGEX") && rest.size() >= 32)
    return position + 32 + little_endian(rest.substr(12, 4));
  return 0;
}

/// Decodes up to the end, or to where another file is joined on. Returns how many bytes that took.
std::size_t decode_part(std::string_view file, Sound& sound) {
  FileInMemory bytes{file};
  // FFmpeg goes by the contents. The name settles only a very short MP3.
  Demuxer demuxer("sound", sound.where(), "sound.mp3", &bytes);
  const AVStream* track = nullptr;
  std::unique_ptr<TrackDecoder> decoder;
  std::size_t end = 0;
  double seconds = 0;
  while (const AVPacket* packet = demuxer.next()) {
    const AVStream& stream = demuxer.stream_of(*packet);
    if (track == nullptr && stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO) {
      track = &stream;
      decoder = std::make_unique<TrackDecoder>(stream, demuxer.complaint, sound);
    }
    if (&stream != track) continue;
    if (demuxer.is("mp3")) {
      end = start_after_tag(file, packet->pos);
      const bool is_last = packet->pos + packet->size >= std::ssize(file);
      if (end > 0 || (is_last && packet->data[0] != 0xff)) break;  // Padding may follow the last frame.
    }
    decoder->decode(packet);
    seconds += static_cast<double>(packet->duration) * av_q2d(track->time_base);
  }
  if (track == nullptr) throw InputError(sound.where(), "this file holds no sound");
  decoder->decode(nullptr);
  // Only its header's length shows that an MP3 was cut. Encoders differ by a packet in how they count.
  constexpr double longest_packet_seconds = 0.075;
  const double claimed = static_cast<double>(track->duration) * av_q2d(track->time_base);
  if (demuxer.is("mp3") && claimed > seconds + longest_packet_seconds)
    refuse_as_damaged(sound.where(), fmt::format("it holds {:.2f} s of {:.2f} s", seconds, claimed));
  if (end == 0) return file.size();
  for (std::size_t next = 0; (next = start_after_tag(file, end)) > end;) end = next;
  return end;
}

}  // namespace

void refuse_as_damaged(const Location& where, std::string_view complaint) {
  throw InputError(where,
                   fmt::format("the file is damaged or cut short ({}); to use what is left, convert it with "
                               "`ffmpeg -i OLD NEW`",
                               complaint));
}

void decode_with_ffmpeg(std::string_view file, Sound& sound) {
  std::size_t done = 0;
  do {
    done += decode_part(file.substr(done), sound);
  } while (done < file.size() && file.find('\xff', done) != std::string_view::npos);
}

std::uint64_t count_pictures(const std::string& path) {
  const Location where = Location::in(path);
  Demuxer demuxer("video", where, path);
  const AVStream* track = nullptr;
  std::uint64_t pictures = 0;
  while (const AVPacket* packet = demuxer.next()) {
    const AVStream& stream = demuxer.stream_of(*packet);
    if (track == nullptr && stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO) track = &stream;
    if (&stream == track && (packet->flags & AV_PKT_FLAG_DISCARD) == 0) ++pictures;
  }
  if (pictures == 0) throw InputError(where, "this file holds no pictures");
  return pictures;
}

bool is_named_as_video(const std::string& path) {
  return has_extension(path, {".gif", ".avi", ".mp4", ".m4v", ".mkv", ".mov", ".webm", ".mpg", ".mpeg",
                              ".ogv", ".wmv", ".y4m"});
}

bool holds_only_sound(const std::string& path) {
  if (std::error_code unreadable; !std::filesystem::is_regular_file(path, unreadable)) return false;
  const Location where = Location::in(path);
  const Demuxer demuxer("file", where, path);
  return demuxer.has(AVMEDIA_TYPE_AUDIO) && !demuxer.has(AVMEDIA_TYPE_VIDEO) && !demuxer.lacks_header();
}

}  // namespace tapline
