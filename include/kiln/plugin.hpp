#pragma once

// All that a plugin needs to add ops and file formats.

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/file_format.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/engine/point_op.hpp>
#include <kiln/engine/remap_op.hpp>
#include <kiln/engine/stencil_op.hpp>
#include <kiln/engine/vectorised.hpp>
