#include "formats/reader_filter.hpp"
#include "ops/io/format_choice.hpp"
#include "ops/io/format_params.hpp"
#include "ops/io/glob.hpp"
#include "ops/io/open_file.hpp"
#include "ops/io/smaller_picture.hpp"
#include "ops/io/source.hpp"
#include "ops/io/stack.hpp"
#include "ops/io/upright.hpp"
#include "ops/io/whole_copy.hpp"
#include "ops/resample/stored_picture.hpp"

#include <fmt/format.h>
#include <kiln/engine/op.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/orientation.hpp>
#include <kiln/formats/params.hpp>
#include <kiln/support/file_errors.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

/// Gives the samples of another reader a different meaning.
class RelabelledReader final : public ReaderFilter {
public:
  RelabelledReader(std::unique_ptr<Reader> reader, bool data) : ReaderFilter(std::move(reader)) {
    info_.format = data ? as_data(info_.format) : as_colour(info_.format);
    info_.metadata.alpha_is_guessed = false;
  }
};

bool asks_for_labels(const Params& load) { return load.has("labels") && load.boolean("labels"); }

std::unique_ptr<Reader> open_image(const Source& source, LoadRequest request) {
  if (asks_for_labels(request.params) && !request.params.has("data")) request.params.set("data", true);
  const bool is_stack = is_glob(request.path);
  if (!is_stack) request.source = naming(source.name(), [&] { return source.open(); });
  auto reader = is_stack ? open_stack(request) : open_file(request, source.name());
  if (!request.params.has("data")) return reader;
  return std::make_unique<RelabelledReader>(std::move(reader), request.params.boolean("data"));
}

/// Has the format's op paint the file, with those of the format's parameters that the node sets.
Wire add_drawing(Expansion& node, const Source& source, const FileFormat& format) {
  const Params params = naming(source.name(), [&] { return load_params_for(format, node.params()); });
  std::vector<Setting> settings = source_settings(params);
  for (const Param& param : load_params_of(format)) {
    if (params.is_set(param.name)) settings.push_back({std::string{param.name}, params.spelled(param.name)});
  }
  return node.add(format.load_op, {}, settings);
}

Metadata noting_format(Metadata metadata, const Format& stored) {
  const bool is_calibrated = stored.is_data() && (stored.scale != 1 || stored.offset != 0) && metadata.full_scale == 0;
  // A reader that computes floats from the file's integers has named their type itself.
  const bool is_named = metadata.file_type != Metadata{}.file_type;
  // Calibrated values lie between whole numbers, so only floats stand in for their type.
  if (!is_named) metadata.file_type = is_calibrated ? SampleType::f32 : stored.type;
  if (is_integer(stored.type)) return metadata;
  metadata.file.encoded_floats = stored.light == Light::encoded;
  metadata.file.premultiplied_floats = stored.alpha == Alpha::premultiplied;
  return metadata;
}

void set_spacing(Metadata& metadata, const std::vector<double>& given) {
  if (given.empty() || given.size() > 3 || std::ranges::min(given) <= 0) {
    throw Error("spacing takes positive sizes along x, y and z, as \"0.5 0.5 2\", or one size for all three");
  }
  const auto before = metadata.spacing.value_or(std::array{1.0, 1.0, 1.0});
  auto spacing = before;
  if (given.size() == 1) spacing.fill(given[0]);
  std::ranges::copy(given, spacing.begin());
  if (metadata.to_world) {
    for (int row = 0; row < 3; ++row) {
      for (int axis = 0; axis < 3; ++axis) (*metadata.to_world)[4 * row + axis] *= spacing[axis] / before[axis];
    }
  }
  const bool states_z = given.size() != 2;
  metadata.paged = !states_z && (metadata.paged || !metadata.spacing);
  if (states_z && !metadata.cube) metadata.layered = false;
  metadata.spacing = spacing;
}

Wire add_stored(Expansion& node, const Source& source, const Params& load, const Warn& warn) {
  const LoadRequest request{source.file(), load, warn, node.sandbox()};
  const Wire stored = node.add_reader([source, request] { return open_image(source, request); });
  Metadata metadata = noting_format(stored.metadata(), stored.format());
  if (!load.boolean("orient")) metadata.file.orientation = 1;
  return stored.with_metadata(std::move(metadata));
}

/// A level that the user chose, or whose spacing the user gave, stands alone.
std::int64_t levels_to_copy(const Source& source, const Params& load, const Sandbox& sandbox) {
  if (load.is_set("level") || load.has("spacing")) return 1;
  const Warn warned_before = [](const std::string& /*message*/) {};
  return open_image(source, {source.file(), load, warned_before, sandbox})->contents().levels;
}

