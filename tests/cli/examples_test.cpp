#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>

namespace kiln::test {

TEST_CASE("every example renders a picture, without a warning", "[cli]") {
  const Program kiln;
  copy(std::filesystem::path{KILN_EXAMPLES}, kiln.folder.path(), std::filesystem::copy_options::recursive);
  const auto names = kiln.files();
  REQUIRE(names.contains("nebula.xml"));
  for (const std::string& name : names) {
    if (!name.ends_with(".xml")) continue;
    CAPTURE(name);
    const Outcome outcome = kiln(name + " -o out.jpg");
    CHECK(outcome.err.empty());
    REQUIRE(outcome.status == 0);
    const auto [darkest, brightest] = std::ranges::minmax(values(kiln.image("out.jpg")));
    CHECK(brightest - darkest > 0.5);
  }
}

}  // namespace kiln::test
