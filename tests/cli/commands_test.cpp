#include <kiln/engine/devices.hpp>
#include <kiln/engine/registry.hpp>

#include "tests/cli/program.hpp"
#include "tests/support/built_in.hpp"
#include "tests/support/catch.hpp"

#include <nlohmann/json.hpp>

namespace kiln::test {
namespace {

nlohmann::json printed_json(const Outcome& outcome) {
  REQUIRE(outcome.err.empty());
  return nlohmann::json::parse(outcome.out);
}

}  // namespace

TEST_CASE("--help lists what a command takes, and --version the version", "[cli]") {
  const Program kiln;
  CHECK_THAT(kiln("--help").out, Mentions("kiln devices") && Mentions("--roi"));
  CHECK_THAT(kiln("ops -h").out, Mentions("--json") && !Mentions("--roi"));
  CHECK_THAT(kiln("--version").out, Catch::Matchers::Matches("kiln [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_CASE("ops lists the catalogue and an op's parameters", "[cli]") {
  const Program kiln;
  CHECK_THAT(kiln("ops").out, Mentions("noise-hurl"));
  CHECK_THAT(kiln("ops gegl:gaussian_blur").out, Mentions("std-dev-x (number, 0 to 1500") && Mentions("default 1.5"));
  CHECK(std::ssize(printed_json(kiln("ops --json"))) ==
        std::ranges::count_if(all_ops(), [](const OpDefinition* op) { return is_built_in(*op); }));

  CHECK_THAT(kiln("ops expression").out, Mentions("aux2 (input, optional)"));
  const auto inputs = printed_json(kiln("ops place --json")).at(0)["inputs"];
  CHECK(inputs[0]["main"] == true);
  CHECK(inputs[1]["name"] == "aux");
  CHECK(inputs[1]["required"] == true);

  const auto hurl = printed_json(kiln("ops noise-hurl --json")).at(0);
  CHECK(hurl["opencl"] == true);
  CHECK(hurl["params"][0]["name"] == "pct-random");
  CHECK(hurl["params"][0]["default"] == 50);
}

TEST_CASE("devices lists the processor and each OpenCL device", "[cli]") {
  const Program kiln;
  const auto devices = printed_json(kiln("devices --json"));
  CHECK(devices.at(0)["device"] == "cpu");
  CHECK(devices.at(1)["name"] == opencl_devices().at(0).name);
  CHECK_THAT(kiln("devices").out, Mentions("taken by --device opencl"));
}

TEST_CASE("info describes a file", "[cli]") {
  const Program kiln;
  cpu().engine().save(Graph{}.source(random_image({.width = 5, .height = 3}, grey_alpha)), kiln.folder / "a.png",
                      {{"type", "u16"}});
  const auto info = printed_json(kiln("info a.png --json"));
  CHECK(info["width"] == 5);
  CHECK(info["height"] == 3);
  CHECK(info["channels"] == 2);
  CHECK(info["type"] == "u16");
  CHECK_THAT(kiln("info a.png").out, Mentions("5x3") && Mentions("sRGB"));
}

TEST_CASE("print turns a command line into a graph file, and back", "[cli]") {
  const Program kiln;
  kiln.folder.write("g.xml", kiln("print a.png -- opacity value=0.5").out);
  CHECK(kiln("print g.xml --chain --set input.path=b.png").out == "load id=input path=b.png\nopacity value=0.5\n");
}

}  // namespace kiln::test
