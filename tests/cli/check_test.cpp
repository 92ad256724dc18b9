#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/plugins.hpp"

namespace kiln::test {
namespace {

Outcome check_faulty(const std::string& arguments) {
  const Program kiln;
  copy_file(test_plugin("faulty"), kiln.folder / "faulty.so");
  return kiln("check --plugin faulty.so faulty:" + arguments);
}

}  // namespace

TEST_CASE("check passes an op that keeps the law, and times it on each device", "[cli][check]") {
  const Outcome outcome = check_faulty("none --device opencl");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, Mentions("baseline        ok") && Mentions("opencl tuned    ok") && Mentions("\n  cpu  ") &&
                              Mentions("\n  opencl   ") && Mentions("megapixels"));
}

TEST_CASE("check says how an op breaks the law", "[cli][check]") {
  const auto [arguments, backend, cause] = GENERATE(table<const char*, const char*, const char*>({
      {"halo --device cpu", "on baseline", "needs()"},
      {"unwritten --device cpu", "on baseline", "never written"},
      {"throws --device cpu", "faulty:throws", "lost the plot"},
      {"crash --device cpu", "faulty:crash", "crashed"},
      {"count --device cpu", "in tiles of 7", "the value 'jobs' in row 0"},
      {"holes --device cpu", "on 37x23 RGBA f32 linear of objects", "depends on its job"},
      {"kernel", "on opencl:0 plain", "disagrees with the CPU by 0.000"},
      {"syntax --device opencl", "on opencl plain", "misspelt"},
  }));
  const Outcome outcome = check_faulty(arguments);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, Mentions(backend) && Mentions(cause));
}

TEST_CASE("a halo that is too small shows on a device too", "[cli][check]") {
  CHECK_THAT(check_faulty("halo --device opencl").out, Mentions("opencl plain    FAILED"));
}

TEST_CASE("check finds what a fused multiply-add changes, though noise hides it", "[cli][check]") {
  const auto [shape, samples] = GENERATE(table<std::string, std::string>(
      {{"steps", "of round fractions with other"}, {"variance", "of whole numbers"}, {"hash", "of round fractions"}}));
  const Outcome outcome = check_faulty("fused shape=" + shape);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, Mentions("shape=" + shape) && Mentions(samples) && Mentions("FP_CONTRACT OFF"));
}

TEST_CASE("check looks for fused multiply-adds under each choice", "[cli][check]") {
  CHECK_THAT(check_faulty("fused").err, Mentions("shape=steps") && Mentions("FP_CONTRACT OFF"));
}

TEST_CASE("check keeps the parameters that it is given", "[cli][check]") {
  const Outcome outcome = check_faulty("fused Shape=smooth");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, Mentions("Time with shape=smooth") && Mentions("with other"));
  CHECK_THAT(check_faulty("fused shap=smooth").err, Mentions("did you mean 'shape'?"));
  CHECK(check_faulty("fused smooth").status == 2);
  CHECK_THAT(Program{}("check expression formula=in*aux+aux2 --device cpu").out, Mentions("with aux and aux2"));
}

TEST_CASE("check lists the slips in a declaration", "[cli][check]") {
  CHECK_THAT(check_faulty("careless --device cpu").err,
             Mentions("no `summary`") && Mentions("'mode' is a choice without `choices`") &&
                 Mentions("`sets` names 'widht'") && Mentions("'width' cannot be set to its `example`") &&
                 Mentions("'size' has no `doc`"));
}

TEST_CASE("check needs an op that it can try, and a device that exists", "[cli][check]") {
  const Program kiln;
  CHECK(kiln("check").status == 2);
  CHECK_THAT(kiln("check load").err, Mentions("needs a file"));
  CHECK_THAT(kiln("check save path=out.png").err, Mentions("needs a file"));
  CHECK_THAT(kiln("check crop --device opencl:99").err, Mentions("kiln: there is no device opencl:99"));
}

TEST_CASE("plugins come from --plugin and KILN_PLUGIN_PATH, and from nowhere else", "[cli][plugin]") {
  Program kiln;
  copy_file(test_plugin("acme"), kiln.folder / "acme.so");
  kiln.folder.write("g.xml", "<gegl><node operation='acme:midtones'/><node operation='color'/></gegl>");
  CHECK_THAT(kiln("print g.xml --plugin acme.so").out, Mentions("acme:midtones"));

  kiln.environment = {"KILN_PLUGIN_PATH=:/no/such/folder:"};
  CHECK_THAT(kiln("print g.xml").err, Mentions("unknown op 'acme:midtones'") && Mentions("--plugin"));

  kiln.environment = {"KILN_PLUGIN_PATH=/no/such/folder:" + kiln.folder.path().string()};
  CHECK_THAT(kiln("ops acme:midtones --plugin acme.so").out, Mentions("gamma (number, 0.1 to 10"));
}

}  // namespace kiln::test
