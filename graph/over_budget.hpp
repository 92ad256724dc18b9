#pragma once

namespace kiln {

/// Marks an error that a larger budget, for the host or for the device, would mend.
class OverBudget {
public:
  virtual ~OverBudget() = default;
};

/// An Error or a DeviceFailure that can also be caught as OverBudget.
template <class Failure>
class OverBudgetFailure final : public Failure, public OverBudget {
public:
  using Failure::Failure;
};

}  // namespace kiln
