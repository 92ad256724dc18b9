#include "cli/compare/row_reader.hpp"

#include "cli/stop_signals.hpp"

#include <algorithm>

namespace kiln::cli {
namespace {

/// Rows are handed over in runs of about this many samples, and this many runs may wait.
constexpr std::size_t samples_per_run = 1 << 16, most_ready_runs = 4;

}  // namespace

RowReader::RowReader(const Node& node, const Region& region, SampleMapping mapping, const EngineOptions& options)
    : mapping_(std::move(mapping)),
      row_length_(region.width * mapping_.channels.size()),
      thread_(&RowReader::scan, this, node, region, options) {}

RowReader::~RowReader() {
  {
    const std::scoped_lock lock{mutex_};
    abandoned_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

std::span<double> RowReader::next() {
  if (given_ == rows_.size()) {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return !ready_.empty() || failure_; });
    if (failure_) std::rethrow_exception(failure_);
    rows_ = std::move(ready_.front());
    ready_.pop_front();
    given_ = 0;
    changed_.notify_all();
  }
  given_ += row_length_;
  return std::span{rows_}.subspan(given_ - row_length_, row_length_);
}

const Report& RowReader::finish() {
  thread_.join();
  if (failure_) std::rethrow_exception(failure_);
  return report_;
}

void RowReader::scan(const Node& node, const Region& region, const EngineOptions& options) try {
  const auto is_wanted = [this](double /*done*/) {
    const std::scoped_lock lock{mutex_};
    return !abandoned_ && !StopSignals::stop_asked();
  };
  Engine{options}.scan(node, [this](const ConstPixels& band) { hand_over(band); },
                       {.region = region, .format = mapping_.format, .progress = is_wanted, .report = &report_});
} catch (...) {
  const std::scoped_lock lock{mutex_};
  failure_ = std::current_exception();
  changed_.notify_all();
}

void RowReader::hand_over(const ConstPixels& band) {
  const Region& all = band.region;
  const std::int64_t rows_per_run = std::max<std::size_t>(samples_per_run / row_length_, 1);
  for (std::int64_t z = all.z; z < all.back(); ++z) {
    for (std::int64_t y = all.y; y < all.bottom(); y += rows_per_run) {
      std::vector<double> run =
          mapping_.samples_of(band.part(intersection(all, {all.x, y, z, all.width, rows_per_run})));
      std::unique_lock lock{mutex_};
      changed_.wait(lock, [&] { return ready_.size() < most_ready_runs || abandoned_; });
      if (abandoned_ || StopSignals::stop_asked()) throw Cancelled{};
      ready_.push_back(std::move(run));
      changed_.notify_all();
    }
  }
}

}  // namespace kiln::cli