Wire with_given_spacing(const Wire& image, const Params& load) {
  Metadata metadata = image.metadata();
  if (load.has("spacing")) set_spacing(metadata, load.numbers("spacing"));
  if (load.has("unit")) metadata.unit = load.text("unit");
  return image.with_metadata(std::move(metadata));
}

/// Only one channel of data can be labels, whatever the file says.
Wire with_given_labels(const Wire& image, const Params& load) {
  const bool can_be_labels = image.format().is_data() && image.format().colours == 1;
  if (asks_for_labels(load) && !can_be_labels) {
    throw Error(fmt::format("labels are one channel of data, and the file is read as {}", to_string(image.format())));
  }
  Metadata metadata = image.metadata();
  metadata.labels = load.has("labels") ? load.boolean("labels") : metadata.labels && can_be_labels;
  return image.with_metadata(std::move(metadata));
}

/// The image with all that the user has said of it.
Wire as_described(const Wire& image, const Params& load) {
  return with_given_labels(with_given_spacing(image, load), load);
}

Params changed(Params load, const std::vector<Setting>& changes) {
  for (const Setting& change : changes) load.set(change.name, change.value);
  return load;
}

struct Load {
  static constexpr OpInfo info{.name = "load",
                               .aliases = "png-load npy-load ppm-load exr-load webp-load rgbe-load",
                               .summary = "Reads a file of any known format, or a stack of them.",
                               .input = Pad::absent,
                               .opencl = false};
  /// The registry adds those that only one format has.
  static constexpr Param params[]{
      {.name = "path",
       .type = ParamType::path,
       .example = "photo.jpg",
       .doc = "The file; - for standard input; or a pattern with *, ? or [], whose files become slices."},
      uri_param,
      {.name = "data",
       .type = ParamType::boolean,
       .example = "true",
       .doc = "Whether the samples are plain numbers rather than colour. By default the file decides."},
      {.name = "labels",
       .type = ParamType::boolean,
       .example = "true",
       .doc = "Whether the samples are the numbers of objects, and so data. By default the file decides."},
      data_folder_param,
      axes_param,
      {.name = "spacing",
       .type = ParamType::numbers,
       .example = "0.5 0.5 2",
       .doc = "The size of a voxel along x, y and z, in place of what the file says."},
      {.name = "unit",
       .type = ParamType::text,
       .example = "um",
       .doc = "The unit of the spacing, such as mm or um, in place of what the file says."},
      {.name = "channel",
       .type = ParamType::integer,
       .min = 0,
       .example = 1,
       .doc = "Which channel to read, from 0, of a file that stores several separately."},
      {.name = "time",
       .type = ParamType::integer,
       .min = 0,
       .example = 1,
       .doc = "Which time point to read, from 0, of a file that has several."},
      {.name = "level",
       .type = ParamType::integer,
       .initial = 0,
       .min = 0,
       .example = 1,
       .doc = "Which level of a mip chain or pyramid to read; 0 is the largest."},
      {.name = "page",
       .type = ParamType::integer,
       .min = 0,
       .example = 1,
       .doc = "Which page of a TIFF file to read on its own, from 0. By default the pages are slices."},
      {.name = "orient",
       .type = ParamType::boolean,
       .initial = true,
       .doc = "Whether to turn the picture upright, as its orientation tag says."},
      shrink_param,
  };

  static Wire expand(Expansion& node) { return as_described(add_source(node, Source{node.params()}), node.params()); }

  static Wire add_source(Expansion& node, const Source& source) {
    const Params& params = node.params();
    const FileFormat format = is_glob(source.file())
                                  ? FileFormat{}
                                  : naming(source.name(), [&] { return format_for_loading(*source.open()); });
    if (!format.load_op.empty()) return add_drawing(node, source, format);

    const Wire stored = add_stored(node, source, params, node.warn());
    const Wire image = upright(node, stored);
    const auto again = [source, params, warn = node.warn()](Expansion& reader, const std::vector<Setting>& changes) {
      return add_stored(reader, source, changed(params, changes), warn);
    };

    resample::StoredPicture recipe{stored, is_transposed(stored.metadata()), &upright};
    recipe.smaller = smaller_decoder(format, params, stored.bounds(), again);
    recipe.load_again = [again, params](Expansion& saver, const std::vector<Setting>& changes) {
      return as_described(upright(saver, again(saver, changes)), changed(params, changes));
    };
    const auto levels = [source, params, sandbox = node.sandbox()] { return levels_to_copy(source, params, sandbox); };
    recipe.whole_copy = WholeCopy{image, format, levels, recipe.load_again};
    return image.with_recipe(std::move(recipe));
  }
};

const RegisterOp<Load> load_op;

}  // namespace
}  // namespace kiln::io
