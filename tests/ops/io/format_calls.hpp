#pragma once

#include "ops/io/format_choice.hpp"
#include "tests/ops/io/files.hpp"

#include <kiln/engine/registry.hpp>

// Calls a format's reader or writer directly, as `load` and `save` do, but with no name for the bytes.

namespace kiln::test {

inline Params params_of_op(std::string_view op, const std::vector<Setting>& settings = {}) {
  Params params{find_op(op).params};
  for (const Setting& setting : settings) params.set(setting.name, setting.value);
  return params;
}

inline std::unique_ptr<Reader> open_reader(const std::shared_ptr<ByteSource>& source,
                                           const std::vector<Setting>& settings = {}) {
  return io::format_for_loading(*source).open({.path = source->path(),
                                               .params = params_of_op("load", settings),
                                               .warn = [](const std::string& /*warning*/) {},
                                               .source = source});
}

/// `name` chooses the format. The image must be in one that it stores.
inline void write_to_sink(const std::shared_ptr<ByteSink>& sink, const std::string& name, const ImageInfo& info,
                          const ConstPixels& pixels, std::vector<Setting> settings = {}) {
  settings.push_back({"path", name});
  const auto writer = io::format_for_saving(name).create(
      {.target = name, .levels = {info}, .params = params_of_op("save", settings), .sink = sink});
  writer->write(0, pixels);
  writer->finish();
}

}  // namespace kiln::test
