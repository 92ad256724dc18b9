#pragma once

#include <kiln/engine/op.hpp>

// When an array has four channels, kiln guesses that the last is alpha: see `Metadata::alpha_is_guessed`.

namespace kiln {

/// Whether a value is too far outside 0 to 1 to be an alpha. Filters in other programs leave some a little outside.
constexpr bool is_no_alpha(float value) { return value < -0.1f || value > 1.5f; }

/// Throws the Error for a guessed alpha channel that holds such a value.
[[noreturn]] void refuse_as_alpha(float value);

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
