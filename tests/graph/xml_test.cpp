#include "tests/graph/graph_shape.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {
namespace {

/// Latin-1 text as UTF-16 with a byte order mark.
std::string as_utf16(const std::string& text, bool big_endian) {
  std::string bytes = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : text) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

}  // namespace

TEST_CASE("XML siblings run from output to source, and children feed aux", "[text]") {
  CHECK(shape_of_text(R"(<?xml version='1.0'?>
    <gegl>
      <node operation='gegl:over'>
        <gegl:opacity value='0.5' device='cpu'/>  <!-- a comment -->
        <clone ref='board'/>
      </node>
      <filter type='gaussian_blur' std-dev-x='9' name='soft'>
        <params><param name='std_dev_x'> 4 </param></params>
      </filter>
      <checkerboard id='board'/>
    </gegl>)") == "over(gaussian-blur[std-dev-x=4](checkerboard), aux opacity[value=0.5]@cpu(checkerboard))");
}

TEST_CASE("a clone may follow its node, and the last of two ids wins", "[text]") {
  CHECK(shape_of_text("<kiln><over><color id='a'/></over><clone ref='a'/></kiln>") == "over(color, aux color)");
  CHECK(shape_of_text("<kiln><clone ref='a'/><color id='a'/><checkerboard id='a'/></kiln>") == "checkerboard");
}

TEST_CASE("the children of a stack stand in its place", "[text]") {
  CHECK(shape_of_text("<image><over><stack><color/></stack></over><stack><nop/></stack><checkerboard/></image>") ==
        "over(nop(checkerboard), aux color)");
}

TEST_CASE("a parameter after a child still belongs to its own element", "[text]") {
  CHECK(shape_of_text("<kiln><opacity><color/><param name='value'>0.5</param></opacity><checkerboard/></kiln>") ==
        "opacity[value=0.5](checkerboard, aux color)");
}

TEST_CASE("paths start from the graph's folder", "[text]") {
  CHECK(shape_of_text("<kiln><load path=' in/a&amp;b.png '/></kiln>", "art/g.xml") == "load[path=art/in/a&b.png]");
  CHECK(shape_of_text("<kiln><load path='/a.png'/></kiln>", "art/g.xml") == "load[path=/a.png]");
}

TEST_CASE("what a source hides gets a warning", "[text]") {
  const Node result = read_graph(Graph{}, "<kiln><color/>\n<nop/>\n<checkerboard/></kiln>", "g.xml");
  CHECK(shape_of(result) == "color");
  REQUIRE(NodeAccess::data(result).unread.size() == 1);
  CHECK(NodeAccess::dag(result).nodes[NodeAccess::data(result).unread.front()].label() == "g.xml:2: nop");
}

TEST_CASE("a mistake in XML is refused with its line", "[text]") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"<gegl:gausian-blur/>", "g.xml:2: unknown op 'gegl:gausian-blur'; did you mean 'gaussian-blur'?"},
      {"<opacity\n valeu='1'/>", "g.xml:3: opacity: unknown parameter 'valeu'; did you mean 'value'?"},
      {"<opacity>\n\n<param name='value'>0,5</param></opacity>", "g.xml:4: opacity: value: '0,5' is not a number"},
      {"<opacity value='3rel'/>", "g.xml:2: opacity: value: '3rel' is not a number"},
      {"<levels in-low='0'\n in_low='1'/>", "g.xml:3: 'in_low' is given twice"},
      {"<clone ref='phto'/><color id='photo'/>", "g.xml:2: no node has the id 'phto'; did you mean 'photo'?"},
      {"<clone/>", "g.xml:2: <clone> needs the attribute 'ref'"},
      {"<node/>", "g.xml:2: <node> needs the attribute 'operation'"},
      {"<nop>\n<color/></nop>", "g.xml:3: nop: it takes no second input"},
      {"<opacity>\n 0.5</opacity>", "g.xml:3: stray text '0.5'"},
      {"<opacity><param name='value' value='1'/></opacity>", "g.xml:2: <param> has no attribute 'value'"},
      {"<stack opacity='0.5'/>", "g.xml:2: <stack> has no attribute 'opacity'"},
      {"<param name='x'>1</param>", "g.xml:2: <param> belongs inside a node"},
      {"<nop>\n</crop>", "g.xml:3: malformed XML"},
      {"<color/></kiln>\n<kiln>", "g.xml:3: there is more after </kiln>"},
      {"", "g.xml:1: the graph has no nodes"},
  }));
  CHECK_THROWS_WITH(shape_of_text("<kiln>\n" + body + "</kiln>", "g.xml"), Mentions(message));
}

TEST_CASE("a file that is no graph is refused", "[text]") {
  const TemporaryFolder folder;
  const auto read = [&](const std::string& bytes) { read_graph_file(Graph{}, folder.write("g.xml", bytes)); };
  CHECK_THROWS_WITH(read("<svg/>"), Mentions("the root is 'svg'"));
  CHECK_THROWS_WITH(read(""), Mentions("g.xml: the graph has no nodes"));
  CHECK_THROWS_WITH(read(std::string{"\x89PNG\0\0", 6}), Mentions("binary data"));
  CHECK_THROWS_WITH(read(as_utf16("<kiln/>", false) + "x"), Mentions("not valid UTF-16LE"));
  CHECK_THROWS_WITH(read_graph_file(Graph{}, folder / "none.xml"), Mentions("none.xml: No such file"));
  std::filesystem::resize_file(folder / "g.xml", 65 << 20);
  CHECK_THROWS_WITH(read_graph_file(Graph{}, folder / "g.xml"), Mentions("up to 64 MiB"));
}

TEST_CASE("nesting has a limit, and length has none", "[text]") {
  const auto repeated = [](const std::string& text, int count) {
    std::string all;
    for (int i = 0; i < count; ++i) all += text;
    return all;
  };
  const auto nested = [&](int depth) {
    return "<kiln>" + repeated("<over>", depth - 1) + "<color/>" + repeated("</over>", depth - 1) + "</kiln>";
  };
  CHECK_NOTHROW(read_graph(Graph{}, nested(500)));
  CHECK_THROWS_WITH(read_graph(Graph{}, nested(100'000)), Mentions("more than 500 levels"));
  CHECK_THROWS_WITH(read_graph(Graph{}, repeated("over aux=[ ", 100'000)), Mentions("more than 500 levels"));
  CHECK_NOTHROW(to_chain(read_graph(Graph{}, "<kiln>" + repeated("<nop/>", 20'000) + "<color/></kiln>")));
}

TEST_CASE("encodings and line ends change neither values nor line numbers", "[text]") {
  const TemporaryFolder folder;
  const std::string end = GENERATE("\n", "\r\n", "\r");
  const auto check = [&](const std::string& accent, const auto& encode) {
    const auto xml = "<kiln>" + end + "<!-- " + accent + accent + " -->" + end + "<color id='" + accent + "'/></kiln>";
    const auto chain = "# " + accent + end + end + "color id=" + accent + end;
    for (const auto& text : {xml, chain}) {
      const Node node = read_graph_file(Graph{}, folder.write("g", encode(text)));
      CHECK(NodeAccess::data(node).label() == (folder / "g").string() + ":3: color (id '\xc3\xa9')");
    }
  };
  check("\xc3\xa9", [](const std::string& text) { return text; });
  check("\xc3\xa9", [](const std::string& text) { return "\xef\xbb\xbf" + text; });
  check("\xe9", [](const std::string& text) { return as_utf16(text, false); });
  check("\xe9", [](const std::string& text) { return as_utf16(text, true); });
}

}  // namespace kiln::test
