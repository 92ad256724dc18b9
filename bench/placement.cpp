// Whether `auto` is ever the wrong choice: the same graphs under auto, cpu and opencl. Run it with only=placement.

#include "bench/bench.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <kiln/graph/text.hpp>

#include <random>
#include <sstream>

namespace kiln::bench {
namespace {

struct PlacedWork {
  std::string name;
  Region bounds;
  Format format;
  /// The extension of the files of a command.
  std::string files;
  std::string chain;
};

/// A kernel that is no outer product.
std::string convolution(int x, int y, int z) {
  std::string weights;
  std::minstd_rand random;
  for (int i = 0; i < x * y * z; ++i) weights += fmt::format("{}{}", i == 0 ? "" : ",", 1 + random() % 9);
  return fmt::format("convolve3d normalize=true size={}x{}x{} weights={}", x, y, z, weights);
}

std::vector<PlacedWork> placed_works() {
  const Format photo{.light = Light::encoded, .type = SampleType::u8};
  const Format scan{.colours = 1, .light = Light::data, .type = SampleType::i16};
  const auto picture = [](std::int64_t width, std::int64_t height) { return Region{0, 0, 0, width, height, 1}; };
  const auto cube = [](std::int64_t side) { return Region{0, 0, 0, side, side, side}; };
  const std::string grade =
      "exposure exposure=0.3 levels in-low=0.05 saturation scale=1.2 brightness-contrast contrast=1.1";
  return {
      {"thumbnail, blur", picture(256, 256), photo, "png", "gaussian-blur std-dev=2"},
      {"1080p, grade", picture(1920, 1080), photo, "jpg", grade},
      {"1080p, 31x31 kernel", picture(1920, 1080), photo, "jpg", convolution(31, 31, 1)},
      {"20 MP, blur and noise", picture(5472, 3648), photo, "jpg", "gaussian-blur std-dev=8 noise-hurl pct-random=5"},
      {"20 MP, grade", picture(5472, 3648), photo, "tif", grade},
      {"20 MP, 63x63 kernel", picture(5472, 3648), photo, "tif", convolution(63, 63, 1)},
      {"20 MP, bilateral of radius 16", picture(5472, 3648), photo, "tif", "bilateral-filter blur-radius=16"},
      {"4096^2 float, invert", picture(4096, 4096), straight, "npy", "invert-linear"},
      {"4096^2 float, blur", picture(4096, 4096), straight, "npy", "gaussian-blur std-dev=3"},
      {"8192^2 float, shrink, 63x63 kernel", picture(8192, 8192), straight, "npy",
       "downsample level=3 " + convolution(63, 63, 1)},
      {"64^3, 3^3 kernel", cube(64), scan, "nii", convolution(3, 3, 3)},
      {"256^3, 7^3 kernel", cube(256), scan, "nii", convolution(7, 7, 7)},
      {"512^3, blur", cube(512), scan, "nii", "gaussian-blur std-dev=2 std-dev-z=2"},
      {"512^3, 17^3 kernel", cube(512), scan, "nii", convolution(17, 17, 17)},
      {"512^3, 5^3 median", cube(512), scan, "nii", "median size=5"}};
}

std::vector<std::string> words_in(const std::string& text) {
  std::istringstream stream{text};
  return {std::istream_iterator<std::string>{stream}, {}};
}

/// The program is looked for on the PATH unless it has a folder.
void run_command(std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  pid_t process = 0;
  int status = 0;
  if (posix_spawnp(&process, pointers[0], nullptr, nullptr, pointers.data(), environ) != 0 ||
      waitpid(process, &status, 0) != process || status != 0) {
    throw Error(words[0] + " failed");
  }
}

void time_in_warm_engines(Bench& bench, const PlacedWork& work) {
  const Graph graph;
  const Node node = read_chain(graph, words_in(work.chain), {graph.source(bench.noise(work.bounds, work.format))});
  Engine cpu{{.device = "cpu"}}, opencl{{.device = "opencl"}}, automatic;
  // A pinned pixel opens the driver, as the earlier work of a long-lived engine would have.
  automatic.render(Graph{}.add("color", {{"device", "opencl"}}), {.region = {.width = 1, .height = 1}});
  const auto in = [&](Engine& engine) { return [&] { engine.render(node, {.format = work.format}); }; };
  const std::map<std::string, std::function<void()>> ways{
      {"cpu", in(cpu)}, {"opencl", in(opencl)}, {"kiln", in(automatic)}};
  bench.time_in_turn("placement, warm: " + work.name, ways);
  // After this many more, the engine has tried the other placements, and goes by its timings instead of predictions.
  constexpr int renders_to_settle = 8;
  for (int i = 0; i < renders_to_settle; ++i) in(automatic)();
  bench.time_in_turn("placement, warm: " + work.name + ", settled", ways);
}

void time_as_commands(Bench& bench, const PlacedWork& work, const std::filesystem::path& folder) {
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "kiln";
  const std::filesystem::path input = folder / ("in." + work.files), output = folder / ("out." + work.files);
  // Blurred, since a codec is far slower on noise than on a photo.
  Engine{{.device = "cpu"}}.save(Graph{}.source(bench.noise(work.bounds, work.format)).then("gaussian-blur"), input);
  const std::filesystem::path cache = folder / "cache";
  const auto on = [&](const char* device, bool first_use) {
    return [&, device, first_use] {
      std::vector<std::string> words{program, input, "-o", output, "--device", device, "--"};
      // Neither kiln nor NVIDIA's driver then has a kernel or a calibration from before.
      if (first_use) words.insert(words.begin(), {"env", "KILN_CACHE_DIR=" + cache.string(), "CUDA_CACHE_DISABLE=1"});
      for (const std::string& word : words_in(work.chain)) words.push_back(word);
      run_command(words);
      remove(output);
      remove_all(cache);
    };
  };
  bench.time_in_turn("placement, command: " + work.name,
                     {{"cpu", on("cpu", false)}, {"opencl", on("opencl", false)}, {"kiln", on("auto", false)}});
  bench.time_in_turn("placement, first use: " + work.name, {{"cpu", on("cpu", true)}, {"kiln", on("auto", true)}});
}

void time_placement(Bench& bench) {
  if (bench.on_cpu() || !bench.was_asked_for("placement")) return;
  const std::filesystem::path folder = std::filesystem::temp_directory_path() / fmt::format("kiln-bench-{}", getpid());
  create_directory(folder);
  for (const PlacedWork& work : placed_works()) {
    if (bench.wants("placement, warm: " + work.name)) time_in_warm_engines(bench, work);
    if (bench.wants("placement, command: " + work.name) || bench.wants("placement, first use: " + work.name)) {
      time_as_commands(bench, work, folder);
    }
  }
  remove_all(folder);
}

const RegisterSuite placement{time_placement};

}  // namespace
}  // namespace kiln::bench
