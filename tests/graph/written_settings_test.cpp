#include <kiln/graph/text.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {

TEST_CASE("a location that is no file's name is written as it is, wherever the text goes", "[text]") {
  const std::string location = GENERATE("-", "file:///photos/a.png");
  CHECK(to_chain(Graph{}.load(location), "graphs") == "load path=" + location + "\n");
}

TEST_CASE("a pin to OpenCL is written", "[text]") {
  CHECK(to_chain(Graph{}.add("color", {{"device", "opencl"}})) == "color device=opencl\n");
}

}  // namespace kiln::test
