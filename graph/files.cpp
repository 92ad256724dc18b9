#include <kiln/graph/files.hpp>

#include "graph/plan/describe.hpp"

#include <algorithm>
#include <array>

namespace kiln {

std::vector<std::filesystem::path> files_loaded_by(const Node& node, const Sandbox& sandbox) {
  Dag alone{.nodes = {NodeAccess::data(node)}};
  DagNode& loader = alone.nodes.front();
  if (is_save(loader)) return {};
  std::vector<std::filesystem::path> files = files_named_by(loader.params);
  if (files.empty()) return {};

  // Without its inputs, nothing but the node's own files is opened.
  std::ranges::fill(loader.inputs, std::nullopt);
  const DescribeContext context{.warn = [](const std::string& /*message*/) {},
                                .sandbox = sandbox,
                                .run_now = [](const Steps& /*steps*/) { throw Error("no pixels are to be read"); }};
  try {
    const Description description = describe(alone, std::array<std::size_t, 1>{0}, context);
    for (const Step& step : description.steps.all) {
      const auto* read = step.as<ReadStep>();
      if (read != nullptr)
        files.insert(files.end(), read->stream->other_files().begin(), read->stream->other_files().end());
    }
  } catch (const Error&) {
    return files;  // A render reports the cause, if it is more than the missing inputs.
  }
  return files;
}

}  // namespace kiln
