// The module kiln._core: as little as lets the typed Python beside it use the library. kiln/_core.pyi describes it.
// Arrays come through the buffer protocol, so one build serves every release of NumPy.

#include "interruptible.hpp"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <unistd.h>
#include <kiln/kiln.hpp>

#include <algorithm>

namespace kiln::python {
namespace {

namespace py = pybind11;

using Box = std::array<std::int64_t, 6>;
using Spacing = std::optional<std::array<double, 3>>;
using NamedValue = std::pair<std::string, std::variant<double, std::string, std::vector<double>>>;

Region region_of(const Box& box) { return {box[0], box[1], box[2], box[3], box[4], box[5]}; }

py::tuple box_of(const Region& r) { return py::make_tuple(r.x, r.y, r.z, r.width, r.height, r.depth); }

/// Text may hold a file's name, which need not be UTF-8.
py::str text_of(std::string_view text) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeFSDefaultAndSize(text.data(), std::ssize(text)));
}

Format format_of(int channels, int type, int light) {
  Format format{.colours = channels, .light = static_cast<Light>(light), .type = static_cast<SampleType>(type)};
  if (!format.is_data() && channels % 2 == 0) {
    format.colours = channels - 1;
    format.alpha = Alpha::straight;
  }
  return format;
}

/// An array with the axes z, y, x and c, as the pixels of a region. The caller keeps it alive.
Pixels pixels_of(const py::buffer& array, const Region& region, const Format& format, bool writable) {
  const py::buffer_info buffer = array.request(writable);
  const std::vector<py::ssize_t> shape{region.depth, region.height, region.width, format.channels()};
  if (buffer.shape != shape || buffer.itemsize != static_cast<py::ssize_t>(size_of(format.type))) {
    throw Error("an array is not the " + to_string(region) + " of " + to_string(format) + " that it was said to be");
  }
  return {static_cast<std::byte*>(buffer.ptr), region, format, buffer.strides[1], buffer.strides[0]};
}

Argument argument_of(const NamedValue& setting) {
  return {setting.first, std::visit([](const auto& held) { return Value{held}; }, setting.second)};
}

Node add_op(const Graph& graph, const std::string& op, const std::vector<NamedValue>& settings) {
  Node node = graph.add(op);
  for (const NamedValue& setting : settings) node.set(argument_of(setting));
  return node;
}

Node add_source(const Graph& graph, const Box& bounds, const Format& format, int saved_type, const Spacing& spacing,
                std::optional<double> full_scale, bool alpha_is_guessed, bool were_integers, bool labels,
                const std::vector<std::pair<Box, py::buffer>>& parts) {
  std::vector<ConstPixels> views;
  views.reserve(parts.size());
  for (const auto& [box, array] : parts) views.push_back(pixels_of(array, region_of(box), format, false));
  Metadata metadata{.file_type = static_cast<SampleType>(saved_type),
                    .spacing = spacing,
                    .full_scale = full_scale,
                    .alpha_is_guessed = alpha_is_guessed,
                    .labels = labels};
  metadata.file.widened_integers = were_integers;
  return graph.source({region_of(bounds), format, metadata}, views);
}

/// All that was set, as text that reads back exactly, and whether each is a path.
py::list settings_of(const Node& node) {
  py::list settings;
  const auto add = [&](std::string_view name, std::string_view text, bool is_path) {
    settings.append(py::make_tuple(name, text_of(text), is_path));
  };
  if (!node.id().empty()) add("id", node.id(), false);
  if (node.pin() != "auto") add("device", node.pin(), false);
  const Params params = node.params();
  for (const Param& param : params.declared()) {
    if (params.is_set(param.name)) add(param.name, params.spelled(param.name), param.type == ParamType::path);
  }
  return settings;
}

/// A step holds its main input under the key `input`, and any other under its name.
std::string_view key_of_input(const OpDefinition& op, std::string_view name) {
  return op.info.input != Pad::absent && name == op.inputs.front().name ? "input" : name;
}

