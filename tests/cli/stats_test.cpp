#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

namespace kiln::test {
namespace {

/// Two slices of two rows.
std::string volume_of(const std::string& eight_samples) {
  return "NRRD0004\ntype: float\ndimension: 3\nsizes: 2 2 2\nencoding: text\n\n" + eight_samples;
}

TEST_CASE("stats gives the figures of a result, or of a region of it", "[volume][stats]") {
  const Program kiln;
  kiln.folder.write("in.nrrd", volume_of("2 4 4 4 5 5 7 9"));
  CHECK(kiln("stats in.nrrd -- subtract value=3").out ==
        "channel        minimum        maximum           mean      deviation\n"
        "0                   -1              6              2              2\n");
  CHECK_THAT(kiln("stats in.nrrd --json --roi 0,1,1,2,1,1").out,
             Mentions("\"minimum\": 7.0") && Mentions("\"mean\": 8.0") && Mentions("\"count\": 2"));
  CHECK(kiln("stats in.nrrd --roi 5,5,1,1").status == 1);
}

TEST_CASE("stats keeps a small deviation about a large mean, and leaves out NaN", "[volume][stats]") {
  const Program kiln;
  kiln.folder.write("in.nrrd", volume_of("nan inf 16000001 15999999 nan 16000001 15999999 nan"));
  CHECK_THAT(kiln("stats in.nrrd --json").out,
             Mentions("\"mean\": 16000000.0") && Mentions("\"deviation\": 1.0") && Mentions("\"not_finite\": 4"));
}

TEST_CASE("stats adds percentiles and a histogram of the finite samples", "[volume][stats]") {
  const Program kiln;
  kiln.folder.write("in.nrrd", volume_of("9 -1 nan 4 4 inf 0.5 1e-30"));
  CHECK_THAT(kiln("stats in.nrrd --percentiles 20,50,100 --histogram 2").out,
             Mentions("infinite\n\n"
                      "channel     percentile          value\n"
                      "0                   20          1e-30\n"
                      "0                   50           2.25\n"
                      "0                  100              9\n\n"
                      "channel           from             to          count\n"
                      "0                   -1              4              3\n"
                      "0                    4              9              3\n"));
  CHECK(kiln("stats in.nrrd --percentiles 1,101").status == 2);
  CHECK(kiln("stats in.nrrd --histogram 0").status == 2);
}

TEST_CASE("stats names the channels of colour, which it gives in linear light", "[volume][stats]") {
  const Program kiln;
  const Outcome outcome = kiln("stats -- color value=rgba(0.25,0.5,1,0.5) crop width=3 height=2");
  CHECK_THAT(outcome.out, Mentions("\nR                 0.25           0.25           0.25              0\n") &&
                              Mentions("\nA                  0.5"));
}

}  // namespace
}  // namespace kiln::test
