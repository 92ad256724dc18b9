#pragma once

#include <kiln/engine/error.hpp>
#include <kiln/engine/wire.hpp>

#include <memory>

namespace kiln {

/// What `require_colour` throws. The planner catches it, and offers the op that image as grey if it can.
class NeedsColour : public Error {
public:
  explicit NeedsColour(const Wire& data)
      : Error("it works on colour, and was given data: use `window` first, or load the file with data=false"),
        data_(std::make_shared<const Wire>(data)) {}

  const Wire& data() const { return *data_; }

private:
  /// Shared, so that copying the exception cannot throw.
  std::shared_ptr<const Wire> data_;
};

}  // namespace kiln