/// For the name of each input of an op, the key under which a step holds it.
py::dict input_keys(const std::string& op_name) {
  const OpDefinition& op = find_op(op_name);
  py::dict keys;
  for (const NamedInput& input : op.inputs) keys[py::cast(input.name)] = key_of_input(op, input.name);
  return keys;
}

/// Every node with the numbers of its inputs, by key; and the numbers of the result and then of the save nodes.
py::tuple listing_of(const Graph& graph, const Node& result) {
  const std::vector<Node> nodes = graph.nodes();
  const auto number = [&](const Node& node) { return std::ranges::find(nodes, node) - nodes.begin(); };
  py::list entries, ends;
  for (const Node& node : nodes) {
    py::dict inputs;
    for (const auto& [name, source] : node.inputs()) {
      inputs[py::cast(key_of_input(find_op(node.op()), name))] = number(source);
    }
    entries.append(py::make_tuple(node, inputs));
  }
  ends.append(number(result));
  for (const Node& save : graph.save_nodes()) ends.append(number(save));
  return py::make_tuple(entries, ends);
}

py::list catalogue() {
  py::list ops;
  for (const OpDefinition* op : all_ops()) {
    const Params initial{op->params};
    py::list params;
    for (const Param& param : op->params) {
      const std::string value = initial.has(param.name) ? initial.spelled(param.name) : "";
      params.append(py::make_tuple(param.name, value, param.choices, param.doc));
    }
    py::list inputs;
    for (const NamedInput& input : op->inputs) inputs.append(py::make_tuple(input.name, input.optional, input.doc));
    ops.append(py::make_tuple(op->info.name, op->info.summary, params, inputs));
  }
  return ops;
}

/// An Engine for Python. Its renders return their warnings.
class Renderer {
public:
  Renderer(std::string device, int threads, std::int64_t tile, std::uint64_t memory, std::uint64_t device_memory,
           const std::string& sandbox)
      : engine_(std::make_unique<Engine>(EngineOptions{.device = std::move(device),
                                                       .threads = threads,
                                                       .tile = tile,
                                                       .memory = memory,
                                                       .device_memory = device_memory,
                                                       .sandbox = sandbox})) {}
  /// A forked child lacks the threads that an engine would wait for, and so must abandon it.
  ~Renderer() {
    if (getpid() != process_) std::ignore = engine_.release();
  }
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;

  bool opened_opencl() const { return opened_opencl_; }

  ImageInfo describe(const Node& node) {
    ImageInfo info;
    run_interruptibly([&](const RenderOptions& options) { info = engine_->describe(node, options); }, {});
    return info;
  }

  py::list needs(const Node& node, const Node& source, const std::vector<Box>& boxes) {
    std::vector<Region> regions(boxes.size());
    std::ranges::transform(boxes, regions.begin(), region_of);
    std::vector<std::vector<Region>> needed;
    run_interruptibly([&](const RenderOptions& /*options*/) { needed = engine_->needs(node, source, regions); }, {});
    py::list all;
    for (const auto& parts : needed) {
      py::list some;
      for (const Region& part : parts) some.append(box_of(part));
      all.append(some);
    }
    return all;
  }

  std::optional<Node> first_whole_image_node(const Node& node, const Node& source) {
    std::optional<Node> found;
    run_interruptibly([&](const RenderOptions& /*options*/) { found = engine_->first_whole_image_node(node, source); },
                      {});
    return found;
  }

  py::list render_into(const Node& node, const Box& box, Format format, const ImageInfo& info,
                       const py::buffer& array) {
    format.space = info.format.space;
    const Pixels destination = pixels_of(array, region_of(box), format, true);
    return reported([&](const RenderOptions& options) { engine_->render_into(node, destination, options); });
  }

  py::list run(const Graph& graph, const std::optional<Box>& box) {
    return reported([&](RenderOptions options) {
      if (box) options.region = region_of(*box);
      engine_->run(graph, options);
    });
  }

