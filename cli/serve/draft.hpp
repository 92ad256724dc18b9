#pragma once

#include "cli/serve/plane.hpp"

namespace kiln::cli::serve {

/// Adds a quick likeness of `shown` at 1 / 2^level of its size, for use while `changing` is being edited.
///
/// What does not depend on `changing` is computed exactly and then reduced, and so stays in the cache. The other nodes
/// run on those small images, with each parameter that is in pixels scaled to match. That misleads for some ops, such
/// as noise, so the page shows drafts only after it has compared one with the exact picture.
Node add_draft(const RenderSession& session, const Node& shown, const Node& changing, int level);

}  // namespace kiln::cli::serve
