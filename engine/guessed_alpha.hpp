#pragma once

#include <kiln/engine/guessed_alpha.hpp>
#include <kiln/engine/op.hpp>

namespace kiln {

/// An op for the CPU that copies an image with straight alpha, and refuses a value that cannot be an alpha.
class AlphaCheck final : public AreaOp {
public:
  explicit AlphaCheck(Wire image) : image_(std::move(image)) {}

  AreaLayout layout() const override;
  void process(Job& job) const override;

private:
  Wire image_;
};

}  // namespace kiln
