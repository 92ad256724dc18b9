#include "formats/texture/texel_codes.hpp"

#include <variant>

namespace kiln::io {
namespace {

struct OpaqueBc1 {};

/// Formats that differ only in their coding, and are numbered one after another.
struct CodeRun {
  std::uint32_t first;
  /// As `Texel::of` takes it, from the lowest bit on. Vulkan's names for packed formats run the other way.
  std::variant<std::string_view, BlockFormat, OpaqueBc1> layout;
  std::vector<Coding> codings{Coding::unorm};

  Texel texel(Coding coding) const {
    if (const auto* text = std::get_if<std::string_view>(&layout)) return Texel::of(*text, coding);
    if (const auto* format = std::get_if<BlockFormat>(&layout)) return Texel::of(*format, coding);
    return Texel::opaque_bc1(coding);
  }
};

// Where two formats hold the same texel, the one to write comes first. Where two texels have the same format, so does
// the one to read.

std::vector<CodeRun> vulkan_runs() {
  using enum BlockFormat;
  using enum Coding;
  const std::vector bytes{unorm, snorm, uscaled, sscaled, uint, sint, srgb};
  const std::vector tens{unorm, snorm, uscaled, sscaled, uint, sint};
  const std::vector shorts{unorm, snorm, uscaled, sscaled, uint, sint, sfloat};
  const std::vector wide{uint, sint, sfloat};
  return {
      {1, "G4 R4"},
      {2, "A4 B4 G4 R4"},
      {3, "A4 R4 G4 B4"},
      {4, "B5 G6 R5"},
      {5, "R5 G6 B5"},
      {6, "A1 B5 G5 R5"},
      {7, "A1 R5 G5 B5"},
      {8, "B5 G5 R5 A1"},
      {9, "R8", bytes},
      {16, "R8 G8", bytes},
      {23, "R8 G8 B8", bytes},
      {30, "B8 G8 R8", bytes},
      {37, "R8 G8 B8 A8", bytes},
      {44, "B8 G8 R8 A8", bytes},
      {51, "R8 G8 B8 A8", bytes},
      {58, "B10 G10 R10 A2", tens},
      {64, "R10 G10 B10 A2", tens},
      {70, "R16", shorts},
      {77, "R16 G16", shorts},
      {84, "R16 G16 B16", shorts},
      {91, "R16 G16 B16 A16", shorts},
      {98, "R32", wide},
      {101, "R32 G32", wide},
      {104, "R32 G32 B32", wide},
      {107, "R32 G32 B32 A32", wide},
      {110, "R64", wide},
      {113, "R64 G64", wide},
      {116, "R64 G64 B64", wide},
      {119, "R64 G64 B64 A64", wide},
      {122, "R11 G11 B10", {ufloat}},
      {123, "R9 G9 B9 E5", {ufloat}},
      // Depth and stencil.
      {124, "R16"},
      {125, "R24 X8"},
      {126, "R32", {sfloat}},
      {127, "R8", {uint}},
      // Compressed blocks.
      {131, OpaqueBc1{}, {unorm, srgb}},
      {133, bc1, {unorm, srgb}},
      {135, bc2, {unorm, srgb}},
      {137, bc3, {unorm, srgb}},
      {139, bc4, {unorm, snorm}},
      {141, bc5, {unorm, snorm}},
      {143, bc6h, {ufloat, sfloat}},
      {145, bc7, {unorm, srgb}},
      // Those that came as extensions.
      {1000156007, "X6 R10"},
      {1000156008, "X6 R10 X6 G10"},
      {1000156009, "X6 R10 X6 G10 X6 B10 X6 A10"},
      {1000156017, "X4 R12"},
      {1000156018, "X4 R12 X4 G12"},
      {1000156019, "X4 R12 X4 G12 X4 B12 X4 A12"},
      {1000340000, "B4 G4 R4 A4"},
      {1000340001, "R4 G4 B4 A4"},
      {1000470000, "R5 G5 B5 A1"},
      {1000470001, "A8"},
  };
}

std::vector<CodeRun> dxgi_runs() {
  using enum BlockFormat;
  using enum Coding;
  const std::vector bytes{unorm, uint, snorm, sint};
  const std::vector shorts{sfloat, unorm, uint, snorm, sint};
  const std::vector wide{sfloat, uint, sint};
  return {
      {2, "R32 G32 B32 A32", wide},
      {6, "R32 G32 B32", wide},
      {10, "R16 G16 B16 A16", shorts},
      {16, "R32 G32", wide},
      {24, "R10 G10 B10 A2", {unorm, uint}},
      {26, "R11 G11 B10", {ufloat}},
      {28, "R8 G8 B8 A8", {unorm, srgb, uint, snorm, sint}},
      {34, "R16 G16", shorts},
      {41, "R32", wide},
      {49, "R8 G8", bytes},
      {54, "R16", {sfloat}},
      {56, "R16", bytes},
      {61, "R8", bytes},
      {65, "A8"},
      {67, "R9 G9 B9 E5", {ufloat}},
      {85, "B5 G6 R5"},
      {86, "B5 G5 R5 A1"},
      {87, "B8 G8 R8 A8"},
      {88, "B8 G8 R8 X8"},
      {91, "B8 G8 R8 A8", {srgb}},
      {93, "B8 G8 R8 X8", {srgb}},
      {115, "B4 G4 R4 A4"},
      {191, "A4 B4 G4 R4"},
      // Compressed blocks. Only a file's alpha mode says that BC1 is opaque.
      {71, bc1, {unorm, srgb}},
      {71, OpaqueBc1{}, {unorm, srgb}},
      {74, bc2, {unorm, srgb}},
      {77, bc3, {unorm, srgb}},
      {80, bc4, {unorm, snorm}},
      {83, bc5, {unorm, snorm}},
      {95, bc6h, {ufloat, sfloat}},
      {98, bc7, {unorm, srgb}},
      // Depth and stencil.
      {20, "R32 S8 X24", {sfloat}},
      {21, "R32 X32", {sfloat}},
      {22, "X32 S8 X24"},
      {40, "R32", {sfloat}},
      {45, "R24 S8"},
      {46, "R24 X8"},
      {47, "X24 S8"},
      {55, "R16"},
      // Formats without a type that cannot be floats.
      {23, "R10 G10 B10 A2"},
      {27, "R8 G8 B8 A8"},
      {44, "R24 S8"},
      {48, "R8 G8"},
      {60, "R8"},
      {90, "B8 G8 R8 A8"},
      {92, "B8 G8 R8 X8"},
      // Blocks without a type, which are taken to have no sign.
      {70, bc1},
      {73, bc2},
      {76, bc3},
      {79, bc4},
      {82, bc5},
      {94, bc6h, {ufloat}},
      {97, bc7},
  };
}

const std::vector<CodeRun>& runs_of(Api api) {
  static const std::vector<CodeRun> vulkan = vulkan_runs(), dxgi = dxgi_runs();
  return api == Api::vulkan ? vulkan : dxgi;
}

}  // namespace

std::optional<Texel> texel_of(Api api, std::uint32_t code) {
  for (const CodeRun& run : runs_of(api)) {
    if (code >= run.first && code - run.first < run.codings.size()) {
      return run.texel(run.codings[code - run.first]);
    }
  }
  return std::nullopt;
}

std::uint32_t code_of(Api api, const Texel& texel) {
  for (const CodeRun& run : runs_of(api)) {
    for (std::uint32_t i = 0; i < run.codings.size(); ++i) {
      if (run.codings[i] == texel.coding() && run.texel(texel.coding()) == texel) return run.first + i;
    }
  }
  return 0;
}

}  // namespace kiln::io
