#include "engine/opencl/kernel_code.hpp"

#include <algorithm>
#include <list>
#include <optional>

namespace kiln {
namespace {

GeneratedCode write_code(const KernelImages& images, const PixelProgram* program) {
  if (program != nullptr && images.outputs.empty()) return point_kernel(*program);
  std::vector<KernelInput> loads;
  std::vector<PixelProgram> stores;
  for (const auto& input : images.inputs)
    loads.push_back({PixelProgram::conversion(input.stored, input.computed), input.edge, input.is_mirrored_once});
  for (const auto& output : images.outputs)
    stores.push_back(program != nullptr ? *program : PixelProgram::conversion(output.computed, output.stored));
  return area_prelude(loads, stores, images.has_job_region);
}

/// Code with the right text. The constants of its program may be those of another program of the same shape.
std::shared_ptr<const GeneratedCode> recent_code(const KernelImages& images, const PixelProgram* program) {
  /// Generated code, with what it was made for.
  struct Entry {
    KernelImages images;
    std::optional<PixelProgram> program;
    std::shared_ptr<const GeneratedCode> code;
  };
  constexpr std::size_t most_kept = 64;  // more than a large graph has kinds of kernel
  static std::mutex mutex;
  static std::list<Entry> latest_first;

  const std::scoped_lock lock{mutex};
  const auto known = std::ranges::find_if(latest_first, [&](const Entry& entry) {
    if (entry.images != images) return false;
    return program != nullptr ? entry.program && entry.program->has_shape_of(*program) : !entry.program;
  });
  if (known != latest_first.end()) {
    latest_first.splice(latest_first.begin(), latest_first, known);
  } else {
    latest_first.push_front({images, program != nullptr ? std::optional{*program} : std::nullopt,
                             std::make_shared<const GeneratedCode>(write_code(images, program))});
    if (latest_first.size() > most_kept) latest_first.pop_back();
  }
  return latest_first.front().code;
}

}  // namespace

const GeneratedCode& KernelCode::get() const {
  const std::scoped_lock lock{mutex_};
  if (code_) return *code_;
  std::shared_ptr<const GeneratedCode> recent = recent_code(images_, program_);
  if (program_ == nullptr) return *(code_ = std::move(recent));
  const auto own = std::make_shared<GeneratedCode>(*recent);
  std::ranges::copy(program_->constants(), own->constants.data() + own->first_program_constant);
  return *(code_ = own);
}

}  // namespace kiln
