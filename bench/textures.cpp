// From a picture in host memory to a file of compressed blocks with all levels. textures.py times whole commands.

#include "bench/bench.hpp"

#include <cmath>
#include <filesystem>

namespace kiln::bench {
namespace {

struct TextureJob {
  const char *name, *compression;
  Format format;
};

/// Soft blobs with grain. Blocks of pure noise would keep an encoder from ever ending its search early.
Image texture_picture(Bench& bench, const Format& format) {
  const Node noise = Graph{}.source(bench.noise({.width = 4096, .height = 4096}, format));
  const Node blobs = noise.then("gaussian-blur", {{"std-dev", 3}});
  const Node grainy = blobs.then("mix", {{"aux", noise}, {"ratio", 0.05}});
  return Engine{{.device = "cpu"}}.render(grainy, {.format = format});
}

/// Throws unless the middle of the file's first level is near the picture.
void check_texture(const std::string& work, const Image& picture, const std::filesystem::path& file) {
  constexpr double most_mean_error = 0.03;
  const Format& format = picture.info().format;
  const RenderOptions middle{.region = {2000, 2000, 0, 64, 64, 1},
                             .format = format.working(format.light, format.alpha)};
  Engine host{{.device = "cpu"}};
  const Image wanted = host.render(Graph{}.source(picture.pixels()), middle);
  const Image got = host.render(Graph{}.load(file), middle);
  const auto samples = [](const Image& image) { return reinterpret_cast<const float*>(image.pixels().data); };
  const std::int64_t count = wanted.info().bounds.pixels() * format.channels();
  double error = 0;
  for (std::int64_t i = 0; i < count; ++i) error += std::abs(samples(got)[i] - samples(wanted)[i]);
  const double full_scale = format.is_data() ? natural_full_scale(format) : 1;
  if (!(error / static_cast<double>(count) / full_scale <= most_mean_error)) {
    throw Error(work + ": the texture does not hold the picture");
  }
}

void time_textures(Bench& bench) {
  if (!bench.was_asked_for("textures")) return;
  const auto data = [](int channels) {
    return Format{.colours = channels, .light = Light::data, .type = SampleType::u8};
  };
  const std::filesystem::path file = std::filesystem::path{bench.file("folder").value_or(".")} / "memory.dds";
  Engine engine{{.device = bench.device()}};
  for (const TextureJob& job :
       {TextureJob{"BC1", "bc1", Format::rgb8()}, TextureJob{"BC3", "bc3", Format::rgba8()},
        TextureJob{"BC4", "bc4", data(1)}, TextureJob{"BC5", "bc5", data(2)},
        TextureJob{"BC6H", "bc6h", {.type = SampleType::f16}}, TextureJob{"BC7", "bc7", Format::rgb8()}}) {
    const std::string work = std::string{"textures: memory to file, "} + job.name;
    if (!bench.wants(work)) continue;
    const Image picture = texture_picture(bench, job.format);
    bench.time_peer(work, "kiln", [&] {
      engine.save(Graph{}.source(picture.pixels()).then("mipmap"), file, {{"compression", job.compression}});
    });
    check_texture(work, picture, file);
  }
}

const RegisterSuite textures{time_textures};

}  // namespace
}  // namespace kiln::bench
