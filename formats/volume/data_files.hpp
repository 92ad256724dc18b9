#pragma once

#include <kiln/engine/file_format.hpp>

#include <initializer_list>

namespace kiln::io {

/// Whether a loader reads standard input, a data: URI or memory, which have neither a name nor a folder.
bool reads_unnamed_file(const LoadRequest& request);

/// Finds the files that a header names for its data. The header may come from a stranger, who must not get the content
/// of other files, so they have to lie in the header's folder or below it, or in `load`'s parameter `data-folder`.
class DataFiles {
public:
  /// Throws Error unless the header's name has one of the endings, which are in lower case. So a header cannot pose as
  /// a picture to read its neighbours. One without a name, as from standard input, needs `data-folder`.
  DataFiles(const LoadRequest& header, std::initializer_list<std::string_view> endings);

  /// Where a name leads. Throws Error, without opening the file, if that is not allowed.
  std::filesystem::path find(const std::filesystem::path& name) const;

private:
  /// Where relative names start.
  std::filesystem::path folder_;
  /// A file must lie in any one of these, and in the user's sandbox too.
  std::vector<Sandbox> allowed_;
  Sandbox sandbox_;
};

}  // namespace kiln::io
