#include "ops/rank/network.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <span>
#include <utility>

namespace kiln::rank {
namespace {

/// Each value has a number of its own until registers are assigned.
using Values = std::vector<int>;

Values every_other(const Values& values, std::size_t first) {
  Values some;
  for (std::size_t i = first; i < values.size(); i += 2) some.push_back(values[i]);
  return some;
}

/// Records the exchanges of a network. It makes each only once, so pixels that sort the same row share that work.
class NetworkRecorder {
public:
  NetworkRecorder(const Neighbourhood& window, const Triple& pixels, Span ranks)
      : window_(window), ranks_(ranks), extent_(window.size()) {
    for (std::size_t axis = 0; axis < 3; ++axis) extent_[axis] += pixels[axis] - 1;
    value_count_ = input_count();
    select({}, pixels, {});
  }

  /// The first values are the points of the box that the neighbourhoods cover, line by line.
  int input_count() const { return extent_[0] * extent_[1] * extent_[2]; }
  Triple point_of(int input) const {
    return {input % extent_[0], input / extent_[0] % extent_[1], input / extent_[0] / extent_[1]};
  }
  int value_count() const { return value_count_; }
  const std::vector<Network::Stage>& stages() const { return stages_; }

private:
  /// What is known of the inputs that some pixels have in common.
  struct Common {
    Values inputs;
    /// Those that may still have one of the ranks, in ascending order, and how many were dropped below them.
    Values candidates;
    int dropped = 0;
  };

  void select(const Triple& first, const Triple& pixels, const Common& known) {
    Common common{inputs_shared_by(first, pixels), {}, known.dropped};
    Values added;
    std::ranges::set_difference(common.inputs, known.inputs, std::back_inserter(added));
    common.candidates = merged(known.candidates, sorted(added));
    drop_extremes(common);

    const std::size_t axis = pixels[2] > 1 ? 2 : pixels[1] > 1 ? 1 : 0;
    if (pixels[axis] == 1) {
      stages_.push_back({first, common.inputs, std::exchange(pending_, {}), common.candidates});
      return;
    }
    Triple half = pixels, middle = first;
    half[axis] /= 2;
    middle[axis] += half[axis];
    select(first, half, common);
    half[axis] = pixels[axis] - half[axis];
    select(middle, half, common);
  }

  Values inputs_shared_by(const Triple& first, const Triple& pixels) const {
    std::vector<int> readers(input_count());
    for (const Triple& pixel : Neighbourhood{Shape::box, pixels}.points()) {
      for (Triple point : window_.points()) {
        for (std::size_t axis = 0; axis < 3; ++axis) point[axis] += first[axis] + pixel[axis];
        ++readers[(point[2] * extent_[1] + point[1]) * extent_[0] + point[0]];
      }
    }
    Values shared;
    for (int input = 0; input < input_count(); ++input) {
      if (readers[input] == pixels[0] * pixels[1] * pixels[2]) shared.push_back(input);
    }
    return shared;
  }

  /// Each input that is still to come can raise the rank of a candidate by one at most.
  void drop_extremes(Common& common) const {
    Values& candidates = common.candidates;
    const int to_come = window_.count() - static_cast<int>(common.inputs.size());
    const int too_low = std::max(ranks_.start - common.dropped - to_come, 0);
    candidates.resize(std::min<std::size_t>(candidates.size(), ranks_.end() - common.dropped));
    candidates.erase(candidates.begin(), candidates.begin() + too_low);
    common.dropped += too_low;
  }

  Values sorted(std::span<const int> inputs) {
    if (inputs.size() < 2) return {inputs.begin(), inputs.end()};
    const std::size_t cut = cut_of(inputs);
    const Values first = sorted(inputs.first(cut));
    return merged(first, sorted(inputs.subspan(cut)));
  }

  /// Cuts near the middle, and between slices or else between lines, because other pixels sort those too.
  std::size_t cut_of(std::span<const int> inputs) const {
    const std::size_t middle = inputs.size() / 2;
    for (const int length : {extent_[0] * extent_[1], extent_[0]}) {
      for (std::size_t distance = 0; distance < middle; ++distance) {
        for (const std::size_t cut : {middle - distance, inputs.size() - middle + distance}) {
          if (inputs[cut - 1] / length != inputs[cut] / length) return cut;
        }
      }
    }
    return middle;
  }

  /// Batcher's odd-even merge, for any two lengths.
  Values merged(const Values& a, const Values& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    Values all;
    if (a.size() + b.size() == 2) {
      append_in_order(all, a[0], b[0]);
      return all;
    }
    const Values even = merged(every_other(a, 0), every_other(b, 0));
    const Values odd = merged(every_other(a, 1), every_other(b, 1));
    all.push_back(even[0]);
    for (std::size_t i = 0; i < odd.size() || i + 1 < even.size(); ++i) {
      if (i < odd.size() && i + 1 < even.size()) {
        append_in_order(all, odd[i], even[i + 1]);
      } else {
        all.push_back(i < odd.size() ? odd[i] : even[i + 1]);
      }
    }
    return all;
  }

  void append_in_order(Values& values, int a, int b) {
    const auto [entry, is_new] = lows_.try_emplace(std::minmax(a, b), value_count_);
    const int low = entry->second, high = low + 1;
    if (is_new) {
      pending_.push_back({a, b, low, high});
      value_count_ += 2;
    }
    values.insert(values.end(), {low, high});
  }

  const Neighbourhood& window_;
  Span ranks_;
  Triple extent_;
  int value_count_ = 0;
  /// For each pair of values that has been compared, the lesser. The greater has the next number.
  std::map<std::pair<int, int>, int> lows_;
  std::vector<Network::Exchange> pending_;
  std::vector<Network::Stage> stages_;
};

}  // namespace

/// It goes through the recording backward. A value takes a register where it is last read, and frees it where it is
/// written. An exchange whose results have no register by then is not needed.
Network::Network(const Neighbourhood& window, const Triple& pixels, Span ranks) : pixels(pixels) {
  const NetworkRecorder recording{window, pixels, ranks};
  stages = recording.stages();
  std::vector<int> places(recording.value_count(), nowhere), free_places;
  for (int input = 0; input < recording.input_count(); ++input) {
    inputs.push_back(recording.point_of(input));
    places[input] = input;
  }
  const auto read = [&](int& value) {
    if (places[value] == nowhere) {
      if (free_places.empty()) free_places.push_back(recording.input_count() + registers++);
      places[value] = free_places.back();
      free_places.pop_back();
    }
    value = places[value];
  };
  const auto write = [&](int& value) {
    value = places[value];
    if (value != nowhere) free_places.push_back(value);
  };
  const auto is_unused = [](const Exchange& exchange) { return exchange.low == nowhere && exchange.high == nowhere; };

  for (std::size_t s = stages.size(); s-- > 0;) {
    Stage& stage = stages[s];
    std::ranges::for_each(stage.selected, read);
    for (std::size_t e = stage.exchanges.size(); e-- > 0;) {
      Exchange& exchange = stage.exchanges[e];
      write(exchange.low);
      write(exchange.high);
      if (is_unused(exchange)) continue;
      read(exchange.a);
      read(exchange.b);
    }
    std::erase_if(stage.exchanges, is_unused);
  }
}

int Network::operations() const {
  int count = 0;
  for (const Stage& stage : stages) {
    for (const Exchange& exchange : stage.exchanges) {
      count += (exchange.low != nowhere ? 1 : 0) + (exchange.high != nowhere ? 1 : 0);
    }
  }
  return count;
}

}  // namespace kiln::rank
