#include "tests/ops/io/files.hpp"

#include <kiln/graph/text.hpp>

namespace kiln::test {
namespace {

Image load_uri(const std::string& uri) {
  const Node node = Graph{}.add("load", {{"uri", uri}});
  return cpu().engine().render(node, {.format = cpu().engine().describe(node).format});
}

/// A grey PNG of two pixels, 10 and 250.
const std::string two_greys =
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAAAAADRSSBWAAAAC0lEQVR4nGPg+gUAAREBBUmL4lsAAAAASUVORK5CYII=";

}  // namespace

TEST_CASE("a data: URI is read however it was wrapped, padded or escaped", "[io][uri]") {
  const std::string unpadded = two_greys.substr(0, two_greys.find('='));
  const std::string uri = GENERATE_COPY("data:image/png;base64," + two_greys, "DATA:;BASE64," + unpadded,
                                        "data:image/jpeg;base64," + unpadded + "%3d%3D",
                                        "data:image/png;base64," + std::string{two_greys}.insert(30, "\r\n  "));
  CHECK(samples<std::uint8_t>(load_uri(uri)) == Bytes{10, 250});
}

TEST_CASE("a data: URI may hold a drawing as plain text", "[io][uri]") {
  const Image image =
      load_uri("data:image/svg+xml,<svg width='3' height='2'><path d='M0 0H3V2H0' fill='%23f00'/></svg>");
  CHECK(image.info().bounds == Region{.width = 3, .height = 2});
  CHECK(sample(image, 2, 1, 0, 0) == 1);
}

TEST_CASE("a URI in a graph file is not relative to its folder", "[io][uri]") {
  const TemporaryFolder folder;
  const std::string uri = "data:image/png;base64," + two_greys;
  const auto text = GENERATE_COPY("png-load uri=" + uri, "<gegl><load path='" + uri + "'/></gegl>");
  const Node node = read_graph_file(Graph{}, folder.write("graph.xml", text));
  CHECK(cpu().engine().describe(node).bounds.width == 2);
}

TEST_CASE("names may have spaces, accents, colons and the wrong extension", "[io][uri]") {
  const TemporaryFolder folder;
  save_image(load_uri("data:;base64," + two_greys), folder / "café [1] 10:30.JPG", {{"format", "PNG"}});
  CHECK(samples<std::uint8_t>(load_image(folder / "café [1] 10:30.JPG")) == Bytes{10, 250});
  const std::string start = GENERATE("file:", "file://", "FILE://localhost");
  CHECK(samples<std::uint8_t>(load_uri(start + folder.path().string() + "/caf%C3%A9%20[1] 10:30.JPG")) ==
        Bytes{10, 250});
}

TEST_CASE("a URI that cannot be read says why", "[io][uri]") {
  CHECK_THROWS_WITH(load_uri("https://example.invalid/a.png"), Mentions("fetches nothing"));
  CHECK_THROWS_WITH(load_uri("file://example.invalid/a.png"), Mentions("fetches nothing"));
  CHECK_THROWS_WITH(load_uri("data:;base64,iVBO!!"), Mentions("not base64"));
  CHECK_THROWS_WITH(load_uri("data:;base64," + two_greys.substr(0, 60)),
                    Mentions("data: URI") && Mentions("truncated"));
  CHECK_THROWS_WITH(load_uri("data:,"), Mentions("empty"));
  CHECK_THROWS_WITH(load_uri(""), Mentions("'path' must be set"));
}

}  // namespace kiln::test
