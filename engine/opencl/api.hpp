#pragma once

// The OpenCL API, and helpers for calling it. In the library, only this folder includes it.

#include "engine/opencl/device.hpp"

#include <CL/opencl.hpp>

#include <string>
#include <vector>

namespace kiln {

/// A device that OpenCL lists: its description and its handle.
struct FoundDevice {
  DeviceInfo info;
  cl::Device device;
};

/// The devices of every platform, in the order of their indices.
std::vector<FoundDevice> find_devices();

/// The device of an application's queue. Throws Error unless kiln can use both the queue and the device.
FoundDevice device_of(const cl::CommandQueue& queue);

/// Says which call failed and why.
std::string explain(const cl::Error& error);

/// Runs OpenCL calls, and throws their failure as a DeviceFailure.
template <class Calls>
auto checked(const Calls& calls) {
  try {
    return calls();
  } catch (const cl::Error& error) {
    throw DeviceFailure(explain(error));
  }
}

}  // namespace kiln
