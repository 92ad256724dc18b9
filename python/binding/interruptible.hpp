#pragma once

#include <kiln/graph/engine.hpp>

#include <functional>

namespace kiln::python {

/// To be called once, as the module is imported. It learns which thread is the main one, and when Python exits.
void watch_interpreter();

/// Does some work without the GIL. It is cancelled if a signal's handler raises, as that of Ctrl-C does, and if Python
/// exits meanwhile, as it may under a daemon thread.
void run_interruptibly(const std::function<void(const RenderOptions&)>& work, RenderOptions options);

}  // namespace kiln::python
