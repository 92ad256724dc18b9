// NVIDIA's Performance Primitives on resident data.      npp gpu [TEXT]

#include <npp.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

constexpr int side = 8192, pixel_bytes = 16, stride = side * pixel_bytes;
constexpr std::size_t picture_bytes = std::size_t{side} * stride;
std::string only;

void check(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "CUDA or NPP failed with %d\n", status);
  std::exit(1);
}

template <class Run>
void report(const std::string& work, const char* who, const Run& run) {
  if (work.find(only) == std::string::npos && work.rfind("limit", 0) != 0) return;
  std::vector<double> times;
  for (int i = 0; i < 22; ++i) {
    const auto start = std::chrono::steady_clock::now();
    run();
    check(cudaDeviceSynchronize());
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin() + 1, times.end());
  std::printf("{\"work\": \"%s\", \"who\": \"%s\", \"ms\": %.4f}\n", work.c_str(), who, times[11]);
}

float* on_device(const std::vector<float>& values, std::size_t bytes) {
  float* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  check(cudaMemcpy(memory, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
  return memory;
}

NppStreamContext default_stream() {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  NppStreamContext context{};
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

std::vector<float> gaussian(int sigma) {
  std::vector<float> weights;
  for (int x = -3 * sigma; x <= 3 * sigma; ++x)
    weights.push_back(std::exp(-0.5 * x * x / (sigma * sigma)) / (2.5066 * sigma));
  return weights;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2) only = argv[2];
  std::vector<float> noise(picture_bytes / sizeof(float));
  for (std::size_t i = 0; i < noise.size(); ++i) noise[i] = static_cast<float>(i * 2654435761U % 65536) / 65536;
  float* picture = on_device(noise, picture_bytes);
  float* between = on_device({}, picture_bytes);
  float* result = on_device({}, picture_bytes);
  const NppStreamContext stream = default_stream();
  const NppiSize size{side, side};

  report("limit: copy", "CUDA", [&] { check(cudaMemcpyAsync(result, picture, picture_bytes, cudaMemcpyDeviceToDevice)); });

  float *pinned_in = nullptr, *pinned_out = nullptr;
  check(cudaMallocHost(&pinned_in, picture_bytes));
  check(cudaMallocHost(&pinned_out, picture_bytes));
  cudaStream_t up = nullptr, down = nullptr;
  check(cudaStreamCreate(&up));
  check(cudaStreamCreate(&down));
  report("host to host, invert", "pinned copies both ways", [&] {
    check(cudaMemcpyAsync(between, pinned_in, picture_bytes, cudaMemcpyHostToDevice, up));
    check(cudaMemcpyAsync(pinned_out, picture, picture_bytes, cudaMemcpyDeviceToHost, down));
  });

  for (const int sigma : {2, 8, 32}) {
    const int taps = 6 * sigma + 1;
    const float* weights = on_device(gaussian(sigma), taps * sizeof(float));
    report("blur, sigma " + std::to_string(sigma), "NPP", [&] {
      check(nppiFilterRowBorder_32f_C4R_Ctx(picture, stride, size, {0, 0}, between, stride, size, weights, taps,
                                            taps / 2, NPP_BORDER_REPLICATE, stream));
      check(nppiFilterColumnBorder_32f_C4R_Ctx(between, stride, size, {0, 0}, result, stride, size, weights, taps,
                                               taps / 2, NPP_BORDER_REPLICATE, stream));
    });
  }

  report("mip chain", "NPP", [&] {
    const float* from = picture;
    float* to = result;
    for (int n = side; n > 1; n /= 2) {
      const int half = n / 2;
      check(nppiResize_32f_C4R_Ctx(from, n * pixel_bytes, {n, n}, {0, 0, n, n}, to, half * pixel_bytes, {half, half},
                                   {0, 0, half, half}, NPPI_INTER_LINEAR, stream));
      from = to;
      to += std::size_t{4} * half * half;
    }
  });
}
