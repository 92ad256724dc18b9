#pragma once

#include "engine/opencl/device.hpp"
#include "graph/dag.hpp"
#include "graph/over_budget.hpp"

#include <kiln/engine/error.hpp>

#include <exception>
#include <new>

namespace kiln {

/// An error whose message already names its node.
class NodeError : public Error {
public:
  using Error::Error;
};

/// Calls `action`, and adds the node's label to the message of any error that it throws.
template <class Action>
auto on_behalf_of(const DagNode& node, const Action& action) {
  try {
    return action();
  } catch (const NodeError&) {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const OverBudget&) {
    throw;
  } catch (const DeviceFailure& failure) {
    throw DeviceFailure(node.label() + ": " + failure.what());
  } catch (const std::bad_alloc&) {
    throw NodeError(node.label() + ": out of memory");
  } catch (const Error& error) {
    throw NodeError(node.label() + ": " + error.what());
  } catch (const std::exception& fault) {
    // This is a fault in the op, and no mistake of the user's. It stays nested, so that a test can tell them apart.
    std::throw_with_nested(NodeError(node.label() + ": " + fault.what()));
  } catch (...) {
    std::throw_with_nested(NodeError(node.label() + ": it threw something that is no std::exception"));
  }
}

}  // namespace kiln
