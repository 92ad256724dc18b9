#include "tests/ops/io/picture_files.hpp"
#include "tests/support/tools.hpp"

#include <kiln/formats/bytes.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/primaries.hpp>

namespace kiln::test {
namespace {

/// Has gifbuild make a file of 3x2 pixels whose colours are r, g, b and w. `blocks` follow the screen's description.
std::filesystem::path built_gif(const TemporaryFolder& folder, const std::string& blocks) {
  folder.write("spec",
               "screen width 3\nscreen height 2\nscreen colors 4\nscreen map\n"
               "rgb 255 0 0 is r\nrgb 0 255 0 is g\nrgb 0 0 255 is b\nrgb 255 255 255 is w\nend\n" +
                   blocks);
  run_tool(folder, "gifbuild spec > built.gif");
  return folder / "built.gif";
}

std::string gif_control(int disposal, int transparent_index = -1) {
  return "graphics control\ndisposal mode " + std::to_string(disposal) + "\ntransparent index " +
         std::to_string(transparent_index) + "\nend\n";
}

/// `rows` are lines of colours' letters, and `more` is what else gifbuild is to know of the frame.
std::string gif_frame(int left, int top, const std::string& rows, const std::string& more = "") {
  return "image\nimage left " + std::to_string(left) + "\nimage top " + std::to_string(top) + "\n" + more +
         "image bits " + std::to_string(rows.find('\n')) + " by " + std::to_string(std::ranges::count(rows, '\n')) +
         "\n" + rows + "\n";
}

/// A letter for each pixel: r, g, b, w, k for black, or a dot if it is transparent.
std::string gif_letters(const std::filesystem::path& file, int page = 0) {
  const Bytes all = samples<std::uint8_t>(cpu().render(load_node(file, {{"page", page}}), {.format = Format::rgba8()}));
  std::string letters;
  for (std::size_t i = 0; i < all.size(); i += 4)
    letters += all[i + 3] == 0 ? '.' : "krg?b??w"[all[i] / 255 + all[i + 1] / 255 * 2 + all[i + 2] / 255 * 4];
  return letters;
}

std::string text_of_samples(const Image& image) {
  const Bytes bytes = samples<std::uint8_t>(image);
  return {bytes.begin(), bytes.end()};
}

TEST_CASE("GIF agrees with gif2rgb both ways, interlaced or not", "[io][gif]") {
  const TemporaryFolder folder;
  const Image noise = noise_image({.width = 131, .height = 67}, encoded(3));
  folder.write("noise.rgb", text_of_samples(noise));
  run_tool(folder, "gif2rgb -1 -s 131 67 < noise.rgb > theirs.gif && giftool -i 1 < theirs.gif > interlaced.gif");
  save_image(noise, folder / "ours.gif");
  save_node(load_node(folder / "theirs.gif"), folder / "copy.gif", {{"lossless", true}});
  for (const std::string name : {"theirs.gif", "interlaced.gif", "ours.gif", "copy.gif"}) {
    CAPTURE(name);
    run_tool(folder, "gif2rgb -1 -o decoded.rgb " + name);
    CHECK((text_of_samples(load_image(folder / name)) == read_file(folder / "decoded.rgb")));
  }
  CHECK(same_samples(load_image(folder / "copy.gif"), load_image(folder / "theirs.gif")));
}

TEST_CASE("a frame of a GIF is what a browser shows", "[io][gif]") {
  const TemporaryFolder folder;
  const std::string own_table = "image map\nrgb 0 0 0 is k\nrgb 255 255 255 is w\nend\n";
  const auto file = built_gif(folder, gif_control(1) + gif_frame(0, 0, "rrr\nrrr\n") +   // kept
                                          gif_control(3) + gif_frame(0, 0, "gg\n") +     // restored
                                          gif_control(2, 3) + gif_frame(1, 1, "bw\n") +  // cleared, with a hole
                                          gif_frame(2, 0, "kw\nkw\nww\n", own_table) +   // over the edge
                                          gif_frame(0, 1, "w\n"));
  CHECK(gif_letters(file, 0) == "rrrrrr");
  CHECK(gif_letters(file, 1) == "ggrrrr");
  CHECK(gif_letters(file, 2) == "rrrrbr");
  CHECK(gif_letters(file, 3) == "rrkr.k");
  CHECK(gif_letters(file, 4) == "rrkw.k");
  CHECK(load_image(file, {{"page", 2}}).info().format == encoded(3));

  CHECK_THAT(load_warnings(file), Mentions("first of its 5 frames"));
  CHECK_THROWS_WITH(gif_letters(file, 5), Mentions("5 pages"));
  CHECK_THROWS_WITH(save_node(load_node(file), file), Mentions("its other 4 frames"));
  const Node by_gegl = Graph{}.add("gif-load", {{"path", file}, {"frame", 1}, {"frames", 5}, {"frame-delay", 40}});
  CHECK(same_samples(cpu().render(by_gegl, {.format = encoded(3)}), load_image(file, {{"page", 1}})));
}

TEST_CASE("the screen of a GIF starts transparent, and grows to hold the first frame", "[io][gif]") {
  const TemporaryFolder folder;
  CHECK(gif_letters(built_gif(folder, gif_frame(1, 1, "g\n"))) == "....g.");
  CHECK(gif_letters(built_gif(folder, gif_frame(2, 0, "gb\n"))) == "..gb....");
}

TEST_CASE("a GIF with flaws that browsers pass over loads, and one that lacks pixels does not", "[io][gif]") {
  const TemporaryFolder folder;
  const std::string whole = read_file(built_gif(folder, gif_frame(0, 0, "rgb\nwgr\n")));
  const auto letters = [&](const std::string& bytes) { return gif_letters(folder.write("a.gif", bytes)); };
  const std::string without_trailer = whole.substr(0, whole.size() - 1);
  CHECK(letters(without_trailer) == "rgbwgr");
  CHECK(letters(whole.substr(0, whole.size() - 2)) == "rgbwgr");
  CHECK(letters(without_trailer + '\0' + "junk") == "rgbwgr");

  constexpr std::size_t screen_flags = 10, table = 13, frame_size = table + 12 + 5;
  std::string two_colours = whole;
  two_colours[screen_flags] = '\x80';
  CHECK(letters(two_colours.erase(table + 6, 6)) == "rgkkgr");

  for (std::size_t size = 1; size < whole.size() - 2; ++size) {
    CAPTURE(size);
    CHECK_THROWS_WITH(letters(whole.substr(0, size)), Mentions("truncated") || Mentions("damaged"));
  }
  CHECK_THROWS_WITH(letters(std::string{whole}.replace(frame_size, 1, "\x09")), Mentions("end early"));
  CHECK_THROWS_WITH(letters(std::string{whole}.replace(frame_size, 4, "\xff\xff\xff\xff")), Mentions("65535x65535"));
}

TEST_CASE("GIF has one transparent colour, or takes a background", "[io][gif]") {
  const TemporaryFolder folder;
  const auto file = folder / "a.gif";
  const Image image = image_of({.width = 4, .height = 1}, encoded(4),
                               Bytes{255, 0, 0, 255, 0, 255, 0, 128, 0, 0, 255, 127, 9, 9, 9, 0});
  CHECK_THAT(save_image(image, file), Mentions("no partial transparency"));
  CHECK(gif_letters(file) == "rg..");
  CHECK_THAT(run_tool(folder, "giftext a.gif"), Mentions("Transparent Index: 0"));
  CHECK_THROWS_WITH(save_image(image, file, {{"lossless", true}}), Mentions("partial transparency"));

  CHECK(save_image(image, file, {{"background", "black"}}).empty());
  CHECK(samples<std::uint8_t>(load_image(file)) == Bytes{255, 0, 0, 0, 128, 0, 0, 0, 127, 0, 0, 0});
  CHECK_THROWS_WITH(save_image(noise_image({.width = 65536, .height = 1}, encoded(1)), file), Mentions("65535"));
}

TEST_CASE("a GIF holds comments, XMP and a pixel's shape, and a profile", "[io][gif]") {
  const TemporaryFolder folder;
  const auto file = folder / "a.gif";
  const Image image = flat_image({.width = 2, .height = 1}, encoded(3), {1, 0, 0});
  const Metadata metadata{.xmp = io::shared_bytes(io::bytes_of("<x:xmpmeta xmlns:x='adobe:ns:meta/'>Dawn</x:xmpmeta>")),
                          .pixel_aspect = 2,
                          .text = {{"Comment", "Zoë's " + std::string(300, 'x')}}};
  save_image(image, file, {}, metadata);
  CHECK_THAT(read_file(file), !Mentions("Dawn") && !Mentions("Zoë"));
  save_image(image, file, {{"keep-metadata", true}}, metadata);
  CHECK_THAT(run_tool(folder, "giftext a.gif"), Mentions("Aspect = 113") && Mentions("comment"));
  CHECK_THAT(read_file(file), Mentions("XMP DataXMP<") && Mentions("\x01\xff\xfe\xfd"));
  const Metadata read = metadata_in(file);
  CHECK(read.text == metadata.text);
  CHECK(read.pixel_aspect == 2);
  REQUIRE(read.xmp != nullptr);
  CHECK_THAT(std::string{io::text_of(*read.xmp)}, Mentions(">Dawn</x:xmpmeta>") && !Mentions("\xfe"));

  Format adobe = encoded(3);
  adobe.space = io::named_space("AdobeRGB");
  const auto profile = io::profile_of(adobe);
  std::string extension = "!\xff\x0bICCRGBG1012";
  for (std::size_t at = 0; at < profile.size(); at += 255) {
    const std::string_view piece = io::text_of(profile).substr(at, 255);
    extension.append(1, static_cast<char>(piece.size())).append(piece);
  }
  std::string bytes = read_file(file);
  folder.write("a.gif", bytes.insert(bytes.size() - 1, extension + '\0'));
  CHECK(load_image(file).info().format.colour_space().icc == profile);
  save_node(load_node(file), folder / "exact.gif", {{"lossless", true}});
  CHECK_THAT(read_file(folder / "exact.gif"), Mentions(extension));
  save_node(load_node(file), folder / "web.gif");
  CHECK(load_image(folder / "web.gif").info().format.space == nullptr);
}

}  // namespace
}  // namespace kiln::test
