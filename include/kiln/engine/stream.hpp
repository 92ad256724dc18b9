#pragma once

#include <kiln/engine/image_info.hpp>
#include <kiln/engine/value_table.hpp>
#include <kiln/engine/view.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace kiln {

/// What a file holds besides the image that a reader yields.
struct FileContents {
  /// The levels of its mip chain or pyramid, each of which `load level=N` reads. An untouched copy keeps them all.
  std::int64_t levels = 1;
  /// If its pages differ too much to be slices of one image: how many there are. The reader then yields the first,
  /// and `load page=N` each.
  std::int64_t unlike_pages = 0;
  /// Any other pixels that the reader leaves out, as "its other 4 frames". kiln refuses to save over such a file.
  std::string unread{};
};

/// Yields an image band by band, as a file does. A band is packed, and holds whole rows of one slice or whole slices.
/// Unless it has a `tile_size`, calls never overlap, but may come from different threads.
class Reader {
public:
  virtual ~Reader() = default;

  /// The same on every call.
  virtual const ImageInfo& info() const = 0;

  /// Whether bands may be asked for in any order and with gaps. Otherwise each follows the last, from the first row;
  /// they stop once the render has what it needs.
  virtual bool seekable() const { return false; }

  /// The files that it reads besides those that its node's parameters name. A cache watches them for changes.
  virtual std::vector<std::filesystem::path> other_files() const { return {}; }

  /// Fills the band, which has the format of `info()`, or throws Error.
  virtual void read(const Pixels& band) = 0;

  /// The same on every call.
  virtual FileContents contents() const { return {}; }

  /// For a file that is stored in tiles, strips or chunks, which can be read apart: their width, height and depth.
  /// They are counted from the corner of the bounds. `read` is then asked for boxes of whole tiles, cut to the bounds,
  /// in any order and from many threads at once. The rows of such a box need not be packed.
  virtual std::optional<std::array<std::int64_t, 3>> tile_size() const { return std::nullopt; }
};

/// Takes an image, or each level of a mip chain, band by band. A level's bands are like a Reader's and come in order,
/// but the levels are interleaved. Destroying a writer that was not finished abandons its work.
class Writer {
public:
  virtual ~Writer() = default;

  /// The band is valid during the call. Calls never overlap, but may come from different threads.
  virtual void write(std::size_t level, const ConstPixels& band) = 0;

  /// Called after the last band. Whatever can fail must have failed by the time it returns.
  virtual void finish() = 0;

  /// Called once every writer of the render has finished: the moment to give a file its name.
  virtual void publish() {}
};

/// Takes the values of a node, as a file does. Destroying a writer that was not published abandons its work.
class TableWriter {
public:
  virtual ~TableWriter() = default;

  /// Called once. Whatever can fail must have failed by the time it returns.
  virtual void write(const ValueTable& table) = 0;

  /// Called once every writer of the render has finished: the moment to give a file its name.
  virtual void publish() {}
};

/// Opens a TableWriter. It is called when the render starts, before anything is computed.
using OpenTableWriter = std::function<std::unique_ptr<TableWriter>()>;

}  // namespace kiln
