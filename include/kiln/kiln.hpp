#pragma once

// All that a program needs to compose and render graphs.

#include <kiln/engine/devices.hpp>
#include <kiln/engine/registry.hpp>
#include <kiln/graph/engine.hpp>
#include <kiln/graph/files.hpp>
#include <kiln/graph/text.hpp>
