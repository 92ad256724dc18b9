#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

namespace kiln::test {
namespace {

const std::string grey_card = R"xml(<kiln>
  <exposure id='lift' exposure='1'/>
  <crop width='6' height='4'/>
  <color value='rgb(0.125, 0.125, 0.125)'/>
</kiln>)xml";

/// Reads from a terminal until `wanted` has been shown, or nothing more comes.
std::string watch_terminal(int terminal, std::string_view wanted) {
  std::string shown;
  pollfd waiting{terminal, POLLIN, 0};
  char byte = 0;
  while (!shown.ends_with(wanted) && poll(&waiting, 1, 120'000) == 1 && read(terminal, &byte, 1) == 1) shown += byte;
  return shown;
}

}  // namespace

TEST_CASE("a graph file runs in silence, and --set changes it", "[cli]") {
  const Program kiln;
  kiln.folder.write("Card.XML", grey_card);
  const Outcome plain = kiln("Card.XML -o a.npy");
  CHECK(plain.status == 0);
  CHECK(plain.out.empty());
  CHECK(plain.err.empty());
  CHECK(kiln.image("a.npy").info().bounds == Region{.width = 6, .height = 4});
  CHECK(sample(kiln.image("a.npy"), 5, 3, 0, 0) == Approx(0.25));

  REQUIRE(kiln("--set lift.exposure=9 --set lift.exposure=2 Card.XML -o b.npy -- invert").status == 0);
  CHECK(sample(kiln.image("b.npy"), 0, 0, 0, 0) == Approx(0.5));
}

TEST_CASE("an image goes through a chain, whole or in part", "[cli]") {
  const Program kiln;
  REQUIRE(kiln("-o in.png -- checkerboard x=2 y=2 color1=black color2=white crop width=10 height=8").status == 0);
  REQUIRE(kiln("in.png -o out.png --roi 2,0,50,3 --tile 3 --threads 2 --memory 64M -- invert crop width=1rel height=8")
              .status == 0);
  const Image out = kiln.image("out.png");
  CHECK(out.info().bounds == Region{.width = 6, .height = 3});
  CHECK(sample(out, 0, 0, 0, 0) == 0);
  CHECK(sample(out, 2, 0, 0, 0) == Approx(1));
}

TEST_CASE("--type and --quality reach the output", "[cli]") {
  const Program kiln;
  const std::string noise =
      " -- color crop width=64 height=64 opacity value=1 over aux=[ checkerboard x=3 ] crop width=64 height=64";
  REQUIRE(kiln("-o deep.png --type u16" + noise).status == 0);
  CHECK(kiln.image("deep.png").info().metadata.file_type == SampleType::u16);
  REQUIRE(kiln("deep.png -o low.jpg --quality 10").status == 0);
  REQUIRE(kiln("deep.png --quality 95 -- save path=high.jpg").status == 0);
  CHECK(file_size(kiln.folder / "low.jpg") < file_size(kiln.folder / "high.jpg"));
}

TEST_CASE("save nodes run, with or without -o", "[cli]") {
  const Program kiln;
  kiln.folder.write("two.gegl", "color value=white crop width=2 height=2 save path=a.npy invert save path=b.npy");
  REQUIRE(kiln("two.gegl").status == 0);
  CHECK(sample(kiln.image("a.npy"), 0, 0, 0, 0) == 1);
  CHECK(sample(kiln.image("b.npy"), 0, 0, 0, 0) == 0);
  REQUIRE(kiln("two.gegl -o c.npy").status == 0);
  CHECK(kiln.files() == std::set<std::string>{"two.gegl", "a.npy", "b.npy", "c.npy"});
}

TEST_CASE("the report says where each node ran", "[cli]") {
  const Program kiln;
  kiln.folder.write("card.xml", grey_card);
  REQUIRE(kiln("card.xml -o a.npy --device cpu --report cpu.json").status == 0);
  CHECK_THAT(read_file(kiln.folder / "cpu.json"), Mentions(R"("id": "lift")") &&
                                                      Mentions(R"("opencl_opened": false)") &&
                                                      Mentions(R"("kernel_launches": 0)"));
  REQUIRE(kiln("card.xml -o b.npy --device opencl --device-memory 64M --report cl.json").status == 0);
  CHECK_THAT(read_file(kiln.folder / "cl.json"),
             Mentions(R"("device": "opencl:)") && !Mentions(R"("kernel_launches": 0)"));
  CHECK(sample(kiln.image("b.npy"), 0, 0, 0, 0) == Approx(0.25));
}

TEST_CASE("a warning goes to standard error and does not fail the run", "[cli]") {
  const Outcome outcome = Program{}("-o a.png -- color value=rgb(255,0,0) crop width=1 height=1");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, Mentions("kiln: warning: color: value: 'rgb(255,0,0)'"));
}

TEST_CASE("a failure gives its status, one message and no file", "[cli]") {
  const auto [arguments, status, message] = GENERATE(table<std::string, int, std::string>({
      {"", 2, "give a graph file"},
      {"card.xml", 2, "-o FILE"},
      {"card.xml -o", 2, "--output"},
      {"card.xml -o a.png -o b.png", 2, "given twice"},
      {"card.xml card.xml -o a.png", 2, "one word too many"},
      {"card.xml -o a.png --treads 2", 2, "did you mean '--threads'?"},
      {"card.xml -o a.png --threads 0", 2, "--threads: '0' is not a whole number from 1"},
      {"card.xml -o a.png --roi 1,2,3", 2, "X,Y,W,H"},
      {"card.xml -o a.png --memory lots", 2, "256M"},
      {"card.xml -o a.png --device gpu", 2, "auto, cpu, opencl or opencl:N"},
      {"card.xml -o a.png --set lift=2", 2, "ID.PARAM=VALUE"},
      {"card.xml -o a.png --report card.xml", 2, "also the input or the output"},
      {"devcies", 2, "did you mean 'devices'?"},
      {"ops --tile 4", 2, "'kiln ops' does not take it"},
      {"ops gausian-blur", 1, "did you mean 'gaussian-blur'?"},
      {"card.xml -o a.png --set lfit.exposure=2", 1, "did you mean 'lift'?"},
      {"card.xml -o a.png --set lift.exposure=0,5", 1, "exposure (id 'lift'): exposure: '0,5'"},
      {"card.xml -- invert -o a.png", 2, "flags go before"},
      {"card.xml -o a.png --report none/r.json", 1, "none/r.json"},
      {"card.xml -o a.png --plugin none.so", 1, "none.so"},
      {"card.xml -o a.png --device opencl:99", 1, "99"},
      {"card.xml -o none/a.png --report r.json", 1, "none/a.png"},
      {"none.png -o a.png", 1, "none.png"},
      {"none.xml -o a.png", 1, "none.xml"},
      {"-o a.png -- checkerboard", 1, "unbounded"},
  }));
  const Program kiln;
  kiln.folder.write("card.xml", grey_card);
  const Outcome outcome = kiln(arguments);
  CAPTURE(arguments, outcome.err);
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, Mentions(message));
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  CHECK(outcome.out.empty());
  CHECK(kiln.files() == std::set<std::string>{"card.xml"});
}

TEST_CASE("a long run shows progress on a terminal, and Ctrl-C leaves the old output alone", "[cli]") {
  const Program kiln;
  kiln.folder.write("big.png", "old");
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  REQUIRE(unlockpt(terminal) == 0);
  const pid_t process = kiln.start(
      "-o big.png --threads 1 -- checkerboard crop width=4000 height=1000000 gaussian-blur", ptsname(terminal));
  CHECK_THAT(watch_terminal(terminal, "%"), Mentions("\r["));
  kill(process, SIGINT);
  CHECK_THAT(watch_terminal(terminal, "\n"), Mentions("kiln: cancelled"));
  CHECK(kiln.wait(process).status == 1);
  close(terminal);
  CHECK(kiln.files() == std::set<std::string>{"big.png"});
  CHECK(read_file(kiln.folder / "big.png") == "old");
}

}  // namespace kiln::test
