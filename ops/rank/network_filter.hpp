#pragma once

#include "ops/rank/network.hpp"
#include "ops/rank/selection.hpp"

#include <kiln/engine/area_op.hpp>

#include <memory>
#include <string>

namespace kiln::rank {

/// The method of Percentile for small neighbourhoods. The CPU interprets a Network on runs of a row, and a GPU gets it
/// as source code.
///
/// Without weights, the network selects the one rank that is wanted. With weights that rank is not known beforehand, so
/// a binary search follows, which adds up the weights below each candidate. For floats the network sorts the
/// neighbourhood to give the candidates. For bytes they are simply the 256 levels.
class NetworkFilter {
public:
  /// Whether the neighbourhood is small enough to be quicker this way than with histograms.
  static bool takes(const Neighbourhood& window, const Selection& selection);

  NetworkFilter(const Neighbourhood& window, const Selection& selection, const Format& format);

  /// As in AreaLayout.
  double work() const;
  void process(Job& job) const;

  /// Whether the kernel is fit for this device.
  bool suits(ClJob& job) const;
  void launch_unless(ClJob& job, ClBuffer skip) const;

private:
  /// A network, and the source of the kernel that runs it.
  struct Program {
    Network network;
    std::string source;
  };

  /// The pixels that a work-group computes, and the bytes of local memory that their input takes.
  struct GroupBlock {
    Triple pixels;
    std::size_t bytes = 0;
  };

  static std::shared_ptr<const Program> program_for(const Neighbourhood& window, Span ranks);

  template <class Key, bool Weighted>
  void process_as(Job& job) const;

  GroupBlock group_block() const;
  ClLaunch launch_for(const Region& output) const;

  Neighbourhood window_;
  Selection selection_;
  int colours_, channels_;
  std::shared_ptr<const Program> program_;
};

}  // namespace kiln::rank
