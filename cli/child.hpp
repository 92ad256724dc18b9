#pragma once

#include <functional>
#include <string_view>

namespace kiln::cli {

/// Runs something in a process of its own, and throws its exception here as an Error. If it is killed instead, the
/// message is `crashed` and the signal. Neither threads nor OpenCL survive a fork, so no engine may have run before.
void run_in_child(const std::function<void()>& action, std::string_view crashed);

}  // namespace kiln::cli
