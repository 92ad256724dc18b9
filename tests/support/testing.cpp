#include "tests/support/testing.hpp"

#include "cli/law/law.hpp"
#include "tests/support/catch.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>
#include <sstream>

namespace kiln::test {
namespace {

// Before the library first asks, so that a pixel that is never written shows in every test. Oclgrind sees more by
// itself, and would take the poison for a value.
const int poisoned = std::getenv("OCLGRIND_UNINITIALIZED") != nullptr ? 0 : setenv("KILN_POISON", "1", 0);
// PoCL would compile each kernel a second time for its work-group size, which costs far more than it saves here.
const int unspecialised = setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);

Format as_floats(const Format& format) { return format.working(format.light, format.alpha); }

Image converted(const Image& image, const Format& format) {
  Image copy{{image.info().bounds, format, image.info().metadata}};
  convert(image.pixels(), copy.pixels());
  return copy;
}

template <class Visit>
void for_each_sample(const Region& region, int channels, const Visit& visit) {
  for (std::int64_t z = region.z; z < region.back(); ++z) {
    for (std::int64_t y = region.y; y < region.bottom(); ++y) {
      for (std::int64_t x = region.x; x < region.right(); ++x) {
        for (int channel = 0; channel < channels; ++channel) visit(x, y, z, channel);
      }
    }
  }
}

}  // namespace

Engine& Backend::engine(std::int64_t tile) const {
  // Never destroyed: an OpenCL driver may be gone before static destructors run.
  static auto* const engines = new std::map<std::pair<std::string, std::int64_t>, Engine>;
  EngineOptions tiled = options;
  tiled.tile = tile;
  return engines->try_emplace({name, tile}, tiled).first->second;
}

Image Backend::render(const Node& node, RenderOptions render_options, std::int64_t tile) const {
  Report report;
  if (render_options.report == nullptr) render_options.report = &report;
  Image image = engine(tile).render(node, render_options);
  if (is_opencl()) REQUIRE(render_options.report->kernel_launches > 0);
  return image;
}

std::ostream& operator<<(std::ostream& out, const Backend& backend) { return out << backend.name; }

const std::vector<Backend>& backends() {
  static const auto all = [] {
    std::vector<Backend> found;
    for (const auto& [name, options] : law::backends({"opencl"})) found.push_back({name, options});
    return found;
  }();
  return all;
}

const Backend& cpu() { return backends().at(static_cast<std::size_t>(best_simd())); }

Image make_image(const Region& bounds, const Format& format, const Pattern& pattern) {
  Image image{{bounds, as_floats(format)}};
  auto* next = reinterpret_cast<float*>(image.pixels().data);
  for_each_sample(bounds, format.channels(), [&](auto... at) { *next++ = static_cast<float>(pattern(at...)); });
  return format == image.info().format ? image : converted(image, format);
}

Image flat_image(const Region& bounds, const Format& format, const std::vector<float>& pixel) {
  return make_image(bounds, format, [&](auto, auto, auto, int channel) { return pixel.at(channel); });
}

Image random_image(const Region& bounds, const Format& format, unsigned seed) {
  std::mt19937 random{seed};
  return make_image(bounds, format, [&](auto...) { return static_cast<double>(random()) / std::mt19937::max(); });
}

std::vector<float> values(const Image& image) {
  const Image floats = converted(image, as_floats(image.info().format));
  const auto* first = reinterpret_cast<const float*>(floats.pixels().data);
  return {first, first + image.info().bounds.pixels() * image.info().format.channels()};
}

float sample(const Image& image, std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
  if (image.info().format.type != SampleType::f32 || !image.info().bounds.contains({x, y, z, 1, 1, 1})) {
    throw std::out_of_range("the image has no such float");
  }
  return reinterpret_cast<const float*>(image.pixels().at(x, y, z))[channel];
}

double difference(const Image& part, const Image& whole) {
  REQUIRE(whole.info().bounds.contains(part.info().bounds));
  REQUIRE(whole.info().format.channels() == part.info().format.channels());
  const Image floats = converted(whole, as_floats(whole.info().format));
  const ConstPixels pixels = floats.pixels();
  return difference(
      part, [&](auto x, auto y, auto z, int c) { return reinterpret_cast<const float*>(pixels.at(x, y, z))[c]; });
}

double difference(const Image& image, const Pattern& expected) {
  const std::vector<float> found = values(image);
  const float* next = found.data();
  double worst = 0;
  for_each_sample(image.info().bounds, image.info().format.channels(), [&](auto... at) {
    const double a = *next++, b = expected(at...);
    if (a == b || (std::isnan(a) && std::isnan(b))) return;
    const double gap = std::abs(a - b) / std::max(1.0, std::abs(b));
    worst = std::isnan(gap) ? std::numeric_limits<double>::infinity() : std::max(worst, gap);
  });
  return worst;
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "kiln-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TemporaryFolder::write(const std::string& name, const std::string& bytes) const {
  std::ofstream{path_ / name, std::ios::binary} << bytes;
  return path_ / name;
}

std::string read_file(const std::filesystem::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream{file, std::ios::binary}.rdbuf();
  return bytes.str();
}

}  // namespace kiln::test
