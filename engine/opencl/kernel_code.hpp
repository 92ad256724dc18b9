#pragma once

#include "engine/opencl/codegen.hpp"

#include <memory>
#include <mutex>
#include <vector>

namespace kiln {

/// The formats and edge rules of the images that a hand-written kernel loads and stores.
struct KernelImages {
  /// The format of one image in memory, and the format in which the kernel sees it.
  struct Image {
    Format stored, computed;
    /// These two are used only for an input. KernelInput explains them.
    Edge edge = Edge::none;
    bool is_mirrored_once = false;

    friend bool operator==(const Image&, const Image&) = default;
  };
  std::vector<Image> inputs, outputs;
  /// Whether a kernel without outputs is given `JOB` all the same.
  bool has_job_region = false;

  friend bool operator==(const KernelImages&, const KernelImages&) = default;
};

/// The generated code of one computation, which is written when it is first asked for. Recent texts are cached, because
/// writing one takes as long as running a small kernel. It may be used from many threads.
class KernelCode {
public:
  /// The code is the `area_prelude` of the images. A `program` takes the place of the conversion of their one output,
  /// or, if they have no output, is a `point_kernel`. It must outlive this object.
  explicit KernelCode(KernelImages images, const PixelProgram* program = nullptr)
      : images_(std::move(images)), program_(program) {}

  const GeneratedCode& get() const;

private:
  KernelImages images_;
  const PixelProgram* program_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const GeneratedCode> code_;
};

}  // namespace kiln
