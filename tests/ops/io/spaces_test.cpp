#include "tests/ops/io/files.hpp"

#include <lcms2.h>

namespace kiln::test {
namespace {

/// A profile of lookup tables that no matrix fits: sRGB with a sheared green one way, and sRGB in BGR order the other.
std::string table_profile() {
  auto *srgb = cmsCreate_sRGBProfile(), *lab = cmsCreateLab4Profile(nullptr);
  auto* profile = cmsCreateProfilePlaceholder(nullptr);
  cmsSetProfileVersion(profile, 4.3);
  cmsSetDeviceClass(profile, cmsSigColorSpaceClass);
  cmsSetColorSpace(profile, cmsSigRgbData);
  cmsSetPCS(profile, cmsSigLabData);
  for (const bool forward : {true, false}) {
    auto* transform = forward ? cmsCreateTransform(srgb, TYPE_RGB_16, lab, TYPE_Lab_16, 1, cmsFLAGS_NOOPTIMIZE)
                              : cmsCreateTransform(lab, TYPE_Lab_16, srgb, TYPE_BGR_16, 1, cmsFLAGS_NOOPTIMIZE);
    const auto plain = [](const cmsUInt16Number* in, cmsUInt16Number* out, void* through) {
      cmsDoTransform(through, in, out, 1);
      return 1;
    };
    const auto sheared = [](const cmsUInt16Number* in, cmsUInt16Number* out, void* through) {
      const double g = in[1] / 65535.0, lean = (in[0] - in[2]) / 65535.0;
      const cmsUInt16Number moved[]{in[0], static_cast<cmsUInt16Number>(65535 * (g + g * (1 - g) * lean)), in[2]};
      cmsDoTransform(through, moved, out, 1);
      return 1;
    };
    auto* cube = cmsStageAllocCLut16bit(nullptr, 17, 3, 3, nullptr);
    cmsStageSampleCLut16bit(cube, forward ? +sheared : +plain, transform, 0);
    auto* pipeline = cmsPipelineAlloc(nullptr, 3, 3);
    for (auto* stage :
         {cmsStageAllocToneCurves(nullptr, 3, nullptr), cube, cmsStageAllocToneCurves(nullptr, 3, nullptr)}) {
      cmsPipelineInsertStage(pipeline, cmsAT_END, stage);
    }
    cmsWriteTag(profile, forward ? cmsSigAToB0Tag : cmsSigBToA0Tag, pipeline);
    cmsPipelineFree(pipeline);
    cmsDeleteTransform(transform);
  }
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile, nullptr, &size);
  std::string icc(size, '\0');
  cmsSaveProfileToMem(profile, icc.data(), &size);
  for (auto* each : {srgb, lab, profile}) cmsCloseProfile(each);
  return icc;
}

/// What Little CMS makes of 8-bit RGB, from a profile to sRGB or the other way.
Image through_lcms(const Image& image, const std::string& icc, bool to_srgb) {
  auto *own = cmsOpenProfileFromMem(icc.data(), icc.size()), *srgb = cmsCreate_sRGBProfile();
  auto* transform =
      cmsCreateTransform(to_srgb ? own : srgb, TYPE_RGB_8, to_srgb ? srgb : own, TYPE_RGB_8,
                         INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOOPTIMIZE | cmsFLAGS_BLACKPOINTCOMPENSATION);
  Bytes pixels = samples<std::uint8_t>(image);
  cmsDoTransform(transform, pixels.data(), pixels.data(), pixels.size() / 3);
  cmsDeleteTransform(transform);
  cmsCloseProfile(own);
  cmsCloseProfile(srgb);
  return image_of(image.info().bounds, encoded(3), pixels);
}

Image varied_colours() {
  return make_image({.width = 37, .height = 23}, encoded(3), [](auto x, auto y, auto, int channel) {
    return (40 + (channel == 0 ? 5 * x : (channel == 1 ? 8 * y : x * y % 180))) / 255.0;
  });
}

}  // namespace

