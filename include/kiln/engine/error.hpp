#pragma once

#include <kiln/engine/export.hpp>

#include <functional>
#include <stdexcept>
#include <string>

namespace kiln {

/// A mistake that the user can mend. The message says where it is, what is wrong and what would do.
/// Ops and file formats state only the cause: the engine adds the node, and `load` and `save` the file.
class KILN_API Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Thrown by a render that was asked to stop.
class KILN_API Cancelled : public Error {
public:
  Cancelled() : Error("cancelled") {}
};

/// Takes a message about something that did not stop the work. May be called from any thread.
using Warn = std::function<void(std::string message)>;

}  // namespace kiln
