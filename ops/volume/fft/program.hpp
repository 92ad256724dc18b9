#pragma once

#include "ops/volume/fft/blocks.hpp"

#include <kiln/engine/cl_job.hpp>

namespace kiln::volume::fft {

/// An OpenCL program that starts with kernels/fft.cl, set up for some blocks. A work-group transforms a strip of
/// neighbouring columns or rows in local memory. The plain version has groups of one item, and strips of one line.
class Program {
public:
  /// It is tuned if all the named kernels suit the device.
  Program(ClJob& job, std::string_view source, const Blocks& blocks, std::initializer_list<std::string_view> kernels);

  int columns_per_group() const { return columns_; }
  /// The groups that it takes to cover a window.
  std::int64_t column_strips() const { return blocks_.rows.length / columns_; }
  std::int64_t row_strips() const { return blocks_.columns.length / rows_; }
  /// The neighbouring frequencies that a group convolves along z.
  int frequencies_per_group() const { return frequencies_; }

  /// The launch of a kernel with this many groups along x and y.
  ClLaunch groups(std::string_view kernel, std::int64_t across, std::int64_t down = 1) const;

private:
  std::string_view source_;
  const Blocks& blocks_;
  int group_ = 1, columns_, rows_, frequencies_;
};

}  // namespace kiln::volume::fft
