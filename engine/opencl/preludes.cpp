#include "engine/opencl/preludes.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace kiln {
namespace {

GeneratedCode write_prelude(const KernelImages& images) {
  std::vector<KernelInput> loads;
  std::vector<PixelProgram> stores;
  for (const auto& input : images.inputs)
    loads.push_back({PixelProgram::conversion(input.stored, input.computed), input.edge});
  for (const auto& output : images.outputs) stores.push_back(PixelProgram::conversion(output.computed, output.stored));
  return area_prelude(loads, stores);
}

}  // namespace

std::shared_ptr<const GeneratedCode> prelude_for(const KernelImages& images) {
  using Entry = std::pair<KernelImages, std::shared_ptr<const GeneratedCode>>;
  constexpr std::size_t most_kept = 32;  // more than a large graph has pairs of formats
  static std::mutex mutex;
  static std::list<Entry> latest_first;

  const std::scoped_lock lock{mutex};
  const auto known = std::ranges::find(latest_first, images, &Entry::first);
  if (known != latest_first.end()) {
    latest_first.splice(latest_first.begin(), latest_first, known);
  } else {
    latest_first.emplace_front(images, std::make_shared<const GeneratedCode>(write_prelude(images)));
    if (latest_first.size() > most_kept) latest_first.pop_back();
  }
  return latest_first.front().second;
}

}  // namespace kiln
