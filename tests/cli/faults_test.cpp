// What the program leaves behind when the machine fails it.

#include "tests/cli/program.hpp"
#include "tests/ops/io/files.hpp"
#include "tests/support/plugins.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

namespace kiln::test {
namespace {

/// A folder with an input, and an output from an earlier run.
struct Rerun : Program {
  explicit Rerun(std::string old_output) : name(std::move(old_output)) {
    save_image(noise_image({.width = 64, .height = 48}, encoded(3)), folder / "in.png");
    folder.write(name, "old");
  }

  void check_untouched() const {
    CHECK(files() == std::set<std::string>{"in.png", name});
    CHECK(read_file(folder / name) == "old");
  }

  void check_fails(const std::string& arguments, const std::string& cause) const {
    const Outcome outcome = (*this)("--device cpu --threads 1 " + arguments);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Mentions(cause));
    check_untouched();
  }

  std::string name;
};

/// Waits until the process has put something into a file that it has open in the folder.
bool await_writing(pid_t process, const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
  while (std::chrono::steady_clock::now() < deadline) {
    std::error_code gone;
    for (fs::directory_iterator open{"/proc/" + std::to_string(process) + "/fd", gone}; open != end(open);
         open.increment(gone)) {
      const bool is_there = fs::read_symlink(*open, gone).parent_path() == fs::canonical(folder);
      if (is_there && fs::file_size(*open, gone) > 0 && !gone) return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
  return false;
}

bool has_ended(pid_t process) {
  siginfo_t ended{};
  return waitid(P_PID, process, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0;
}

bool holds_unnamed_files(const std::filesystem::path& folder) {
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
  return descriptor >= 0 && close(descriptor) == 0;
}

}  // namespace

TEST_CASE("a disk that fills early, or at the last byte, leaves the old output", "[cli][faults]") {
  const std::string extension =
      GENERATE("png", "jpg", "webp", "exr", "hdr", "ppm", "npy", "tif", "ktx2", "dds", "nii", "nii.gz", "nrrd");
  Rerun kiln{"out." + extension};
  const std::string arguments = "in.png -o " + kiln.name;
  REQUIRE(kiln("--device cpu --threads 1 " + arguments).status == 0);
  const std::uintmax_t size = file_size(kiln.folder / kiln.name);
  kiln.folder.write(kiln.name, "old");
  for (const std::uintmax_t room : {std::uintmax_t{200}, size - 1}) {
    CAPTURE(extension, room);
    kiln.launcher = {"prlimit", "--fsize=" + std::to_string(room)};
    kiln.check_fails(arguments, "File too large");
  }
}

TEST_CASE("a report that does not fit leaves the old one", "[cli][faults]") {
  Rerun kiln{"report.json"};
  kiln.output = "/dev/null";
  kiln.launcher = {"prlimit", "--fsize=200"};
  kiln.check_fails("in.png -o - --roi 0,0,1,1 --report report.json", "report.json");
}

TEST_CASE("a temporary file that cannot be made, or fills its disk, is named", "[cli][faults]") {
  Rerun kiln{"out.png"};
  save_image(noise_image({.width = 200, .height = 2000}, encoded(3)), kiln.folder / "in.png");
  SECTION("no folder") { kiln.environment = {"TMPDIR=none"}; }
  SECTION("no room") { kiln.launcher = {"prlimit", "--fsize=100000"}; }
  kiln.check_fails("in.png -o out.png --memory 400K -- gaussian-blur abyss-policy=loop", "set TMPDIR");
}

TEST_CASE("a folder that cannot be written is named", "[cli][faults]") {
  Rerun kiln{"out.png"};
  if (geteuid() == 0) kiln.launcher = {"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"};
  using std::filesystem::perms;
  permissions(kiln.folder.path(), perms::owner_read | perms::owner_exec);
  kiln.check_fails("in.png -o out.png", "out.png: cannot create the file: Permission denied");
  permissions(kiln.folder.path(), perms::owner_all);
}

TEST_CASE("standard output that is full, or a closed pipe, fails the run", "[cli][faults]") {
  Rerun kiln{"out.png"};
  kiln.output = "/dev/full";
  kiln.check_fails("in.png -o -", "standard output");

  std::array<int, 2> ends{};
  REQUIRE(pipe2(ends.data(), O_CLOEXEC) == 0);
  close(ends[0]);
  kiln.output = "/proc/self/fd/" + std::to_string(ends[1]);
  kiln.launcher = {"env", "--ignore-signal=PIPE"};
  kiln.check_fails("in.png -o out.png -- save path=-", "Broken pipe");
  kiln.launcher = {"env", "--default-signal=PIPE"};
  CHECK(kiln("in.png -o - --device cpu").status == -SIGPIPE);
  kiln.check_untouched();
  close(ends[1]);
}

TEST_CASE("a run that is stopped or killed as it saves leaves the old output", "[cli][faults]") {
  const int signal = GENERATE(SIGTERM, SIGKILL);
  const Rerun kiln{"out.png"};
  const pid_t process =
      kiln.start("-o out.png --device cpu --threads 1 --report r.json -- checkerboard crop width=4000 height=1000000");
  CHECK(await_writing(process, kiln.folder.path()));
  kill(process, signal);
  CHECK(kiln.wait(process).status == (signal == SIGKILL ? -SIGKILL : 1));
  CHECK(read_file(kiln.folder / "out.png") == "old");
  if (signal != SIGKILL || holds_unnamed_files(kiln.folder.path())) kiln.check_untouched();
}

TEST_CASE("a second signal ends a run that is stuck, and leaves the old output", "[cli][faults]") {
  Rerun kiln{"out.png"};
  const TemporaryFolder elsewhere;
  kiln.output = elsewhere.write("said", "");
  copy_file(test_plugin("faulty"), elsewhere / "faulty.so");
  kiln.environment = {"KILN_PLUGIN_PATH=" + elsewhere.path().string()};
  const pid_t process = kiln.start("in.png -o out.png --device cpu --threads 1 --tile 16 -- faulty:hang");
  const auto rest = [] { std::this_thread::sleep_for(std::chrono::milliseconds{20}); };
  while (std::filesystem::is_empty(kiln.output) && !has_ended(process)) rest();
  // Signals that come close together count as one.
  for (int sent = 0; sent < 3000 && !has_ended(process); ++sent, rest()) kill(process, SIGTERM);
  kill(process, SIGKILL);
  CHECK(kiln.wait(process).status == -SIGTERM);
  CHECK(read_file(kiln.folder / "out.png") == "old");
  if (holds_unnamed_files(kiln.folder.path())) kiln.check_untouched();
}

TEST_CASE("a stack may have more files than the program may open", "[cli][faults]") {
  Program kiln;
  save_image(noise_image({0, 0, 0, 8, 8, 100}, data_of(SampleType::u8)), kiln.folder / "in.nrrd");
  kiln.launcher = {"prlimit", "--nofile=40"};
  CHECK(kiln("in.nrrd -o z{z:02}.png --device cpu").err.empty());
  CHECK(kiln.files().size() == 101);
  CHECK(same_samples(load_image(kiln.folder / "z*.png"), load_image(kiln.folder / "in.nrrd")));
}

TEST_CASE("a graph may load more files than the program may open", "[cli][faults]") {
  Program kiln;
  std::string chain = "-o sum.npy --device cpu -- load path=0.pgm data=true";
  for (int i = 0; i < 200; ++i) {
    const std::string name = std::to_string(i) + ".pgm";
    kiln.folder.write(name, "P2 1 1 255 " + std::to_string(i) + "\n");
    chain += " add aux=[ load path=" + name + " data=true ]";
  }
  kiln.launcher = {"prlimit", "--nofile=80"};
  REQUIRE(kiln(chain).err.empty());
  CHECK(values(kiln.image("sum.npy")) == std::vector<float>{199 * 100});
}

// The sanitizers reserve terabytes of addresses, and cannot start under a cap.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define KILN_CANNOT_CAP_MEMORY
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define KILN_CANNOT_CAP_MEMORY
#endif
#endif

#ifndef KILN_CANNOT_CAP_MEMORY
TEST_CASE("running out of memory says so, and leaves the old output", "[cli][faults]") {
  Rerun kiln{"out.webp"};
  kiln.launcher = {"prlimit", "--as=400000000"};
  kiln.check_fails("-o out.webp -- checkerboard crop width=16000 height=16000", "out of memory");

  // Lossless WebP of one colour takes no bits for its pixels, so this one is as good at 16383 a side.
  const TemporaryFolder elsewhere;
  save_image(image_of({.width = 1, .height = 1}, encoded(3), Bytes{0, 0, 0}), elsewhere / "flat.webp",
             {{"lossless", true}});
  std::string bytes = read_file(elsewhere / "flat.webp");
  bytes.replace(bytes.find("VP8L") + 9, 4, "\xfe\xbf\xff\x0f");
  kiln.input = elsewhere.write("flat.webp", bytes);
  kiln.check_fails("- -o out.webp --roi 0,0,8,8", "out of memory");
}
#endif

TEST_CASE("OpenCL runs without a home folder", "[cli][faults]") {
  Rerun kiln{"out.png"};
  kiln.launcher = {"env", "-u", "HOME", "-u", "XDG_CACHE_HOME", "-u", "KILN_CACHE_DIR"};
  CHECK(kiln("in.png -o out.png --device opencl -- invert-gamma").status == 0);
  CHECK(kiln.files() == std::set<std::string>{"in.png", "out.png"});
  CHECK(read_file(kiln.folder / "out.png").starts_with("\x89PNG"));
}

TEST_CASE("two runs may fill one cache at once", "[cli][faults]") {
  const TemporaryFolder cache;
  Rerun first{"out.png"}, second{"out.png"};
  first.environment = second.environment = {"KILN_CACHE_DIR=" + cache.path().string()};
  const std::string arguments = "in.png -o out.png --device opencl -- invert-gamma";
  const pid_t process = first.start(arguments);
  CHECK(second(arguments).status == 0);
  CHECK(first.wait(process).status == 0);
  CHECK(same_samples(load_image(first.folder / "out.png"), load_image(second.folder / "out.png")));
  CHECK(std::distance(std::filesystem::directory_iterator{cache / "kernels"}, {}) == 1);
}

}  // namespace kiln::test
