#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {
namespace {

TEST_CASE("each fuzz target accepts its seeds, and refuses those that are called bad") {
  const TemporaryFolder scratch;
  for (const fuzz::Target& target : fuzz::targets()) {
    for (const auto& seed : std::filesystem::directory_iterator{std::filesystem::path{KILN_SEEDS} / target.name}) {
      CAPTURE(seed.path());
      const std::string input = read_file(seed);
      if (seed.path().filename().string().starts_with("bad-")) {
        CHECK_THROWS_AS(target.run(input, scratch.path()), Error);
      } else {
        CHECK_NOTHROW(target.run(input, scratch.path()));
      }
    }
  }
}

}  // namespace
}  // namespace kiln::test
