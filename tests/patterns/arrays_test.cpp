#include <png.h>
#include <zlib.h>

#include "sim/patterns/frame_writer.hpp"
#include "tests/patterns/loaded.hpp"
#include "tests/support/paths.hpp"

namespace tapline::testing {
namespace {

using namespace std::string_literals;

std::string big_endian(std::uint64_t value) {
  return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U), static_cast<char>(value >> 8U),
          static_cast<char>(value)};
}

std::string idx_file(char type, const std::vector<std::uint32_t>& axes, const std::string& data) {
  std::string bytes{0, 0, type, static_cast<char>(axes.size())};
  for (const std::uint32_t length : axes) bytes += big_endian(length);
  return bytes + data;
}

std::string npy_file(const std::string& dictionary, const std::string& data) {
  return "\x93NUMPY\x01\x00"s + static_cast<char>(dictionary.size()) + '\0' + dictionary + data;
}

std::string deflated(std::string bytes, bool gzip = true) {
  z_stream stream{};
  deflateInit2(&stream, 6, Z_DEFLATED, gzip ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return big_endian(data.size()) + body +
         big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

/// A picture of one row.
std::string png_file(std::uint32_t width, char depth, char colour, const std::string& row,
                     const std::string& chunks = "") {
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR", big_endian(width) + big_endian(1) + std::string{depth, colour, 0, 0, 0}) + chunks +
         png_chunk("IDAT", deflated('\0' + row, false)) + png_chunk("IEND", "");
}

TEST(NpyFiles, EveryTypeAndOrderGivesTheSameFrames) {
  const Sandbox box;
  const std::string count = python(box, R"(
import numpy as np
a = np.arange(24).reshape(2, 3, 4) * 5
arrays = [a.astype(end + kind, order=order) for end in '<>' for order in 'CF'
          for kind in 'u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8'.split()]
arrays += [a[:, None], a[..., None], (a / 255).astype('f4'), np.asfortranarray(a[:, None])]
for number, array in enumerate(arrays):
    with open(f'{number}.NPY', 'wb') as file:
        np.lib.format.write_array(file, array, version=(1 + number % 3, 0))
print(len(arrays)))");
  ASSERT_EQ(count, "48\n");
  Rows expected(2);
  for (int i = 0; i < 24; ++i) expected[i / 12].push_back(5 * i);
  for (int number = 0; number < 48; ++number) {
    const std::string name = std::to_string(number) + ".NPY";
    box.write("packed.gz", deflated(box.read(name)));
    for (const std::string& file : {name, "packed.gz"s}) {
      Loaded loaded(box, "{file: " + file + "}");
      EXPECT_EQ(loaded.rows(), expected) << name;
      EXPECT_EQ(loaded.patterns.shape(), (Shape{4, 3})) << name;
      EXPECT_EQ(loaded.scale(), (Scale{0, number == 46 ? 1.0 : 255.0})) << name;
    }
  }
}

TEST(NpyFiles, ValuesAreScaledByTheDocumentedRule) {
  const Sandbox box;
  python(box, R"(
import numpy as np
for name, values, kind in [('bool', [0, 1, 1], '?'), ('bits', [0, 1, 1], 'u1'), ('unit', [.2, .4, .8], 'f8'),
                           ('signed', [-100, 0, 100], 'i1'), ('wide', [1000, 1100, 1500], 'u2'),
                           ('flat', [300, 300, 300], 'i4'), ('real', [20.5, 21, 23], 'f2'),
                           ('faint', [.001, .002, .006], 'f8'), ('nan', [0, np.nan, 1], 'f4'), ('inf', [0, 1, -np.inf], 'f2'), ('text', ['a'], 'U1'),
                           ('complex', [1], 'c8'), ('object', [None], 'O'), ('records', [(1, 2)], 'u1,f4')]:
    np.save(name, np.array([values], kind))
np.savez('zip', [1]))");
  struct Case {
    std::string options;
    std::vector<int> pixels;
    double low;
    double high;
  };
  for (const Case& each : std::vector<Case>{{"bool.npy", {0, 255, 255}, 0, 1},
                                            {"bits.npy", {0, 255, 255}, 0, 1},
                                            {"unit.npy", {51, 102, 204}, 0, 1},
                                            {"signed.npy", {0, 128, 255}, -100, 100},
                                            {"wide.npy", {0, 51, 255}, 1000, 1500},
                                            {"flat.npy", {255, 255, 255}, 0, 300},
                                            {"faint.npy", {0, 51, 255}, .001, .006},
                                            {"wide.npy, scale: [1050, 1305]", {0, 50, 255}, 1050, 1305},
                                            {"real.npy", {0, 51, 255}, 20.5, 23},
                                            {"wide.npy, scale: [0, 2550]", {100, 110, 150}, 0, 2550},
                                            {"bits.npy, scale: [0, 255]", {0, 1, 1}, 0, 255}}) {
    Loaded loaded(box, "{file: " + each.options + "}");
    EXPECT_EQ(loaded.rows(), Rows{each.pixels}) << each.options;
    EXPECT_EQ(loaded.scale(), (Scale{each.low, each.high})) << each.options;
  }
  EXPECT_TRUE(refuses_patterns(box, "{file: nan.npy}", "value 1 of frame 0 is nan"));
  EXPECT_TRUE(refuses_patterns(box, "{file: inf.npy}", "value 2 of frame 0 is -inf"));
  EXPECT_TRUE(refuses_patterns(box, "{file: nan.npy, scale: [0, 1]}", "value 1 of frame 0 is nan"));
  EXPECT_TRUE(refuses_patterns(box, "{file: zip.npz}", "zip archive"));
  for (const std::string name : {"text", "complex", "object", "records"}) {
    EXPECT_TRUE(refuses_patterns(box, "{file: " + name + ".npy}", "the array's type is")) << name;
  }
}

TEST(NpyFiles, SeveralFilmsAreReadOnlyAsSizeSays) {
  const Sandbox box;
  python(box, R"(
import numpy as np
a = np.arange(2 * 6 * 2 * 5, dtype='u1').reshape(2, 6, 2, 5)
np.save('films', a); np.save('channel', a[:, :, None]); np.save('fortran', np.asfortranarray(a))
np.save('planes', a[:, :3]))");
  Rows pictures(12);
  for (int i = 0; i < 120; ++i) pictures[i / 10].push_back(i);
  for (const std::string name : {"films.npy", "channel.npy", "fortran.npy"}) {
    EXPECT_TRUE(refuses([&] { Loaded(box, "{file: " + name + "}"); },
                        {"shape (2, 6, ", "'size: 5x2'", "{range: 0..5}", "'size: 5x12'"}));
    EXPECT_EQ(Loaded(box, "{size: 5x2, file: " + name + "}").rows(), pictures) << name;
    EXPECT_EQ(Loaded(box, "{size: 5x12, file: " + name + "}").rows().at(1).at(59), 119) << name;
  }
  EXPECT_EQ(Loaded(box, "{file: planes.npy}").patterns.shape(), (Shape{5, 6}));
}

TEST(IdxFiles, AreReadPlainOrInGzipMembers) {
  const Sandbox box;
  const std::string bytes = idx_file(0x0b, {2, 2}, "\0\1\0\2\0\3\0\xff"s);
  box.write("plain", bytes);
  box.write("members.gz", deflated(bytes.substr(0, 7)) + deflated("") + deflated(bytes.substr(7)));
  box.write("series", idx_file(0x08, {4}, "\1\2\3\xff"));
  for (const std::string options : {"plain", "members.gz", "series, size: 2", "plain, size: 1x2"}) {
    EXPECT_EQ(Loaded(box, "{file: " + options + "}").rows(), (Rows{{1, 2}, {3, 255}})) << options;
  }
  EXPECT_TRUE(refuses_patterns(box, "{file: plain, size: 2x2}", "do not fit 'size: 2x2'"));
  Loaded loaded(box, "{file: plain}");
  EXPECT_TRUE(refuses([&] { loaded.pixels("2"); }, {"named '0' to '1'"}));
  EXPECT_TRUE(refuses([&] { loaded.patterns.frame_at(2, {}); }, {"numbered 0..1"}));
}

TEST(IdxFiles, FashionMnistEqualsWhatZlibInflates) {
  const Sandbox box;
  Loaded loaded(box, "{file: "s + fashion_training_images + "}");
  EXPECT_EQ(loaded.patterns.shape(), (Shape{28, 28}));
  EXPECT_EQ(loaded.scale(), Scale{});
  gzFile file = gzopen(fashion_training_images, "rb");
  gzseek(file, 16, SEEK_SET);
  std::vector<std::uint8_t> image(784);
  std::size_t equal = 0;
  for (std::uint64_t number = 0; gzread(file, image.data(), 784) == 784; ++number) {
    if (std::equal(image.begin(), image.end(),
                   loaded.patterns.frames()[loaded.patterns.frame_at(number, {})].data()))
      ++equal;
  }
  gzclose(file);
  EXPECT_EQ(equal, 60'000);
}

TEST(DataFiles, ALargeArrayIsHashedAndReadInPiecesOrFromAPipe) {
  const Sandbox box;
  // 100 MB of floats, in two distinct frames.
  std::string bytes = idx_file(0x0d, {25'000, 1000}, "");
  for (int frame = 0; frame < 25'000; ++frame) bytes.append(4000, frame == 24'999 ? 0x40 : 0);
  box.write("data", bytes);
  const auto read_from = [&](const std::string& file) {
    box.write("config.yaml", "{topology: mann, patterns: {file: " + file + "}, script: [learn: [24999]]}");
  };
  read_from("data");
  const MeasuredRun run = box.measure({"run", "config.yaml", "--json"});
  EXPECT_NE(run.out.find(content_hash(bytes)), std::string::npos) << run.err;
  EXPECT_TRUE(sanitized || run.peak_bytes < 80'000'000) << run.peak_bytes;

  read_from("/dev/stdin");
  const ProcessResult piped =
      run_process("/bin/sh", {"-c", R"(cat data | "$0" run config.yaml --json)", build_path("bin/tapline")},
                  {.folder = box.path()});
  EXPECT_NE(piped.out.find(content_hash(bytes)), std::string::npos) << piped.err;
}

TEST(DataFiles, TenMillionScalarsTakeAFewBytesEach) {
  const Sandbox box;
  std::string bytes = idx_file(0x08, {10'000'000}, "");
  for (int frame = 0; frame < 10'000'000; ++frame) bytes += static_cast<char>(frame % 251);
  box.write("data", bytes);
  box.write("config.yaml", "{topology: mann, patterns: {file: data}, script: [learn: [9999999]]}");
  const MeasuredRun run = box.measure({"check", "config.yaml"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_NE(run.err.find("'251' as '0'"), std::string::npos) << run.err;
  EXPECT_TRUE(sanitized || run.peak_bytes < 80'000'000) << run.peak_bytes;
}

TEST(IdxFiles, AGzipHeaderMayLieAcrossTwoReads) {
  const Sandbox box;
  const std::string header = deflated(idx_file(0x08, {1, 2}, ""));
  const auto named = [](std::string member, std::size_t length) {
    member[3] = 8;  // A name follows the ten fixed bytes.
    return member.insert(10, std::string(length, 'n') + '\0');
  };
  for (std::size_t before_edge = 0; before_edge < 48; ++before_edge) {
    box.write("data", named(header, 262'143 - header.size() - before_edge) + named(deflated("ab"), 8));
    EXPECT_EQ(Loaded(box, "{file: data}").rows(), (Rows{{'a', 'b'}})) << before_edge;
  }
}

TEST(DataFiles, EveryTruncationIsRefused) {
  const Sandbox box;
  const std::string npy = npy_file("{'descr': '|u1', 'fortran_order': True, 'shape': (2L, 2L)}", "abcd");
  for (const std::string& bytes : {npy, deflated(npy), idx_file(0x08, {2, 2}, "acbd")}) {
    box.write("data", bytes);
    EXPECT_EQ(Loaded(box, "{file: data}").rows(), (Rows{{'a', 'c'}, {'b', 'd'}}));
    for (std::size_t length = 0; length < bytes.size(); ++length) {
      box.write("data", bytes.substr(0, length));
      EXPECT_TRUE(refuses_patterns(box, "{file: data}", "data: ")) << length;
    }
  }
}

TEST(DataFiles, FalseHeadersAndBombsAreRefusedInLittleMemory) {
  const Sandbox box;
  std::string zeros;  // 8 GiB of them.
  for (const std::string member = deflated(std::string(1U << 22U, '\0'));
       zeros.size() < 2048 * member.size();)
    zeros += member;
  std::string altered = deflated(idx_file(0x08, {2, 2}, "abcd"));
  altered[altered.size() - 6] ^= 1;
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {idx_file(0x08, {5'000'000, 28, 28}, "x"), "cut short"},
           {deflated(idx_file(0x08, {5'000'000, 28, 28}, "x")), "cut short"},
           {idx_file(0x08, {~0U, ~0U, ~0U}, "x"), "limit of 4294967296 bytes"},
           {idx_file(0x08, {1, 1000, 1000}, "x"), "limit of 262144 pixels"},
           {idx_file(0x08, {0, 28, 28}, ""), "no frames"},
           {idx_file(0x08, {}, "x"), "no frames"},
           {idx_file(0x08, {1, 2}, "abc"), "more data than its header says"},
           {npy_file("{'descr': '<f8', 'fortran_order': True, 'shape': (600000, 784)}", "x"), "cut short"},
           {npy_file("{'descr': '<f8', 'fortran_order': False, 'shape': (-1, 784)}", "x"), "'shape'"},
           {"\x93NUMPY\x02\x00\xff\xff\xff\xff"s, "claims to be 4294967295 bytes"},
           {deflated(npy_file("{'descr': '|u1', 'fortran_order': True, 'shape': (600000, 784)}", "")) +
                zeros.substr(0, zeros.size() / 256),
            "cut short"},
           {altered, "gzip data is damaged"},
           {zeros, "not an NPY or IDX file"},
           {deflated(idx_file(0x08, {2, 2}, "")) + zeros, "more data than its header says"},
           {deflated(idx_file(0x08, {8192, 1024, 1024}, "")) + zeros, "limit"},
           {deflated(idx_file(0x08, {~0U}, "")) + zeros, "limit of 10000000"}}) {
    box.write("data", bytes);
    box.write("config.yaml", "{topology: mann, patterns: {file: data}, script: [learn: [0]]}");
    const MeasuredRun run = box.measure({"run", "config.yaml"});
    EXPECT_EQ(run.status, 2) << cause;
    EXPECT_NE(run.err.find(cause), std::string::npos) << run.err;
    EXPECT_LT(run.peak_bytes, sanitized ? 400'000'000U : 200'000'000U) << cause;
  }
}

TEST(PngFolders, EveryColourTypeGivesTheSameGreys) {
  const Sandbox box;
  const std::string palette = png_chunk("PLTE", "\xff\xff\xff\x55\x55\x55\0\0\0"s);
  int number = 0;
  for (const std::string& png :
       {png_file(3, 8, PNG_COLOR_TYPE_GRAY, "\0\x55\xff"s),
        png_file(3, 8, PNG_COLOR_TYPE_GRAY, "\0\x55\xff"s, png_chunk("gAMA", big_endian(100'000))),
        png_file(3, 2, PNG_COLOR_TYPE_GRAY, "\x1c"),
        png_file(3, 16, PNG_COLOR_TYPE_GRAY, "\0\0\x55\x55\xff\xff"s),
        // 0.299 x 255 + 0.114 x 77 is 85.
        png_file(3, 8, PNG_COLOR_TYPE_RGB, "\0\0\0\xff\0\x4d\xff\xff\xff"s),
        png_file(3, 16, PNG_COLOR_TYPE_RGB,
                 std::string(6, 0) + std::string(6, 0x55) + std::string(6, '\xff')),
        png_file(3, 8, PNG_COLOR_TYPE_PALETTE, "\2\1\0"s, palette),
        png_file(3, 8, PNG_COLOR_TYPE_PALETTE, "\1\0\3"s,
                 png_chunk("PLTE", std::string(12, '\xff')) + png_chunk("tRNS", "\x55\0"s)),
        png_file(3, 8, PNG_COLOR_TYPE_GRAY_ALPHA, "\xff\0\xff\x55\xff\xff"s),
        png_file(3, 8, PNG_COLOR_TYPE_RGB_ALPHA, "\0\0\0\0\0\0\0\x55\0\0\0\xff"s)}) {
    const std::string name = "all/" + std::to_string(number++) + ".png";
    box.write(name, png);
    EXPECT_EQ(Loaded(box, "{file: " + name + "}").rows(), (Rows{{0, 85, 255}})) << name;
  }
  Loaded all(box, "{file: all}");
  EXPECT_EQ(all.rows(), Rows(10, {0, 85, 255}));
  EXPECT_EQ(all.patterns.warnings(),
            std::vector<std::string>{
                "names with identical frames are reported under the first: '1' as '0', '2' as '0', "
                "'3' as '0', '4' as '0', '5' as '0' and 4 more"});
  box.write("camera.png", png_file(3, 16, PNG_COLOR_TYPE_GRAY, "\0\0\x01\0\x03\0"s));
  EXPECT_EQ(Loaded(box, "{file: camera.png}").rows(), (Rows{{0, 85, 255}}));
}

TEST(PngFolders, AreInNaturalOrderAndNamedByStem) {
  const Sandbox box;
  const std::vector<std::string> stems{"2", "007", "10", "a", "a 2", "A9", "a10", "b"};
  for (std::size_t i = 0; i < stems.size(); ++i) {
    box.write("in/" + stems[i] + (i % 2 == 0 ? ".png" : ".PNG"), png_file(1, 8, 0, {static_cast<char>(i)}));
  }
  box.write("in/._2.png", "macOS leaves these");
  box.write("in/3.jpg", "");
  Loaded loaded(box, "{file: in/}");
  for (std::size_t i = 0; i < stems.size(); ++i)
    EXPECT_EQ(loaded.patterns.name_of(loaded.patterns.frame_at(i, {})), stems[i]);
  EXPECT_EQ(loaded.inputs.hashes().size(), stems.size());
  EXPECT_TRUE(loaded.patterns.warnings().at(0).ends_with("not 3.jpg"));

  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {png_file(1, 8, 0, "x"), "two pictures are named 'b'"},
           {png_file(2, 8, 0, "xy"), "b.png: this picture is 2x1"},
           {png_file(300'000, 8, 0, "x"), "limit of 262144 pixels"},
           {png_file(1, 8, 0, "x").substr(0, 45), "cut short"},
           {png_file(1, 8, 0, "x", png_chunk("acTL", big_endian(12) + big_endian(0))),
            "an animation of 12 pictures"},
           {"GIF89a and so on", "Not a PNG"}}) {
    box.write("in/b.png", bytes);
    EXPECT_TRUE(refuses_patterns(box, "{file: in}", cause));
  }
}

TEST(PngFolders, NumbersInNamesAreOrderedByValue) {
  for (const std::vector<std::string>& stems :
       std::vector<std::vector<std::string>>{{"t_0.0", "t_0.05", "t_0.1", "t_0.15", "t_1.0", "t_10.5"},
                                             {"0.25", "0.5", "0.75", "1"},
                                             {"t=-1.5", "t=-1", "t=0", "t=5e-05", "t=0.0001"},
                                             {"frame-1", "frame-2", "frame-10"},
                                             {"take1.1", "take1.9", "take1.10", "take2.1"},
                                             {"2024.9.5", "2024.9.21", "2024.11.1"},
                                             {"1700000000000000001_b", "1700000000000000002_a"}}) {
    const Sandbox box;
    Rows expected;
    for (const std::string& stem : stems) {
      expected.push_back({2 + static_cast<int>(expected.size())});
      box.write("in/" + stem + ".png", png_file(1, 8, 0, {static_cast<char>(expected.back()[0])}));
    }
    EXPECT_EQ(Loaded(box, "{file: in}").rows(), expected) << stems[0];
  }
}

TEST(PngFolders, AStemIsTheSameNameHoweverItsAccentsAreStored) {
  const Sandbox box;
  box.write("in/cafe\u0301.png", png_file(1, 8, 0, "x"));
  Loaded loaded(box, "{file: in}");
  for (const char* name : {"caf\u00e9", "cafe\u0301"}) EXPECT_EQ(loaded.pixels(name), std::vector<int>{'x'});
}

TEST(FrameWriter, NumPyAndTaplineReadWhatItWrites) {
  const Sandbox box;
  FrameStore store(6);
  const FrameId frame = store.intern(std::vector<std::uint8_t>{9, 1, 2, 3, 128, 255});
  for (const std::string name : {"out.npy", "out.CSV", "out.tsv", "out/pictures"}) {
    write_frames(box.path(name), {frame, no_frame}, store, {3, 2});
    EXPECT_EQ(Loaded(box, "{file: " + name + "}").rows(), (Rows{{9, 1, 2, 3, 128, 255}, {0, 0, 0, 0, 0, 0}}))
        << name;
  }
  write_frames(box.path("none.npy"), {}, store, {6, 1});
  EXPECT_EQ(python(box, R"(
import numpy as np
a = np.load('out.npy')
print(a.dtype, a.tolist(), np.load('none.npy').shape)
print((np.loadtxt('out.CSV', delimiter=',') == a.reshape(2, 6)).all()))"),
            "uint8 [[[9, 1, 2], [3, 128, 255]], [[0, 0, 0], [0, 0, 0]]] (0, 6)\nTrue\n");
  EXPECT_TRUE(
      refuses([&] { write_frames(box.path("out/pictures"), {frame}, store, {3, 2}); }, {"holds 1.png"}));
  box.write("capitals/0.PNG", "");
  EXPECT_TRUE(refuses([&] { write_frames(box.path("capitals"), {frame}, store, {3, 2}); }, {"holds 0.PNG"}));
  box.write("hidden/._0.png", "");
  EXPECT_NO_THROW(write_frames(box.path("hidden"), {frame}, store, {3, 2}));
  EXPECT_THROW(write_frames(box.path("out.npy/inside"), {frame}, store, {3, 2}), std::system_error);
}

}  // namespace
}  // namespace tapline::testing
