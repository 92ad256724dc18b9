#pragma once

#include <kiln/engine/params.hpp>
#include <kiln/support/byte_source.hpp>

#include <memory>

namespace kiln::io {

/// A loader's other name for `path`.
inline constexpr Param uri_param{.name = "uri",
                                 .type = ParamType::path,
                                 .example = "file:///photos/harbour.jpg",
                                 .doc = "In place of the path: a data: or file: URI. Nothing is fetched."};

/// What a loader reads: a file, standard input or a URI. Readers need to seek and to start again, so whatever is not
/// a file is first copied into one, which lasts as long as any copy of the Source.
class Source {
public:
  explicit Source(const std::string& location);
  /// From the parameters `uri` and `path`, of which the first wins.
  explicit Source(const Params& loader);

  /// A file is opened anew each time, so that it is read as it is by then.
  std::shared_ptr<ByteSource> open() const { return copy_ ? copy_ : file_source(file_); }
  const std::filesystem::path& file() const { return file_; }
  /// What messages call it.
  const std::filesystem::path& name() const { return name_; }

private:
  std::filesystem::path file_, name_;
  std::shared_ptr<ByteSource> copy_;
};

/// The settings by which another loader reads the same.
std::vector<Setting> source_settings(const Params& loader);

}  // namespace kiln::io
