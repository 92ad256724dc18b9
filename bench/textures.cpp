// From a picture in host memory to a file of compressed blocks with all levels. textures.py times whole commands.

#include "bench/bench.hpp"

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
  }
}

const RegisterSuite textures{time_textures};

}  // namespace
}  // namespace kiln::bench
