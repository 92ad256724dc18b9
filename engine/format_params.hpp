#pragma once

#include <kiln/engine/file_format.hpp>

#include <deque>
#include <string>
#include <vector>

namespace kiln {

/// The ops whose parameters file formats add to.
enum class FileOp : std::uint8_t { load, save };

constexpr std::string_view op_name(FileOp op) { return op == FileOp::load ? "load" : "save"; }

/// The parameters of `load` or `save`: the op's own, and then those of all formats. Where several declare a name, the
/// first gives its help and its initial value, and it takes any value that one of them takes.
class MergedParams {
public:
  /// Throws Error if a format's declaration is wrong, or has the name of a parameter with another type.
  MergedParams(FileOp op, std::span<const Param> own, const std::vector<FileFormat>& formats);
  MergedParams(const MergedParams&) = delete;
  MergedParams& operator=(const MergedParams&) = delete;

  std::span<const Param> all() const { return params_; }

private:
  void add(const Param& param);

  std::vector<Param> params_;
  /// The texts that the merged `choices` point to.
  std::deque<std::string> choices_;
};

/// Throws Error if a new format declares a parameter that the op handles alike for all the `known` formats.
void refuse_common_params(FileOp op, std::span<const Param> own, const FileFormat& format,
                          const std::vector<FileFormat>& known);

}  // namespace kiln
