#include "engine/cache_folder.hpp"
#include "graph/run/calibration.hpp"
#include "graph/run/measure_rates.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <thread>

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

constexpr TimePoint noon{std::chrono::hours{500'004}};

Calibration device_of_speed(double operations) {
  Calibration calibration = guessed_calibration(Simd::baseline, 1);
  calibration.device.rates.operations = operations;
  calibration.device_name = "measured";
  return calibration;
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

  // The entry is whole, but the driver no longer takes it.
  const std::string stored = read_file(entry), key = stored.substr(0, stored.find('\0')), stale(1000, 's');
  write_cached("kernels", key, stale);
  REQUIRE(read_cached("kernels", key).value_or("") == stale);
  render_anew();
  CHECK(read_cached("kernels", key).value_or(stale) != stale);
}

TEST_CASE("an entry that two writers keep replacing is always whole", "[cache]") {
  const TemporaryFolder folder;
  const CacheAt cache{folder.path()};
  const std::string first(100'000, 'a'), second(70'000, 'b');
  const auto count_torn = [&](const std::string& value, int& torn) {
    for (int round = 0; round < 30; ++round) {
      write_cached("kind", "key", value);
      const auto found = read_cached("kind", "key");
      if (found != first && found != second) ++torn;
    }
  };
  int torn_here = 0, torn_there = 0;
  std::thread other{[&] { count_torn(second, torn_there); }};
  count_torn(first, torn_here);
  other.join();
  CHECK(torn_here + torn_there == 0);
  CHECK(files_in(folder / "kind").size() == 1);
}

TEST_CASE("a cache that cannot be written is no error", "[cache]") {
  const TemporaryFolder folder;
  const CacheAt cache{folder.write("file", "") / "below-a-file"};
  write_cached("kind", "key", "value");
  CHECK(!read_cached("kind", "key"));
}

TEST_CASE("a CPU's calibration is recalled only for as many threads as measured it", "[cache]") {
  const TemporaryFolder folder;
  const CacheAt cache{folder.path()};
  Calibration measured{.cpu = {123, 456}};
  keep_cpu_calibration(measured, Simd::baseline, 2, noon);
  CHECK(recall_calibration(Simd::baseline, 2, noon).cpu.operations == 456);
  CHECK(recall_calibration(Simd::baseline, 3, noon).cpu.operations ==
        guessed_calibration(Simd::baseline, 3).cpu.operations);
}

TEST_CASE("a calibration that is damaged, or laid out otherwise, gives way to the guess", "[cache]") {
  const TemporaryFolder folder;
  const CacheAt cache{folder.path()};
  Calibration measured = device_of_speed(1e13);
  keep_device_calibration(measured, noon);
  REQUIRE(recall_calibration(Simd::baseline, 1, noon).device_name == "measured");
  const std::filesystem::path entry = files_in(folder / "calibration").at(0);
  std::string stored = read_file(entry);
  const std::string key = stored.substr(0, stored.find('\0'));

  SECTION("one digit differs") {
    stored.at(key.size() + 1) ^= 1;
    std::ofstream{entry, std::ios::binary} << stored;
  }
  SECTION("it has fewer figures") { write_cached("calibration", key, "1 2 3 \"measured\""); }
  CHECK(recall_calibration(Simd::baseline, 1, noon).device_name.empty());
}

TEST_CASE("a calibration is trusted for longer each time that the next one agrees", "[cache]") {
  using std::chrono::minutes;
  const TemporaryFolder folder;
  const CacheAt cache{folder.path()};
  TimePoint now = noon;
  const auto lifetime_after = [&](minutes wait, double speed) {
    now += wait;
    Calibration measured = device_of_speed(speed);
    keep_device_calibration(measured, now);
    CHECK(recall_calibration(Simd::baseline, 1, now).device_expiry == measured.device_expiry);
    return std::chrono::duration_cast<minutes>(measured.device_expiry - now).count();
  };
  CHECK(lifetime_after(minutes{0}, 1e13) == 1);
  CHECK(lifetime_after(minutes{0}, 1e13) == 1);
  CHECK(lifetime_after(minutes{2}, 1.1e13) == 8);
  CHECK(lifetime_after(minutes{9}, 1e13) == 64);
  CHECK(lifetime_after(minutes{70}, 2e12) == 1);
  for (int i = 0; i < 6; ++i) lifetime_after(minutes{100'000}, 1e13);
  CHECK(lifetime_after(minutes{100'000}, 1e13) == 7 * 24 * 60);
}

TEST_CASE("a device that was measured as slow gets another chance", "[cache]") {
  const TemporaryFolder folder;
  const CacheAt cache{folder.path()};
  Calibration measured = device_of_speed(1e9);
  keep_device_calibration(measured, noon);
  const auto speed_at = [](TimePoint time) {
    return recall_calibration(Simd::baseline, 1, time).device.rates.operations;
  };
  const double guess = guessed_calibration(Simd::baseline, 1).device.rates.operations;
  CHECK(speed_at(noon + std::chrono::seconds{30}) == 1e9);
  CHECK(speed_at(noon + std::chrono::seconds{90}) == guess);
  CHECK(speed_at(noon - std::chrono::hours{1}) == guess);
}

TEST_CASE("measuring a real CPU and device gives finite speeds", "[cache]") {
  const Rates cpu = measure_cpu_rates(best_simd(), 1);
  DeviceProfile device{.rates = {0, 0}, .bus_bytes = 0};
  measure_device_rates(*open_opencl_device(std::nullopt), device);
  for (const double figure : {cpu.bytes, cpu.operations, device.rates.bytes, device.rates.operations, device.bus_bytes,
                              device.launch_seconds}) {
    CHECK((figure > 0 && std::isfinite(figure)));
  }
}

}  // namespace kiln::test
