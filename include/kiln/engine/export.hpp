#pragma once

/// Marks what the library exports. The rest of it is hidden.
#define KILN_API __attribute__((visibility("default")))
