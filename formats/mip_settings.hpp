#pragma once

#include <kiln/engine/params.hpp>

#include <vector>

namespace kiln::io {

/// The recipe of a chain that `mipmap` has made: the settings with which it gives another image the same levels.
struct MipSettings {
  std::vector<Setting> settings;
};

}  // namespace kiln::io
