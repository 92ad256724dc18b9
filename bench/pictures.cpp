#include "bench/bench.hpp"

namespace kiln::bench {
namespace {

void time_picture_ops(Bench& bench) {
  const auto chain = [&](const std::string& name, const Format& format, const std::function<Node(const Node&)>& ops) {
    bench.time({name, bench.picture(), format, [&](const Graph&, const std::optional<Node>& in) { return ops(*in); }});
  };

  chain("copy", premultiplied, [](const Node& in) { return in.then("crop"); });
  for (const int sigma : {2, 8, 32}) {
    chain("blur, sigma " + std::to_string(sigma), premultiplied, [&](const Node& in) {
      return in.then("gaussian-blur", {{"std-dev", sigma}});
    });
  }
  chain("noise-hurl", {.alpha = Alpha::straight, .light = Light::encoded},
        [](const Node& in) { return in.then("noise-hurl"); });
  chain("six point ops", straight, [](const Node& in) {
    return in.then("exposure", {{"exposure", 0.5}})
        .then("brightness-contrast", {{"contrast", 1.2}, {"brightness", 0.05}})
        .then("levels", {{"in-low", 0.1}, {"in-high", 0.9}})
        .then("saturation", {{"scale", 1.3}})
        .then("invert-linear")
        .then("opacity", {{"value", 0.8}});
  });
}

const RegisterSuite picture_ops{time_picture_ops};

}  // namespace
}  // namespace kiln::bench
