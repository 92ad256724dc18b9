#include "graph/plan/alpha_check.hpp"

#include "engine/guessed_alpha.hpp"

#include <algorithm>

namespace kiln {
namespace {

class AlphaCheck final : public AreaOp {
public:
  explicit AlphaCheck(Wire image) : image_(std::move(image)) {}

  AreaLayout layout() const override {
    const Format floats = image_.format().working(image_.format().light, Alpha::straight);
    return {.inputs = {{image_, floats}}, .outputs = {{image_.bounds(), floats, image_.metadata()}}};
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    const auto count = static_cast<std::size_t>(out.row_floats());
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      const float* row = job.input().row(y);
      for (std::size_t alpha = out.channels - 1; alpha < count; alpha += out.channels) {
        if (is_no_alpha(row[alpha])) refuse_as_alpha(row[alpha]);
      }
      std::copy_n(row, count, out.row(y));
    }
  }

private:
  Wire image_;
};

}  // namespace

std::shared_ptr<const AreaOp> alpha_check(const Wire& image) { return std::make_shared<const AlphaCheck>(image); }

}  // namespace kiln
