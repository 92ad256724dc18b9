#pragma once

#include <kiln/graph/engine.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace kiln::test {

/// One way to run an op: a SIMD level, or OpenCL with its plain or its tuned kernels.
struct Backend {
  std::string name;
  EngineOptions options;

  bool is_opencl() const { return options.device != "cpu"; }
  /// An engine that all tests share, so that each kernel is built once.
  Engine& engine(std::int64_t tile = 0) const;
  /// Renders, and on OpenCL requires that a kernel ran.
  Image render(const Node& node, RenderOptions render_options = {}, std::int64_t tile = 0) const;
};
std::ostream& operator<<(std::ostream& out, const Backend& backend);

/// Every SIMD level of this machine, then OpenCL twice. Use as `GENERATE(from_range(backends()))`.
const std::vector<Backend>& backends();
/// The best SIMD level.
const Backend& cpu();

inline const Format grey{.colours = 1};
inline const Format grey_alpha{.colours = 1, .alpha = Alpha::straight};
inline const Format rgb{.colours = 3};
inline const Format rgba{.colours = 3, .alpha = Alpha::straight};
inline const Format premultiplied_rgba{.alpha = Alpha::premultiplied};
inline const Format encoded_rgba{.alpha = Alpha::straight, .light = Light::encoded};
inline const Format scalar_data{.colours = 1, .light = Light::data};

/// An image whose values, as floats with the format's channels, light and alpha, come from a function.
using Pattern = std::function<double(std::int64_t x, std::int64_t y, std::int64_t z, int channel)>;
Image make_image(const Region& bounds, const Format& format, const Pattern& pattern);
/// Every pixel has these channels.
Image flat_image(const Region& bounds, const Format& format, const std::vector<float>& pixel);
/// Seeded noise in 0..1.
Image random_image(const Region& bounds, const Format& format, unsigned seed = 1);

/// The values of an image of any sample type, x fastest; nothing else is converted.
std::vector<float> values(const Image& image);
/// One channel of one pixel of a float image.
float sample(const Image& image, std::int64_t x, std::int64_t y, std::int64_t z, int channel);

/// The largest difference over the region of `part`, relative where a value is above 1. Two NaNs are equal.
double difference(const Image& part, const Image& whole);
double difference(const Image& image, const Pattern& expected);

/// A folder that is removed with all that it holds.
class TemporaryFolder {
public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  /// Makes a file with these bytes.
  std::filesystem::path write(const std::string& name, const std::string& bytes) const;

private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& file);

}  // namespace kiln::test
