#include "cli/law/law.hpp"
#include "tests/support/built_in.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <cstdio>
#include <cstdlib>

namespace kiln::test {
namespace {

/// The built-in ops. CTest spreads them over its entries with KILN_LAW_SHARE, as "2/8".
std::vector<std::string> ops_to_examine() {
  unsigned share = 1, shares = 1, place = 0;
  if (const char* text = std::getenv("KILN_LAW_SHARE")) REQUIRE(std::sscanf(text, "%u/%u", &share, &shares) == 2);
  std::vector<std::string> names;
  for (const OpDefinition* op : all_ops()) {
    // The ops that need a file are held to the law where their files are made.
    if (!law::can_examine(*op) || !is_built_in(*op)) continue;
    if (place++ % shares + 1 == share) names.emplace_back(op->info.name);
  }
  return names;
}

}  // namespace

// `kiln-tests [law] -c NAME` checks one op.
TEST_CASE("every op gives the same pixels on any backend, tiling and region", "[law]") {
  // Never destroyed: an OpenCL driver may be gone before static destructors run.
  static auto* const examiner = new law::Examiner{law::backends({"opencl"})};
  for (const std::string& name : ops_to_examine()) {
    DYNAMIC_SECTION(name) {
      for (const law::Finding& finding : examiner->examine(find_op(name)).findings) {
        INFO(finding.backend << ": " << finding.breach);
        CHECK(finding.breach.empty());
      }
    }
  }
}

TEST_CASE("every op and parameter is described, and every number has an example", "[law]") {
  for (const OpDefinition* op : all_ops()) {
    CAPTURE(op->info.name);
    CHECK(op->info.summary.ends_with('.'));
    for (const NamedInput& input : op->inputs) CHECK(input.doc.ends_with('.'));
    for (const Param& param : op->params) {
      CAPTURE(param.name);
      CHECK(param.doc.ends_with('.'));
      const bool is_number = param.type == ParamType::number || param.type == ParamType::integer;
      if (op->info.opencl && is_number) CHECK(param.example.value.index() != 0);
    }
  }
}

}  // namespace kiln::test
