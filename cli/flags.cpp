#include "cli/flags.hpp"

#include "cli/commands.hpp"
#include "cli/flag_values.hpp"

#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::cli {
namespace {

using Text = const std::string&;

constexpr Flag flag_table[]{
    {output_flags, "-o,--output", "FILE", "Save the result; the extension chooses the format, and - is standard output",
     [](Call& call, Text text) {
       if (!call.output.empty()) throw UsageError("it is given twice; for more files put save nodes in the graph");
       call.output = text;
     }},
    {output_flags, "--format", "EXTENSION", "The output's format whatever its name, as jpg; for - the default is png",
     [](Call& call, Text text) { call.format = text; }},
    {output_flags, "--type", "TYPE", "The output's sample type: u8, i8, u16, i16, u32, i32, f16, f32 or f64",
     [](Call& call, Text text) {
       call.save_settings.push_back({"type", parse_choice(text, "u8 i8 u16 i16 u32 i32 f16 f32 f64")});
     }},
    {output_flags, "--quality", "N", "The quality of a lossy output, from 1 to 100",
     [](Call& call, Text text) {
       call.save_settings.push_back({"quality", parse_count(text, 1, 100)});
     }},
    {output_flags, "--effort", "N", "How hard to work for a smaller AVIF or JPEG XL file, from 1 to 9",
     [](Call& call, Text text) {
       call.save_settings.push_back({"effort", parse_count(text, 1, 9)});
     }},
    {output_flags, "--lossless", nullptr, "Write the samples exactly, or fail if the format cannot",
     [](Call& call, Text /*text*/) {
       call.save_settings.push_back({"lossless", true});
     }},
    {output_flags, "--compression", "METHOD",
     "How to compress a TIFF, OpenEXR, NRRD or texture file, as deflate, zstd or bc7",
     [](Call& call, Text text) {
       call.save_settings.push_back({"compression", text});
     }},
    {output_flags, "--signed", nullptr, "Write BC4, BC5 or BC6H blocks that hold negative values",
     [](Call& call, Text /*text*/) {
       call.save_settings.push_back({"signed", true});
     }},
    {output_flags, "--zstd", nullptr, "Pack the levels of a KTX2 file with Zstandard",
     [](Call& call, Text /*text*/) {
       call.save_settings.push_back({"zstd", true});
     }},
    {output_flags, "--progressive", nullptr, "Write a progressive JPEG",
     [](Call& call, Text /*text*/) {
       call.save_settings.push_back({"progressive", true});
     }},
    {output_flags, "--colors", "N", "Write a PNG or GIF with a palette of at most N colours, from 2 to 256",
     [](Call& call, Text text) {
       call.save_settings.push_back({"colors", parse_count(text, 2, 256)});
     }},
    {output_flags, "--dither", "AMOUNT", "How strongly to dither a palette's colours, from 0 to the default of 1",
     [](Call& call, Text text) {
       call.save_settings.push_back({"dither", parse_amount(text)});
     }},
    {output_flags, "--bitdepth", "N", "The bits of a PNG's or TIFF's samples: 8, 16, or 1 for black and white",
     [](Call& call, Text text) {
       call.save_settings.push_back({"bitdepth", parse_choice(text, "1 8 16")});
     }},
    {output_flags, "--background", "COLOUR", "What shows through in a format without alpha; by default white",
     [](Call& call, Text text) {
       call.save_settings.push_back({"background", text});
     }},
    {output_flags, "--keep-metadata", nullptr, "Keep EXIF, XMP, IPTC, text and GeoTIFF tags",
     [](Call& call, Text /*text*/) {
       call.save_settings.push_back({"keep-metadata", true});
     }},
    {output_flags, "--strip", nullptr, "Convert to sRGB and write no profile",
     [](Call& call, Text /*text*/) {
       call.save_settings.push_back({"strip", true});
     }},
    {graph_flags, "-i,--file", "FILE", "As in gegl: another way to name the graph file or image",
     [](Call& call, Text text) { call.operands.push_back(text); }},
    {graph_flags, "-x,--xml", "TEXT", "Take the graph from this text instead of a file",
     [](Call& call, Text text) { call.xml = text; }},
    {graph_flags, "-s,--scale", "FACTOR", "Scale the result",
     [](Call& call, Text text) {
       call.scale = read_number(trimmed(text));
       if (call.scale.value_or(0) <= 0) throw UsageError(in_quotes(text) + " is not a positive number, such as 0.5");
     }},
    {graph_flags, "--set", "ID.PARAM=VALUE", "Override a parameter of the node with that id",
     [](Call& call, Text text) { call.overrides.push_back(parse_override(text)); }},
    {graph_flags, "--sandbox", "DIR", "Read and write images only inside this folder",
     [](Call& call, Text text) { call.engine.sandbox = text; }},
    {engine_flags, "--roi", "X,Y,W,H", "Compute only this region; X,Y,Z,W,H,D also picks slices",
     [](Call& call, Text text) { call.region = parse_region(text); }},
    {device_flag, "--device", "DEVICE", "auto (the default), cpu, opencl or opencl:N",
     [](Call& call, Text text) { call.engine.device = parse_device(text); }},
    {engine_flags, "--tile", "N", "Force tiles of at most N pixels a side",
     [](Call& call, Text text) { call.engine.tile = parse_count(text, 1, Region::limit); }},
    {engine_flags, "--threads", "N", "The number of threads; by default one per core",
     [](Call& call, Text text) { call.engine.threads = static_cast<int>(parse_count(text, 1, 1024)); }},
    {engine_flags, "--memory", "SIZE", "The budget for pixels on the host, as 256M or 2G",
     [](Call& call, Text text) { call.engine.memory = parse_size(text); }},
    {engine_flags, "--device-memory", "SIZE", "The budget for pixels on the OpenCL device",
     [](Call& call, Text text) { call.engine.device_memory = parse_size(text); }},
    {report_flag, "--report", "FILE", "Write what really ran, as JSON; - is standard output",
     [](Call& call, Text text) { call.report = text; }},
    {trace_flag, "--trace", "FILE", "Write a timeline in Chrome's trace format",
     [](Call& call, Text text) { call.trace = text; }},
    {batch_flag, "--skip-existing", nullptr, "Pass over each file whose outputs are there already",
     [](Call& call, Text /*text*/) { call.skip_existing = true; }},
    {port_flag, "--port", "N", "The port to serve on; by default a free one",
     [](Call& call, Text text) { call.port = static_cast<int>(parse_count(text, 0, 65535)); }},
    {stats_flags, "--histogram", "BINS",
     "Also count the samples in this many equal bins, from the minimum to the maximum",
     [](Call& call, Text text) { call.histogram_bins = parse_count(text, 1, 1 << 20); }},
    {stats_flags, "--percentiles", "LIST", "Also show these percentiles, as 1,50,99",
     [](Call& call, Text text) { call.percentiles = parse_percents(text); }},
    {compare_flags, "--tolerance", "ERROR",
     "The largest error that counts as no difference, in the first image's units",
     [](Call& call, Text text) { call.tolerance = parse_amount(text); }},
    {compare_flags, "--data-range", "RANGE", "The range for PSNR and SSIM; by default that of the first image",
     [](Call& call, Text text) {
       call.data_range = parse_amount(text);
       if (call.data_range == 0) throw UsageError("it must be above 0");
     }},
    {dot_flag, "--dot", nullptr, "Print a diagram for Graphviz", [](Call& call, Text /*text*/) { call.dot = true; }},
    {json_flag, "--json", nullptr, "Print JSON", [](Call& call, Text /*text*/) { call.json = true; }},
    {syntax_flag, "--chain", nullptr, "Print a chain instead of XML",
     [](Call& call, Text /*text*/) { call.as_chain = true; }},
    {0, "--plugin", "FILE", "Load a plugin; KILN_PLUGIN_PATH names folders of them",
     [](Call& call, Text text) { call.plugins.emplace_back(text); }},
};

}  // namespace

std::span<const Flag> all_flags() { return flag_table; }

const Flag* find_flag(std::string_view name) {
  const Flag* found = std::ranges::find_if(
      flag_table, [&](const Flag& flag) { return std::ranges::count(words_of(flag.names, ","), name) > 0; });
  return found != std::end(flag_table) ? found : nullptr;
}

std::string_view long_name(const Flag& flag) { return words_of(flag.names, ",").back(); }

}  // namespace kiln::cli