  /// Each column with its name and whether it holds integers; and the warnings.
  py::tuple values(const Node& node) {
    ValueTable table;
    const py::list warnings = reported([&](const RenderOptions& options) { table = engine_->values(node, options); });
    py::list columns;
    for (ValueTable::Column& column : table.columns) {
      const auto [name, integers] = std::pair{column.name, column.integers};
      columns.append(py::make_tuple(name, integers, std::move(column)));
    }
    return py::make_tuple(columns, warnings);
  }

private:
  py::list reported(const std::function<void(const RenderOptions&)>& work) {
    Report report;
    run_interruptibly(work, {.report = &report});
    opened_opencl_ |= report.opencl_opened;
    py::list warnings;
    for (const std::string& warning : report.warnings) warnings.append(text_of(warning));
    return warnings;
  }

  std::unique_ptr<Engine> engine_;
  pid_t process_ = getpid();
  bool opened_opencl_ = false;
};

void bind_errors(py::module_& module) {
  static const py::handle type = py::exception<Error>(module, "Error", PyExc_RuntimeError).release();
  py::register_exception_translator([](std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const Error& error) {
      PyErr_SetObject(type.ptr(), text_of(error.what()).ptr());
    }
  });
}

void bind_graphs(py::module_& module) {
  py::class_<Format>(module, "Format").def(py::init(&format_of));
  py::class_<Node>(module, "Node")
      .def("op", &Node::op)
      .def("settings", settings_of)
      .def("connect", [](const Node& node, const std::string& input, const Node& to) {
        node.set({input, to});
      });
  py::class_<Graph>(module, "Graph")
      .def(py::init())
      .def("add", add_op)
      .def("source", add_source)
      .def("listing", listing_of)
      .def("read", [](const Graph& graph, const std::string& text) { return read_graph(graph, text); })
      .def("read_file", [](const Graph& graph, const std::string& file) { return read_graph_file(graph, file); })
      .def("set", [](const Graph& graph, const std::string& id, const NamedValue& setting) {
        graph.at(id).set(argument_of(setting));
      });
}

void bind_engines(py::module_& module) {
  py::class_<ImageInfo> info_class{module, "Info"};
  info_class.def("holds_labels", [](const ImageInfo& info) { return info.metadata.labels; });
  info_class.def("fields", [](const ImageInfo& info) {
    const auto& [bounds, format, metadata] = info;
    const bool scaled = format.is_data() && (format.scale != 1 || format.offset != 0);
    return py::make_tuple(box_of(bounds), format.channels(), static_cast<int>(scaled ? SampleType::f32 : format.type),
                          static_cast<int>(format.light), static_cast<int>(metadata.file_type), metadata.spacing,
                          metadata.full_scale, metadata.alpha_is_guessed);
  });
  py::class_<ValueTable::Column>(module, "Column", py::buffer_protocol()).def_buffer([](ValueTable::Column& column) {
    return py::buffer_info{column.values.data(), std::ssize(column.values)};
  });
  py::class_<Renderer>(module, "Renderer")
      .def(py::init<std::string, int, std::int64_t, std::uint64_t, std::uint64_t, std::string>())
      .def("opened_opencl", &Renderer::opened_opencl)
      .def("describe", &Renderer::describe)
      .def("first_whole_image_node", &Renderer::first_whole_image_node)
      .def("needs", &Renderer::needs)
      .def("render_into", &Renderer::render_into)
      .def("run", &Renderer::run)
      .def("values", &Renderer::values);
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  watch_interpreter();
  bind_errors(module);
  bind_graphs(module);
  bind_engines(module);
  module.attr("version") = version();
  module.attr("limit") = Region::limit;
  module.def("catalogue", catalogue);
  module.def("input_keys", input_keys);
  module.def("saves", [](const std::string& op) { return find_op(op).info.saves; });
  module.def("load_plugin", [](const std::string& file) { load_plugin(file); });
  module.def("load_plugin_path", load_plugin_path);
}

}  // namespace kiln::python
