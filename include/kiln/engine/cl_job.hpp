#pragma once

#include <kiln/engine/region.hpp>

#include <any>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kiln {

/// Memory on the device, valid until `cl_process()` returns. Passed to a kernel, it is a `__global` pointer.
struct ClBuffer {
  void* handle = nullptr;
};

/// A kernel argument: a ClBuffer, or a value such as an `int`, a `float`, an `array<int, 4>` for an `int4`, or a
/// struct of 32-bit fields.
class ClArgument {
public:
  template <class Plain>
  requires std::is_trivially_copyable_v<Plain> ClArgument(const Plain& value) : bytes_(sizeof value) {
    std::memcpy(bytes_.data(), &value, sizeof value);
  }

  std::span<const std::byte> bytes() const { return bytes_; }

private:
  std::vector<std::byte> bytes_;
};

/// A macro for the kernel's source. Each new value costs a build, so use few and pass the rest as arguments.
struct ClDefine {
  std::string_view name;
  std::int64_t value = 0;
};

/// One run of a kernel in OpenCL C 1.2. Its first parameter is the macro `IMAGES`, and it is given:
///
///     pixel load(x, y, z)          input 0 at absolute coordinates, converted and extended; load1() is input 1...
///     store(x, y, z, value)        output 0; a pixel outside the job is dropped. store1() is output 1...
///     store_inside(x, y, z, value) the same without that test, for a pixel that is sure to lie in the job
///     pixel, CHANNELS              float, float2, float3 or float4, as input 0 is read; pixel1, CHANNELS1...
///     out_pixel, OUT_CHANNELS      the same for output 0; out_pixel1, OUT_CHANNELS1...
///     JOB.x .y .z .width .height .depth      the job's part of output 0; JOB1...
///
/// Loading outside what `AreaOp::needs` asked for is safe, but gives an arbitrary value.
/// A helper function that loads or stores takes `IMAGES` too, and is called with `PASS_IMAGES`.
struct ClLaunch {
  /// The whole program, and the name of the kernel in it. Each program is built once.
  std::string_view source;
  std::string_view kernel;
  std::vector<ClDefine> defines{};
  /// Work-items along each axis. They are rounded up to whole groups.
  std::array<std::int64_t, 3> items{1, 1, 1};
  /// The work-group's size. Left at zero, the engine chooses.
  std::array<std::int64_t, 3> group{0, 0, 0};
};

/// One piece of an op's work on an OpenCL device. It may hold many slices, whether or not the op is volumetric.
/// It is valid until `cl_process()` returns, and only the engine implements it.
///
/// The engine may also run `cl_process()` on a stand-in for the device, to learn which programs to build ahead. There,
/// `summary` and `download` end the call with an exception, so an op never sees made-up data. A program that is first
/// launched after one of them is built only when it is needed.
class ClJob {
public:
  /// The part of an output to fill, or the pixels that a ReductionOp is to look at.
  virtual Region region(std::size_t output = 0) const = 0;

  /// Whether to use this kernel that was tuned for GPUs, rather than a plain one that runs anywhere: the device is a
  /// GPU, and has room for the kernel's work-group, `local_bytes` of local memory, and `argument_bytes` of arguments
  /// after `IMAGES`. Every device takes 256 bytes of those.
  virtual bool suits(const ClLaunch& tuned, std::size_t local_bytes, std::size_t argument_bytes = 0) = 0;

  /// A copy of memory that the op keeps unchanged for its whole life. It is sent once per render.
  virtual ClBuffer table(std::span<const std::byte> constant) = 0;
  /// A copy of memory that was made for this job.
  virtual ClBuffer upload(std::span<const std::byte> bytes) = 0;
  /// Uninitialised memory.
  virtual ClBuffer scratch(std::size_t bytes) = 0;

  /// Queues a kernel, to run after those before it. The arguments are those that follow `IMAGES`.
  virtual void launch(const ClLaunch& launch, std::initializer_list<ClArgument> arguments = {}) = 0;

  /// As in Job. The object is on the host, so the op uploads what its kernels need of it.
  virtual const std::any& summary(std::size_t index = 0) const = 0;
  /// Waits for the kernels before it, and copies `bytes.size()` bytes from `offset` in a buffer to the host.
  virtual void download(ClBuffer buffer, std::span<std::byte> bytes, std::size_t offset = 0) = 0;

protected:
  ~ClJob() = default;
};

}  // namespace kiln
