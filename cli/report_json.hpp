#pragma once

#include "cli/json.hpp"

#include <kiln/graph/report.hpp>

namespace kiln::cli {

/// What `--report` says of one render.
Json report_json(const Report& report);

/// A report's timeline in Chrome's trace format: complete events, timed in microseconds.
Json trace_json(const Report& report);

}  // namespace kiln::cli
