#include "engine/registry.hpp"
#include "tests/support/catch.hpp"

namespace kiln::test {
namespace {

void offer_op(const std::vector<Param>& params, const std::vector<NamedInput>& inputs = {}, OpInfo info = {}) {
  info.name = "my:op";
  register_plugin({.ops = {{.info = info, .params = params, .inputs = inputs}}});
}

}  // namespace

TEST_CASE("a wrong initial value is refused with its remedy", "[declaration]") {
  using enum ParamType;
  const auto [param, message] = GENERATE(table<Param, std::string>({
      {{.name = "p", .initial = 9, .max = 5}, "9 is out of range; it must be at most 5 (its `initial` value"},
      {{.name = "p", .initial = 3, .min = 5, .max = 1}, "`min` of 5, which is above its `max` of 1"},
      {{.name = "p", .initial = "red"}, "a parameter is a number unless it sets `.type`"},
      {{.name = "p", .type = integer, .initial = 1.5}, "1.5 is not a whole number"},
      {{.name = "p", .type = choice, .initial = "a"}, "declares no `choices`"},
      {{.name = "p", .type = choice, .initial = "a", .choices = "a, b"}, "separated by spaces alone"},
      {{.name = "p", .type = choice, .initial = 0, .choices = "a b"}, "a choice is given by its name"},
  }));
  CHECK_THROWS_WITH(offer_op({param}), Mentions("my:op: p: ") && Mentions(message));
}

TEST_CASE("a wrong list of inputs is refused with its remedy", "[declaration]") {
  CHECK_THROWS_WITH(offer_op({}, {{"input"}, {"mask"}, {"mask"}}), Mentions("my:op: it has two inputs named 'mask'"));
  CHECK_THROWS_WITH(offer_op({}, {{"input"}, {"device"}}), Mentions("every node takes 'device'"));
  CHECK_THROWS_WITH(offer_op({}, {{"input"}, {"My Mask"}}), Mentions("lower case with hyphens"));
  CHECK_THROWS_WITH(offer_op({{"mask"}}, {{"input"}, {"mask"}}), Mentions("an input and a parameter named 'mask'"));
  CHECK_THROWS_WITH(offer_op({}, {{"mask"}, {"input"}}), Mentions("must come first"));
  CHECK_THROWS_WITH(offer_op({}, {{"aux"}, {"aux2"}}), Mentions("list 'input' before it"));
  CHECK_THROWS_WITH(offer_op({}, {{"input"}, {"mask"}}, {.aux = Pad::optional}), Mentions("disagrees with its list"));
  CHECK_THROWS_WITH(offer_op({}), Mentions("no `expand`"));
}

TEST_CASE("a slip that shows only in use says what to change", "[declaration]") {
  static constexpr Param declared[]{{.name = "tint", .type = ParamType::colour, .initial = "red"},
                                    {.name = "size", .sets = "widht"},
                                    {.name = "both", .sets = "both"}};
  Params params{declared};
  CHECK_THROWS_WITH(params.number("tint"), Mentions("use `colour(\"tint\")`"));
  CHECK_THROWS_WITH(params.number("size"), Mentions("'size' is a shorthand"));
  CHECK_THROWS_WITH(params.set("size", 1), Mentions("size: its `sets` names 'widht'"));
  CHECK_THROWS_WITH(params.set("both", 1), Mentions("`sets` lead back to it"));
}

}  // namespace kiln::test
