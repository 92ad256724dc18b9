#include "engine/compute/gather_plan.hpp"

#include "engine/compute/pieces.hpp"

#include <algorithm>

namespace kiln {

GatherPlan::GatherPlan(const Computation& computation, const Region& tile, bool may_share)
    : pieces_(cpu_pieces(computation, tile)), inputs_(computation.sizing_inputs()) {
  // Shared pixels come from memory rather than from a cache, so sharing must save this factor.
  constexpr double least_saving = 3;

  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    Input& input = inputs_[i];
    Region all;
    double pixels = 0;
    for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
      const Region& needs = input.needs.emplace_back(computation.needs(i, pieces_.tile(piece)));
      all = enclosing(all, needs);
      pixels += volume_of(needs);
    }
    const bool saves_time = pixels >= least_saving * volume_of(all) && is_costly_to_gather(pixels, computation, tile);
    if (may_share && saves_time) input.shared = all;
  }
}

double GatherPlan::shared_pixels() const {
  double pixels = 0;
  for (const Input& input : inputs_) pixels += volume_of(input.shared);
  return pixels;
}

double GatherPlan::gathered_pixels() const {
  double pixels = shared_pixels();
  for (std::size_t piece = 0; piece < pieces_.size(); ++piece) pixels += own_pixels(piece);
  return pixels;
}

double GatherPlan::most_pixels_of_a_piece() const {
  double most = 0;
  for (std::size_t piece = 0; piece < pieces_.size(); ++piece) most = std::max(most, own_pixels(piece));
  return most;
}

double GatherPlan::own_pixels(std::size_t piece) const {
  double pixels = 0;
  for (const Input& input : inputs_) pixels += input.shared.empty() ? volume_of(input.needs[piece]) : 0;
  return pixels;
}

bool is_costly_to_gather(double pixels, const Computation& computation, const Region& region) {
  // Gathering a sample takes about as long as four operations, and a quarter more time is noticed.
  constexpr double operations_per_sample = 4, noticed_share = 0.25;
  const Computation::Traits& traits = computation.traits();
  return pixels * traits.channels * operations_per_sample > volume_of(region) * traits.work * noticed_share;
}

}  // namespace kiln
