#pragma once

#include "ops/rank/extremum.hpp"

namespace kiln::rank {

/// An extremum over a line along y or z, by the method of van Herk, Gil and Werman. It takes three comparisons for each
/// sample, however long the line is.
///
/// The outputs are taken in blocks as long as the line. The lines of a block all contain one voxel, the pivot. One
/// sweep goes back from the pivot and another goes on from it, and each output combines a running extremum of both.
class RunningExtremum final : public AreaOp {
public:
  /// The filter is a box whose sides are 1, except that along y or z.
  RunningExtremum(Reading input, const Extremum& filter, ImageInfo output);

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  Reading input_;
  Extremum filter_;
  Neighbourhood window_;
  ImageInfo output_;
  bool along_z_;
};

}  // namespace kiln::rank
