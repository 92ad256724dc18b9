#include "kernels/measure.hpp"
#include "ops/measure/tally.hpp"

#include <kiln/engine/interval.hpp>

#include <algorithm>
#include <bit>

namespace kiln::measure {
namespace {

/// The size of the device's hash table follows that of the job. At most half of its slots are used.
constexpr std::int64_t voxels_per_slot = 32, fewest_slots = 256, most_slots = 1 << 18;
/// A work-item adds up this many samples in 64 bits, which have room for 256.
constexpr std::int64_t voxels_per_item = 128;
/// An object is usually met in several slices in a row, so a work-item that takes them all writes less often.
constexpr std::int64_t most_slices_per_item = 8;

/// What the kernel has to say besides the rows.
struct Status {
  /// If this is more than half of the slots, it has given up.
  std::uint32_t labels = 0;
  /// The bits of a sample that is no label, or 0.
  std::uint32_t bad_sample = 0;
};

std::array<Region, 2> halves_of(const Region& part) {
  const auto [start, length] = part.depth > 1    ? std::pair{&Region::z, &Region::depth}
                               : part.height > 1 ? std::pair{&Region::y, &Region::height}
                                                 : std::pair{&Region::x, &Region::width};
  Region first = part, second = part;
  first.*length /= 2;
  second.*start += first.*length;
  second.*length -= first.*length;
  return {first, second};
}

/// A hash table of rows on the device. A part of the job that has too many labels for it is done in halves.
class DeviceRows {
public:
  DeviceRows(const Tally& tally, ClJob& job)
      : tally_(tally),
        job_(job),
        slots_(std::bit_floor<std::uint32_t>(
            std::clamp(job.region().pixels() / voxels_per_slot, fewest_slots, most_slots))),
        table_(job.scratch(table_bytes())),
        used_slots_(job.scratch(slots_ / 2 * sizeof(std::uint32_t))),
        found_(job.scratch(slots_ / 2 * row_bytes(tally))) {}

  static std::size_t row_bytes(const Tally& tally) { return sizeof(Shape) + tally.channels * sizeof(Intensity); }

  void tally_into(LabelRows& rows, const Region& part) {
    const Status status = fill_table(part);
    label_of(status.bad_sample, tally_.samples);  // This throws the error for it.
    if (status.labels > slots_ / 2) {
      for (const Region& half : halves_of(part)) tally_into(rows, half);
    } else if (status.labels > 0) {
      fetch_into(rows, status.labels);
    }
  }

private:
  /// The status comes first, and then the shapes of all slots, and then their intensities.
  std::size_t table_bytes() const { return sizeof(Status) + slots_ * row_bytes(tally_); }

  ClLaunch kernel(std::string_view name, const std::array<std::int64_t, 3>& items) const {
    return {.source = kernels::measure,
            .kernel = name,
            .defines = {{"INTENSITIES", static_cast<std::int64_t>(tally_.channels)}},
            .items = items};
  }

  Status fill_table(const Region& part) {
    const auto words = static_cast<int>(table_bytes() / sizeof(std::uint32_t));
    job_.launch(kernel("clear_rows", {words, 1, 1}), {table_, words});

    const auto int4 = [](auto... numbers) {
      return std::array<std::int32_t, 4>{static_cast<std::int32_t>(numbers)...};
    };
    const std::int64_t slices = std::min(part.depth, most_slices_per_item), rows = voxels_per_item / slices;
    const Region& bounds = tally_.bounds;
    job_.launch(kernel("tally_labels", {part.width, divide_up(part.height, rows), divide_up(part.depth, slices)}),
                {table_, used_slots_, slots_, static_cast<int>(tally_.samples), int4(bounds.x, bounds.y, bounds.z),
                 int4(part.x, part.y, part.z), int4(part.right(), part.bottom(), part.back()), int4(1, rows, slices)});
    Status status;
    job_.download(table_, std::as_writable_bytes(std::span{&status, 1}));
    return status;
  }

  void fetch_into(LabelRows& rows, std::uint32_t labels) {
    job_.launch(kernel("gather_rows", {labels, 1, 1}), {table_, used_slots_, slots_, found_, labels});
    std::vector<Shape> shapes(labels);
    std::vector<Intensity> intensities(labels * tally_.channels);
    job_.download(found_, std::as_writable_bytes(std::span{shapes}));
    if (!intensities.empty())
      job_.download(found_, std::as_writable_bytes(std::span{intensities}), labels * sizeof(Shape));
    rows.merge(shapes, intensities);
  }

  const Tally& tally_;
  ClJob& job_;
  std::uint32_t slots_;
  /// The table, the numbers of its slots that are in use, and the rows of those slots without gaps.
  ClBuffer table_, used_slots_, found_;
};

}  // namespace

void tally_on_device(const Tally& tally, ClJob& job, LabelRows& rows) {
  DeviceRows{tally, job}.tally_into(rows, job.region());
}

std::size_t device_scratch_bytes(const Tally& tally) {
  const std::size_t bytes_per_slot = DeviceRows::row_bytes(tally) * 3 / 2 + sizeof(std::uint32_t) / 2;
  return divide_up(static_cast<std::int64_t>(bytes_per_slot), voxels_per_slot);
}

}  // namespace kiln::measure
