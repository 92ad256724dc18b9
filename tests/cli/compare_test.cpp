#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace kiln::test {
namespace {

void write_row(const Program& kiln, const std::string& name, const char* type, const char* four_samples) {
  kiln.folder.write(
      name, fmt::format("NRRD0004\ntype: {}\ndimension: 3\nsizes: 2 1 2\nencoding: text\n\n{}", type, four_samples));
}

void write_image(const Program& kiln, const std::string& name, const Image& image) {
  cpu().engine().save(Graph{}.source(image), kiln.folder / name, {{"type", to_string(image.info().format.type)}});
}

TEST_CASE("compare prints the errors, and tells by its status whether images differ", "[cli][compare]") {
  const Program kiln;
  write_row(kiln, "a.nrrd", "uchar", "10 20 30 40");
  write_row(kiln, "b.nrrd", "ushort", "10 20 27 41");
  const Outcome outcome = kiln("compare a.nrrd b.nrrd");
  CHECK(outcome.status == 1);
  CHECK(outcome.err.empty());
  CHECK(outcome.out ==
        "largest error  3, at 0,0,1 in channel 0\n"
        "mean error     1\n"
        "PSNR           44.1514 dB\n"
        "SSIM           none, without 7x7 finite pixels\n"
        "data range     255\n"
        "differing      2 of 4 samples\n");
  CHECK(kiln("compare a.nrrd a.nrrd").status == 0);
  CHECK(kiln("compare a.nrrd b.nrrd --roi 0,0,0,2,1,1").status == 0);
  CHECK(kiln("compare a.nrrd absent.nrrd").status == 2);
  CHECK(kiln("compare a.nrrd").status == 2);
}

TEST_CASE("compare is exact for labels, and matches NaN only with NaN", "[cli][compare]") {
  const Program kiln;
  write_row(kiln, "a.nrrd", "uint", "0 1 2 4000000000");
  write_row(kiln, "b.nrrd", "uint", "0 1 2 4000000001");
  CHECK_THAT(kiln("compare a.nrrd b.nrrd").out, Mentions("largest error  1,") && Mentions("range     4000000000"));
  write_row(kiln, "c.nrrd", "float", "nan inf 1 2");
  write_row(kiln, "d.nrrd", "float", "nan inf nan 2");
  CHECK(kiln("compare c.nrrd c.nrrd").status == 0);
  const Outcome outcome = kiln("compare c.nrrd d.nrrd --json");
  CHECK(outcome.status == 1);
  CHECK(nlohmann::json::parse(outcome.out)["not_finite"] == 1);
}

TEST_CASE("compare finds a picture the same in other depths and channels", "[cli][compare]") {
  const Program kiln;
  const Region bounds{0, 0, 0, 16, 16, 1};
  const auto shade = [](auto x, auto y) { return static_cast<double>(x + 16 * y) / 255; };
  write_image(kiln, "grey.png",
              make_image(bounds, Format::grey8(), [&](auto x, auto y, auto...) { return shade(x, y); }));
  write_image(kiln, "data.png",
              make_image(bounds, {.colours = 1, .light = Light::data, .type = SampleType::u16},
                         [&](auto x, auto y, auto...) { return shade(x, y) * 65535; }));
  const auto write_rgba = [&](const char* name, double corner_alpha, double corner_shade) {
    const Format words{.alpha = Alpha::straight, .light = Light::encoded, .type = SampleType::u16};
    write_image(kiln, name, make_image(bounds, words, [&](auto x, auto y, auto, int c) {
                  if (x + y == 0) return c == 3 ? corner_alpha : corner_shade;
                  return c == 3 ? 1 : shade(x, y);
                }));
  };
  write_rgba("opaque.png", 1, 0);
  write_rgba("clear.png", 0, 0);
  write_rgba("hidden.png", 0, 1);
  CHECK(kiln("compare grey.png data.png").status == 0);
  CHECK(kiln("compare opaque.png grey.png").status == 0);
  CHECK(kiln("compare clear.png hidden.png").status == 0);
  CHECK_THAT(kiln("compare grey.png clear.png").out, Mentions("255, at 0,0,0 in channel 3"));
}

TEST_CASE("compare gives the SSIM of a volume, and reports another size", "[cli][compare]") {
  const Program kiln;
  write_image(kiln, "a.nrrd", flat_image({0, 0, 0, 8, 9, 10}, scalar_data, {0.5f}));
  write_image(kiln, "b.nrrd", flat_image({0, 0, 0, 8, 9, 10}, scalar_data, {0.25f}));
  write_image(kiln, "c.nrrd", flat_image({0, 0, 0, 8, 9, 3}, scalar_data, {0.5f}));
  // Only the means differ.
  CHECK(nlohmann::json::parse(kiln("compare a.nrrd b.nrrd --json --tile 4").out)["ssim"].get<double>() ==
        Approx((2 * 0.5 * 0.25 + 1e-4) / (0.5 * 0.5 + 0.25 * 0.25 + 1e-4)));
  const Outcome outcome = kiln("compare a.nrrd c.nrrd");
  CHECK(outcome.status == 1);
  CHECK(outcome.out == "the sizes differ: a.nrrd is 8x9x10, and c.nrrd is 8x9x3\n");
  CHECK_THAT(kiln("compare a.nrrd b.nrrd --memory 4K").err, Mentions("--memory 1M"));
}

}  // namespace
}  // namespace kiln::test
