#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

#include <nlohmann/json.hpp>

namespace kiln::test {
namespace {

const std::string small_chain =
    " -- checkerboard crop width=300 height=200 gaussian-blur id=soft exposure id=bright exposure=1 invert-gamma "
    "id=negative";

}  // namespace

TEST_CASE("explain gives each node's device and reason, what fused, tiles and costs, and writes nothing", "[cli]") {
  const Program kiln;
  CHECK_THAT(kiln("explain -o out.png" + small_chain).out,
             Mentions("compute soft + bright + negative") && Mentions("Predicted") && Mentions("300x200"));

  const auto plan = nlohmann::json::parse(kiln("explain --json --tile 100" + small_chain).out);
  CHECK(plan["nodes"].size() == 5);
  CHECK(plan["nodes"][2]["device"] == "cpu");
  CHECK(!plan["nodes"][2]["why"].get<std::string>().empty());
  CHECK(plan["stages"][1]["nodes"] == nlohmann::json::array({"soft", "bright", "negative"}));
  CHECK(plan["stages"][1]["tiles"] == 6);
  CHECK(plan["seconds"] > 0);
  CHECK(plan["least_host_bytes"] > 0);
  CHECK(kiln.files().empty());
}

TEST_CASE("explain shows a pin's transfers, and an id stays text in a diagram", "[cli]") {
  const Program kiln;
  const std::string chain = " -- checkerboard crop width=9 height=9 noise-hurl device=opencl id=a\\\"];b";
  CHECK_THAT(kiln("explain" + chain).out, Mentions("it is pinned") && Mentions("upload") && Mentions("download"));
  CHECK_THAT(kiln("explain --dot" + chain).out, Mentions("s0 -> s1") && Mentions(R"(a\\\"];b)"));
}

TEST_CASE("an id or a name cannot steer the terminal", "[cli]") {
  const Program kiln;
  const std::string name = "\x1b[2J\u009b\u00a3";
  kiln.folder.write("in.pgm", "P2 1 1 255 0\n");
  kiln.folder.write("clear.pam", "P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\nab");
  for (const std::string command :
       {"explain in.pgm -- levels id=", "explain in.pgm --dot -- levels id=",
        "info -- load path=in.pgm spacing=1 unit=", "-o out.png ", "batch -o out.png ", "clear.pam --format jpg -o "}) {
    CAPTURE(command);
    const Outcome outcome = kiln(command + name);
    CHECK_THAT(outcome.out + outcome.err, Mentions("\\x1b[2J") && Mentions("\\x9b\u00a3") && !Mentions("\x1b"));
  }
}

TEST_CASE("a small job never opens OpenCL, and its trace shows each tile", "[cli]") {
  const Program kiln;
  REQUIRE(kiln("-o out.png --tile 100 --report report.json --trace trace.json" + small_chain).status == 0);
  CHECK(nlohmann::json::parse(read_file(kiln.folder / "report.json"))["opencl_opened"] == false);
  const auto events = nlohmann::json::parse(read_file(kiln.folder / "trace.json"))["traceEvents"];
  int blurred = 0;
  for (const auto& event : events)
    blurred += event["name"] == "compute soft + bright + negative" && event["ph"] == "X" && event["dur"] > 0 ? 1 : 0;
  CHECK(blurred == 6);
}

TEST_CASE("a driver that fails to start is not remembered as the lack of a GPU", "[cli]") {
  Program kiln;
  const TemporaryFolder vendors, cache;
  kiln.environment = {"OCL_ICD_VENDORS=" + vendors.path().string(), "KILN_CACHE_DIR=" + cache.path().string()};
  const bool has_cpu_driver = GENERATE(false, true), has_failing_driver = GENERATE(false, true);
  if (has_cpu_driver) vendors.write("pocl.icd", "libpocl.so.2\n");
  if (has_failing_driver) vendors.write("gpu.icd", (vendors / "missing.so").string() + "\n");
  kiln("explain --device opencl" + small_chain);
  CAPTURE(has_cpu_driver, has_failing_driver);
  const bool is_certain =
      has_cpu_driver && !has_failing_driver && kiln("devices").out.find("opencl:0") != std::string::npos;
  CHECK(exists(cache / "no-accelerator") == is_certain);
}

}  // namespace kiln::test
