#include "engine/cache_folder.hpp"
#include "graph/run/calibration.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <cstdlib>
#include <fstream>

namespace kiln::test {
namespace {

/// Points the cache somewhere else for a while.
class CacheAt {
public:
  explicit CacheAt(const std::filesystem::path& folder) {
    if (const char* old = std::getenv("KILN_CACHE_DIR")) before_ = old;
    setenv("KILN_CACHE_DIR", folder.c_str(), 1);
  }
  ~CacheAt() { setenv("KILN_CACHE_DIR", before_.c_str(), 1); }
  CacheAt(const CacheAt&) = delete;
  CacheAt& operator=(const CacheAt&) = delete;

private:
  std::string before_;
};

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  return {std::filesystem::directory_iterator{folder}, {}};
}

}  // namespace

TEST_CASE("a kernel's binary is kept, used again, and rebuilt when it is damaged", "[cache]") {
  const TemporaryFolder folder;
  const CacheAt cache{folder.path()};
  const Node node = Graph{}.source(flat_image({0, 0, 0, 3, 3, 1}, grey, {0.25f})).then("invert-linear");
  const auto render_anew = [&] { CHECK(values(Engine{{.device = "opencl"}}.render(node)).front() == 0.75f); };

  render_anew();
  REQUIRE(files_in(folder / "kernels").size() == 1);
  const std::filesystem::path entry = files_in(folder / "kernels").front();
  const auto written = last_write_time(entry);
  render_anew();
  CHECK((last_write_time(entry) == written));

  const auto size = file_size(entry);
  resize_file(entry, size - 100);
  render_anew();
  CHECK(file_size(entry) > size - 100);
}

TEST_CASE("a cache that cannot be written is no error", "[cache]") {
  const TemporaryFolder folder;
  const CacheAt cache{folder.write("file", "") / "below-a-file"};
  write_cached("kind", "key", "value");
  CHECK(!read_cached("kind", "key"));
}

TEST_CASE("a calibration is not recalled for more threads than measured it", "[cache]") {
  const TemporaryFolder folder;
  const CacheAt cache{folder.path()};
  Calibration measured = guessed_calibration(Simd::baseline);
  measured.device_name = "measured";
  measured.threads = 2;
  keep_calibration(measured, Simd::baseline);
  CHECK(recall_calibration(Simd::baseline, 1).device_name == "measured");
  CHECK(recall_calibration(Simd::baseline, 2).device_name == "measured");
  CHECK(recall_calibration(Simd::baseline, 3).device_name.empty());
}

}  // namespace kiln::test
