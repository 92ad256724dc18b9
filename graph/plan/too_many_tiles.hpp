#pragma once

#include <kiln/engine/error.hpp>

namespace kiln {

/// The tiles are so small that they cannot be planned in reasonable time. Larger ones may still do.
class TooManyTiles : public Error {
public:
  using Error::Error;
};

}  // namespace kiln
