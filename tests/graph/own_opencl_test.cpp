// An application with an OpenCL context, queue and buffers of its own.

#include "engine/opencl/api.hpp"
#include "engine/opencl/pending_events.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>

namespace kiln::test {
namespace {

struct Application {
  static constexpr std::size_t samples = 32 * 16 * 4, bytes = samples * sizeof(float);

  cl::Buffer new_buffer(cl_mem_flags flags = CL_MEM_READ_WRITE) const { return {context, flags, bytes}; }

  bool is_full_of(const cl::Buffer& buffer, float value) const {
    std::vector<float> found(samples);
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, found.data());
    return std::ranges::all_of(found, [&](float sample) { return std::abs(sample - value) < 1e-6; });
  }

  cl::Device device = cl::CommandQueue{backends().back().engine().opencl_queue(), true}.getInfo<CL_QUEUE_DEVICE>();
  cl::Context context{device};
  cl::CommandQueue queue{context, device};
  ImageInfo info{{.width = 32, .height = 16}, {.colours = 4, .light = Light::data}};
};

}  // namespace

TEST_CASE("frames go from an application's buffer to another, and never cross the bus", "[own-opencl]") {
  const Application application;
  const cl::Buffer decoded = application.new_buffer(), shown = application.new_buffer();
  cl_command_queue queue = application.queue();
  cl_mem camera = decoded(), screen = shown();
  const Region bounds = application.info.bounds;
  const Format format = application.info.format;

  kiln::Engine engine{{.device = "opencl", .opencl_queue = queue}};
  const kiln::DeviceImage frame{{bounds, format}, camera}, display{{bounds, format}, screen};
  const kiln::Node input = kiln::Graph{}.source(frame);
  const kiln::Node doubled = input.then("multiply", {{"value", 2}});
  engine.render_into(doubled, display);

  CHECK(engine.opencl_queue() == queue);
  for (const float level : {1.0f, 2.0f, 3.0f}) {
    application.queue.enqueueFillBuffer(decoded, level, 0, Application::bytes);
    Report report;
    input.rebind(frame);
    engine.render_into(doubled, display, {.report = &report});
    CHECK(application.is_full_of(shown, 2 * level));
    CHECK(report.uploaded_bytes + report.downloaded_bytes < 100);
    CHECK(report.plan_reused == (level > 1));
  }
}

TEST_CASE("a render waits for the application's commands, and lends it the result's buffer", "[own-opencl]") {
  const Application application;
  Engine engine{{.opencl_queue = application.queue()}};
  const cl::Buffer buffer = application.new_buffer();
  const Node source = Graph{}.source(DeviceImage{application.info, buffer()});

  application.queue.enqueueFillBuffer(buffer, 5.0f, 0, Application::bytes);
  CHECK(difference(engine.render(source.then("add", {{"value", 1}, {"device", "cpu"}})), [](auto...) { return 6; }) ==
        0);

  const Node doubled = source.then("multiply", {{"value", 2}});
  const DeviceImage result = engine.render_on_device(doubled);
  CHECK(application.is_full_of(cl::Buffer{result.buffer(), true}, 10));

  engine.render_into(doubled, DeviceImage{application.info, buffer()});
  CHECK(application.is_full_of(buffer, 10));
}

TEST_CASE("a buffer or queue that cannot be used is refused", "[own-opencl]") {
  const Application application;
  const cl::Buffer buffer = application.new_buffer(CL_MEM_READ_ONLY);
  const DeviceImage image{application.info, buffer()};
  CHECK_THROWS_WITH((DeviceImage{{{.width = 33, .height = 16}, rgba}, buffer()}), Mentions("8192 bytes"));
  CHECK_THROWS_WITH((DeviceImage{application.info, nullptr}), Mentions("null"));
  CHECK_THROWS_WITH(backends().back().render(Graph{}.source(image)), Mentions("another OpenCL context"));
  CHECK_THROWS_WITH(cpu().render(Graph{}.source(image)), Mentions("needs an OpenCL device"));
  CHECK_THROWS_WITH(Engine({.opencl_queue = application.queue()}).render_into(Graph{}.add("color"), image),
                    Mentions("read-only"));
  CHECK_THROWS_WITH(Engine({.device = "cpu", .opencl_queue = application.queue()}), Mentions("auto or opencl"));

  alignas(16) std::array<float, Application::samples + 1> floats{};
  const cl::Buffer askew{application.context, CL_MEM_USE_HOST_PTR, Application::bytes, &floats[1]};
  CHECK_THROWS_WITH(
      Engine({.opencl_queue = application.queue()}).render(Graph{}.source(DeviceImage{application.info, askew()})),
      Mentions("aligned to 16 bytes"));

  const cl::CommandQueue unordered{application.context, application.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
  CHECK_THROWS_WITH(Engine({.opencl_queue = unordered()}), Mentions("in order"));
}

TEST_CASE("a command that fails after it was queued is not taken for done", "[own-opencl]") {
  const Application application;
  // It stands in for the command, as PoCL 3.1 aborts when a real one fails.
  cl::UserEvent command{application.context};
  PendingEvents pending_events;
  pending_events.watch(command);
  CHECK_NOTHROW(pending_events.require_success());
  command.setStatus(CL_OUT_OF_RESOURCES);
  CHECK_THROWS_AS(pending_events.require_success(), DeviceFailure);
  CHECK_THROWS_AS(pending_events.require_success(), DeviceFailure);
}

}  // namespace kiln::test
