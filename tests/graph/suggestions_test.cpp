// What users are told when they use the words of ImageMagick, libvips, Pillow or sharp.

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/equivalents.hpp>
#include <kiln/graph/text.hpp>
#include <kiln/support/words.hpp>

namespace kiln::test {

TEST_CASE("every suggested chain can be read, and no rule hides behind an earlier one", "[text]") {
  for (const Equivalent& equivalent : all_equivalents()) {
    CAPTURE(equivalent.words, equivalent.chain);
    CHECK_FALSE((equivalent.chain.empty() && equivalent.note.empty()));
    CHECK_NOTHROW(read_graph(Graph{}, "color " + equivalent.chain));
    for (const std::string_view word : words_of(equivalent.words)) {
      CHECK(find_equivalent(word, equivalent.value).value().chain == equivalent.chain);
    }
  }
}

TEST_CASE("another tool's word for an op is answered with kiln's", "[text]") {
  const auto [word, advice] = GENERATE(table<std::string, std::string>({
      {"blur", "did you mean 'gaussian-blur std-dev="},
      {"sharpen", "did you mean 'unsharp-mask "},
      {"thumbnail", "did you mean 'resize width=256 height=256 fit=inside'?"},
      {"thumbnial", "did you mean 'resize width=256 height=256 fit=inside'?"},
      {"brightness", "did you mean 'exposure "},
      {"greyscale", "did you mean 'gray'?"},
      {"Grayscale", "did you mean 'gray'?"},
      {"mirror", "did you mean 'flop'?"},
      {"extractChannel", "did you mean 'component-extract "},
      {"exif_transpose", "leave it out"},
  }));
  CHECK_THROWS_WITH(Graph{}.add(word), Mentions(advice));
  CHECK_THROWS_WITH(read_graph(Graph{}, "color " + word), Mentions(advice));
  CHECK_THROWS_WITH(read_graph(Graph{}, "load path=a.png " + word), Mentions(advice));
  CHECK_THROWS_WITH(read_graph(Graph{}, "<gegl><" + word + "/><color/></gegl>"), Mentions(advice));
}

TEST_CASE("another tool's parameters and values are answered with kiln's", "[text]") {
  const auto [chain, meant] = GENERATE(table<std::string, std::string>({
      {"gaussian-blur sigma=3", "std-dev"},
      {"rotate angle=3", "degrees"},
      {"resize fit=contain", "inside"},
      {"place anchor=SouthEast", "bottom-right"},
      {"resize 640x480", "resize width=640 height=480 fit=inside"},
      {"resize x480", "resize height=480"},
      {"resize 640", "resize width=640"},
      {"resize 2", "resize scale=2"},
      {"scale 200", "resize width=200"},
      {"thumbnail 200", "resize width=200 height=200 fit=inside"},
      {"blur 3", "gaussian-blur std-dev=3"},
      {"flip direction=horizontal", "flop"},
      {"pad 8", "pad all=8"},
      {"trim tolerance=5%", "trim tolerance=0.05"},
      {"resize 0.25", "resize scale=0.25"},
      {"resize width=12.5%", "resize scale=0.125"},
      {"crop 30x20+1+2", "crop x=1 y=2 width=30 height=20"},
      {"gaussian-blur 0x4", "gaussian-blur std-dev=4"},
  }));
  CHECK_THROWS_WITH(read_graph(Graph{}, "color " + chain), Mentions("did you mean '" + meant + "'?"));
}

}  // namespace kiln::test
