// A program that embeds kiln may have set a locale in which a half is written 0,5 and a thousand 1.000.

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <fmt/format.h>
#include <kiln/graph/text.hpp>

#include <cstdlib>
#include <locale>

namespace kiln::test {
namespace {

/// Sets such a locale, for C and C++ both, while it lives. Few machines have one installed, so it is compiled here.
class DecimalComma {
public:
  DecimalComma() {
    const auto command = fmt::format("localedef -i de_DE -f ISO-8859-1 '{}'", (folder_ / "comma").string());
    REQUIRE(std::system(command.c_str()) == 0);
    setenv("LOCPATH", folder_.path().c_str(), 1);
    std::locale::global(std::locale{"comma"});
    unsetenv("LOCPATH");
    REQUIRE(std::to_string(0.5) == "0,500000");
  }
  ~DecimalComma() { std::locale::global(std::locale::classic()); }
  DecimalComma(const DecimalComma&) = delete;
  DecimalComma& operator=(const DecimalComma&) = delete;

private:
  TemporaryFolder folder_;
};

}  // namespace

TEST_CASE("a decimal comma in the host's locale changes no graph, kernel or file", "[text]") {
  const TemporaryFolder folder;
  const auto drawing = folder.write("a.svg", R"(<svg xmlns="http://www.w3.org/2000/svg" width="1200.0" height="6">
      <rect x="1.5" width="1100.25" height="4.5" fill="#c84" opacity="0.75"/></svg>)");
  const std::string xml = fmt::format(R"xml(<gegl>
      <gegl:transform transform='matrix(1.25,0,0,0,0.75,0,0.5,1.5,1)'/> <gegl:levels in-high='0.875'/>
      <gegl:fill-path d='M0.5,0.5 L1000.5,2.25 L3.5,5.75' color='rgba(0.25,0.5,0.125,0.5)'/>
      <gegl:load path='{}'/></gegl>)xml",
                                      drawing.string());
  Image volume{{{0, 0, 0, 1200, 2, 2}, scalar_data, {.spacing = {{0.5, 1.25, 1500.5}}, .unit = "mm"}}};
  convert(random_image(volume.info().bounds, scalar_data).pixels(), volume.pixels());

  const auto outcome = [&] {
    const Node result = read_graph(Graph{}, xml);
    std::vector<std::string> texts{to_xml(result), to_chain(result)};
    for (const char* name : {"volume.nrrd", "volume.tif", "volume.npy"}) {
      cpu().engine().save(Graph{}.source(volume), folder / name);
      const Node loaded = Graph{}.add("load", {{"path", folder / name}});
      const ImageInfo info = cpu().engine().describe(loaded);
      texts.push_back(read_file(folder / name));
      texts.push_back(
          fmt::format("{} {}", to_string(info.bounds), info.metadata.spacing.value_or(std::array<double, 3>{})[2]));
    }
    // A new engine writes its kernels anew.
    const Image on_device = Engine{backends().back().options}.render(result, {.format = Format::rgba8()});
    return std::tuple{texts, values(cpu().render(result)), values(on_device)};
  };
  const auto with_comma = [&] {
    const DecimalComma locale;
    return outcome();
  }();
  CHECK((with_comma == outcome()));
}

}  // namespace kiln::test
