#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>

namespace kiln::test {

TEST_CASE("other numbers in an expression need no other kernel", "[cli][expression]") {
  Program kiln;
  kiln.environment = {"KILN_CACHE_DIR=" + (kiln.folder / "cache").string()};
  // Each kernel that is built leaves a file in the cache folder.
  const auto files_after = [&](const std::string& formula) {
    const Outcome outcome =
        kiln("--device opencl -o out.npy -- checkerboard crop width=40 height=9 expression formula=" + formula);
    REQUIRE(outcome.status == 0);
    return std::ranges::count_if(std::filesystem::recursive_directory_iterator{kiln.folder / "cache"},
                                 [](const auto& entry) { return entry.is_regular_file(); });
  };
  const auto built = files_after("in^2*2+in*2+x%2");
  CHECK(files_after("in^0.37*1+in*(3/4)+x%0") == built);
  CHECK(files_after("in^2*2-in*2+x%2") == built + 1);
}

}  // namespace kiln::test
