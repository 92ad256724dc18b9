#include "tests/ops/io/format_calls.hpp"

#include <unistd.h>
#include <kiln/formats/byte_stream.hpp>
#include <kiln/formats/bytes.hpp>

#include <set>

namespace kiln::test {
namespace {

std::string contents_of_source(ByteSource& source) {
  std::string text(source.size(), '?');
  source.read(0, std::as_writable_bytes(std::span{text}));
  return text;
}

std::shared_ptr<ByteSource> source_of_text(std::string_view text) {
  const auto bytes = io::bytes_of(text);
  return memory_source({bytes.begin(), bytes.end()});
}

}  // namespace

TEST_CASE("every kind of sink takes bytes in any order, and gives them back", "[io]") {
  const TemporaryFolder folder;
  for (const auto& sink : {memory_sink(), scratch_file(folder / "beside"), file_sink(folder.write("file", ""))}) {
    sink->write(4, io::bytes_of("ef"));
    sink->append(io::bytes_of("g"));
    sink->write(0, io::bytes_of("ab"));
    CHECK(contents_of_source(*sink) == std::string{"ab\0\0efg", 7});
    CHECK(contents_of_source(*part_of(sink, 5, 10)) == "fg");
    std::array<std::byte, 4> bytes{};
    CHECK(sink->read_some(5, bytes) == 2);
    CHECK(sink->read_some(99, bytes) == 0);
    CHECK_THROWS_WITH(sink->read(5, bytes), Mentions("it has 7 bytes and needs at least 9"));
  }
  CHECK(names_in(folder) == std::vector<std::string>{"file"});
}

TEST_CASE("bytes that pass through a pipe can then be read in any order, and by name", "[io]") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  copy_to_pipe(*source_of_text("through a pipe"), ends[1]);
  close(ends[1]);
  const auto source = pipe_source(ends[0]);
  close(ends[0]);
  CHECK(contents_of_source(*part_of(source, 10)) == "pipe");
  CHECK(read_file(source->path()) == "through a pipe");
}

TEST_CASE("a byte stream keeps its place across seeks and reads that are larger than its buffer", "[io]") {
  std::string text;
  for (int number = 0; text.size() < 300'000; ++number) text += std::to_string(number);
  io::ByteStream stream{source_of_text(text)};
  for (const auto& [offset, size] : {std::pair{5, 3}, {2, 200'000}, {70'000, 70'000}, {139'990, 20}, {0, 1}}) {
    std::string piece(size, '?');
    stream.seek(offset);
    stream.read(std::as_writable_bytes(std::span{piece}));
    CHECK(piece == text.substr(offset, size));
    CHECK(stream.get() == static_cast<unsigned char>(text[offset + size]));
  }
}

TEST_CASE("every format writes to memory the bytes of its file, and reads them from memory", "[io]") {
  const TemporaryFolder folder;
  const Format floats{.colours = 3}, numbers = data_of(SampleType::i16, 2);
  const Region picture{.width = 37, .height = 21}, volume{.width = 9, .height = 7, .depth = 3};
  std::set<std::string_view> tried;
  for (const auto& [extension, bounds, format] : std::vector<std::tuple<std::string, Region, Format>>{
           {"png", picture, encoded(3)},  {"jpg", picture, encoded(3)},  {"webp", picture, encoded(3)},
           {"avif", picture, encoded(3)}, {"tif", picture, encoded(4)},  {"tif", volume, numbers},
           {"exr", picture, floats},      {"hdr", picture, floats},      {"pfm", picture, floats},
           {"pbm", picture, encoded(1)},  {"gif", picture, encoded(3)},  {"pgm", picture, encoded(1)},
           {"ppm", picture, encoded(3)},  {"pnm", picture, encoded(3)},  {"pam", picture, encoded(4)},
           {"dds", picture, encoded(4)},  {"ktx2", picture, encoded(4)}, {"npy", picture, floats},
           {"nrrd", volume, numbers},     {"nii", volume, numbers},      {"nii.gz", volume, numbers},
           {"jxl", picture, encoded(3)}}) {
    const std::string name = folder / ("image." + extension);
    CAPTURE(name);
    tried.insert(io::format_for_saving(name).name);
    const double divisor = format.is_data() ? 1 : 64;
    const Image image = make_image(bounds, format, [&](auto x, auto y, auto z, int channel) {
      return static_cast<double>((x * 5 + y * 11 + z * 17 + channel * 23) % 64) / divisor;
    });
    const auto file = file_sink(folder.write("image." + extension, "")), memory = memory_sink();
    for (const auto& sink : {file, memory}) write_to_sink(sink, name, image.info(), image.pixels());
    const std::string bytes = contents_of_source(*memory);
    CHECK(bytes == read_file(name));

    const auto reader = open_reader(source_of_text(bytes));
    Image from_memory{reader->info()};
    reader->read(from_memory.pixels());
    CHECK(same_samples(from_memory, load_image(name)));
    const auto is_lossy = io::format_for_saving(name).is_lossy;
    if (is_lossy == nullptr || !is_lossy(params_of_op("save", {{"quality", 90}})))
      CHECK(same_samples(from_memory, image));
  }
  // Other tests may have loaded the formats of plugins.
  tried.insert({"Dots", "Released"});
  for (const FileFormat& format : all_file_formats()) {
    if (format.create != nullptr) CHECK(tried.contains(format.name));
  }
}

TEST_CASE("a header in memory cannot name a data file", "[io]") {
  const auto header = source_of_text("NRRD0004\ntype: uchar\ndimension: 1\nsizes: 1\nencoding: raw\ndata file: a\n\n");
  CHECK_THROWS_WITH(open_reader(header), Mentions("it has no folder"));
}

TEST_CASE("a part of a source gives no byte from beyond its end", "[io]") {
  const auto part = part_of(source_of_text("abcdefg"), 2, 3);
  std::array<std::byte, 4> bytes{};
  CHECK(contents_of_source(*part) == "cde");
  CHECK(part->read_some(1, bytes) == 2);
  CHECK(part->read_some(3, bytes) == 0);
  CHECK_THROWS_WITH(part->read(0, bytes), Mentions("truncated"));
}

}  // namespace kiln::test