TEST_CASE("convert-space keeps the colour and changes the numbers", "[io][spaces]") {
  const auto backend = GENERATE(from_range(backends()));
  // sRGB's red in each space, from the published matrices between them.
  const auto [name, red] = GENERATE(table<std::string, std::vector<float>>({
      {"display-p3", {0.8225f, 0.0332f, 0.0171f, 0.5f}},
      {"AdobeRGB", {0.7151f, 0, 0, 0.5f}},
      {"Rec2020", {0.6274f, 0.0691f, 0.0164f, 0.5f}},
      {"ACEScg", {0.6131f, 0.0702f, 0.0206f, 0.5f}},
  }));
  CAPTURE(backend, name);
  const Region bounds{.width = 19, .height = 2};
  const Node node =
      Graph{}.source(flat_image(bounds, rgba, {1, 0, 0, 0.5f})).then("convert-space", {{"space-name", name}});
  CHECK(difference(backend.render(node), flat_image(bounds, rgba, red)) < 3e-4);
}

TEST_CASE("a converted image is saved with its new profile, which aux can lend", "[io][spaces]") {
  const TemporaryFolder folder;
  const Graph graph;
  const Node red = graph.source(image_of({.width = 1, .height = 1}, encoded(3), Bytes{255, 0, 0}));
  save_node(red.then("convert-space", {{"space-name", "Display-P3"}}), folder / "a.png");
  save_node(red.then("convert-space", {{"aux", graph.load(folder / "a.png")}}), folder / "b.png");
  CHECK(samples<std::uint8_t>(load_image(folder / "b.png")) == Bytes{234, 51, 35});
  CHECK(load_image(folder / "b.png").info().format.colour_space().name == "Display-P3");
}

TEST_CASE("a profile of lookup tables converts as Little CMS does, both ways", "[io][spaces]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const TemporaryFolder folder;
  const auto icc = table_profile();
  const Image image = varied_colours();
  const Node source = Graph{}.source(image);

  const Node tagged = source.then("cast-space", {{"path", folder.write("table.icc", icc)}});
  const Image expected = through_lcms(image, icc, true);
  CHECK(difference(expected, image) > 0.1);
  CHECK(difference(backend.render(tagged, {.format = encoded(3)}), expected) < 1.5 / 255);

  const Node converted = source.then("convert-space", {{"path", folder / "table.icc"}});
  Format own = encoded(3);
  own.space = cpu().engine().describe(converted).format.space;
  CHECK(difference(backend.render(converted, {.format = own}), through_lcms(image, icc, false)) < 1.5 / 255);
}

TEST_CASE("a profile of lookup tables is kept, or applied wherever it cannot be", "[io][spaces]") {
  const TemporaryFolder folder;
  const auto icc = table_profile();
  const Image image = varied_colours(), expected = through_lcms(image, icc, true);
  const Graph graph;
  save_node(graph.source(image).then("cast-space", {{"path", folder.write("table.icc", icc)}}), folder / "a.png");
  const Node tagged = graph.load(folder / "a.png");

  CHECK(save_node(tagged, folder / "b.tif").empty());
  CHECK(same_samples(load_image(folder / "b.tif"), image));
  CHECK(load_image(folder / "b.tif").info().format.colour_space().icc.size() == icc.size());

  const auto in_srgb = [](const Node& node) { return cpu().render(node, {.format = encoded(3)}); };
  for (const auto* name : {"c.ppm", "c.exr"}) {
    save_node(tagged, folder / name);
    CHECK(difference(in_srgb(load_node(folder / name)), expected) < 1.5 / 255);
  }
  CHECK(difference(in_srgb(graph.source(image).then("over", {{"aux", tagged}})), expected) < 1.5 / 255);
}

TEST_CASE("convert-space refuses what it cannot convert", "[io][spaces]") {
  const TemporaryFolder folder;
  const Graph graph;
  const Node text = graph.source(varied_colours()).then("convert-space", {{"path", folder.write("a.icc", "text")}});
  CHECK_THROWS_WITH(cpu().render(text), Mentions("a.icc") && Mentions("not an ICC profile"));
  const Node data =
      graph.source(random_image({.width = 1, .height = 1}, data_of(SampleType::f32, 3))).then("convert-space");
  CHECK_THROWS_WITH(cpu().render(data), Mentions("data"));
}

}  // namespace kiln::test
