#include "ops/io/save.hpp"

#include "formats/bilevel.hpp"
#include "ops/geometry/blank_crop.hpp"
#include "ops/io/fitting.hpp"
#include "ops/io/flatten.hpp"
#include "ops/io/format_choice.hpp"
#include "ops/io/format_params.hpp"
#include "ops/io/hidden_colour.hpp"
#include "ops/io/kept_metadata.hpp"
#include "ops/io/output.hpp"
#include "ops/io/save_options.hpp"
#include "ops/io/thresholding.hpp"
#include "ops/io/whole_copy.hpp"
#include "ops/resample/stored_picture.hpp"
#include "ops/texture/normals.hpp"

#include <fmt/format.h>
#include <kiln/engine/encoded_writer.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/support/file_errors.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>

#include <utility>

namespace kiln::io {
namespace {

std::string extensions_of_formats_that(bool FileFormat::*hold) {
  std::vector<std::string_view> extensions;
  for (const auto& format : all_file_formats()) {
    if (format.*hold && format.create != nullptr)
      extensions.push_back(format.extensions.substr(0, format.extensions.find(' ')));
  }
  return fmt::format("{}", fmt::join(extensions, " "));
}

void check_shape(const FileFormat& file, const NamePattern& name, const std::vector<ImageInfo>& levels) {
  const Region& bounds = levels.front().bounds;
  if (bounds.empty()) throw Error("the result is empty, so there is nothing to save");
  if (bounds.depth > 1 && !file.holds_volumes && !name.has("z")) {
    throw Error(
        fmt::format("{} cannot hold a volume ({}); put {{z}} in the name for a file per slice, make a picture "
                    "with `slice` or `project`, or save as one of {}",
                    file.name, to_string(bounds), extensions_of_formats_that(&FileFormat::holds_volumes)));
  }
  if (levels.size() == 1 || name.has("level")) return;
  if (!file.holds_levels) {
    throw Error(
        fmt::format("{} cannot hold a mip chain; put {{level}} in the name for a file per level, or save as one of {}",
                    file.name, extensions_of_formats_that(&FileFormat::holds_levels)));
  }
  if (name.has("z") && levels.back().bounds.depth != bounds.depth) {
    throw Error("the levels differ in depth, so a name with {z} needs {level} too");
  }
}

std::filesystem::path target_of(const Params& save) {
  const std::string& location = save.text("path");
  if (is_standard_stream(location)) return location;
  if (const auto file = local_file(location)) return *file;
  throw Error(fmt::format("{} is not a file on this machine, and cannot be written", in_quotes(location)));
}

/// The image that goes into a file: for an untouched copy all that its file held, and else what is meant to be seen.
Wire image_for_file(Expansion& node, const Wire& image, const FileFormat& file, const Params& save) {
  if (const auto* loaded = image.recipe<resample::StoredPicture>(); loaded != nullptr && loaded->whole_copy) {
    if (auto copy = loaded->whole_copy(node, file, save)) return *std::move(copy);
  }
  if (file.purpose == FilePurpose::textures && texture::is_picture_of_normals(image)) {
    const SampleType type = save.has("type") ? save.choice<SampleType>("type") : image.metadata().file_type;
    return image_for_file(node, texture::normals_as_data(node, image, type), file, save);
  }
  Wire plain = without_colour_model(image);
  Metadata metadata = plain.metadata();
  const std::optional<Region> window = std::exchange(metadata.display_window, std::nullopt);
  if (!window || file.holds_display_window || !image.smaller_levels().empty()) return plain;
  return node.add_copy(plain.with_metadata(std::move(metadata)), image.format(), *window);
}

/// The way from the engine's pixels to a file's samples. Values are fitted to the type, and alpha is dealt with, on
/// this side of the engine, since either may call for a warning or an error.
class SampleRoute {
public:
  SampleRoute(ImageInfo image, Storage storage, const Params& save)
      : image_(std::move(image)),
        storage_(std::move(storage)),
        fitted_(format_to_fit(image_, storage_.format)),
        background_(background_of(save)),
        background_is_stated_(save.has("background")) {
    if (is_bilevel(save)) thresholding_.emplace(image_, stored(), save);
  }

  const Format& stored() const { return storage_.format; }
  bool flattens() const { return image_.format.has_alpha() && !stored().has_alpha(); }

  /// Gives an image the format and the full scale that it has in the file.
  void describe(ImageInfo& image) const {
    image.metadata.file.repeats_channel = stored().is_data() && image_.format.colours < stored().colours;
    if (storage_.full_scale) image.metadata.full_scale = storage_.full_scale;
    image.format = stored();
    if (thresholding_) thresholding_->describe(image);
  }

  /// What the engine is to deliver.
  Format sent() const {
    Format format = fitted_.value_or(stored());
    if (flattens()) format.alpha = Alpha::straight;
    return format;
  }

  /// Wraps a writer that takes `stored()` into one that takes `sent()`.
  std::unique_ptr<Writer> before(std::unique_ptr<Writer> writer, const Warn& warn) const {
    if (thresholding_) writer = thresholding_->before(std::move(writer), warn);
    if (stored().has_alpha() && image_.metadata.computed)
      writer = erasing_hidden_colour(image_.metadata, std::move(writer));
    if (fitted_) writer = fitting_into(stored(), image_, storage_.misfit, std::move(writer), warn);
    if (!flattens()) return writer;
    return flattening_onto(
        background_, fitted_.value_or(stored()), std::move(writer), [warn, stated = background_is_stated_] {
          if (!stated)
            warn("the format has no alpha, so the image was put on white; --background names another colour");
        });
  }

private:
  ImageInfo image_;
  Storage storage_;
  std::optional<Format> fitted_;
  Colour background_;
  bool background_is_stated_;
  std::optional<Thresholding> thresholding_;
};

/// A description that serves for every level. A mip chain's first level is a copy of its input, while the others are
/// computed, and may overshoot.
ImageInfo info_of_all_levels(const Wire& image) {
  ImageInfo info = image.info();
  if (image.smaller_levels().empty()) return info;
  const ImageInfo& smallest = image.smaller_levels().back().info();
  info.metadata.overshoot = std::max(info.metadata.overshoot, smallest.metadata.overshoot);
  if (smallest.metadata.computed) {
    info.metadata.computed = true;
    info.format = smallest.format;
  }
  return info;
}

/// Whether a guessed alpha is still only a guess when the file is read again. Anywhere else it is flattened, clamped
/// or declared to be alpha.
bool keeps_alpha_a_guess(const FileFormat& file, const Format& stored) {
  return stored.alpha == Alpha::straight && !is_integer(stored.type) && file.guesses_alpha;
}

/// All that it takes to open a `save` node's files, once the render starts.
class Destination {
public:
  /// `image` describes all of the image, before anything is done to store it.
  Destination(const Expansion& node, const FileFormat& file, Params save, ImageInfo image)
      : file_(file),
        save_(std::move(save)),
        image_(std::move(image)),
        target_(target_of(save_)),
        warn_(node.warn()),
        sandbox_(node.sandbox()),
        inputs_(node.input_files()) {}

  Warn named_warn() const { return warn_naming(output_name(target_), warn_); }

  /// The arguments are as in a SaveRequest.
  std::unique_ptr<Writer> open(std::vector<ImageInfo> levels, std::vector<ImageInfo> encoded = {}) const {
    const InputFile* replaced = naming(output_name(target_), [&] {
      const InputFile* input = replaced_input(*inputs_, {file_, target_, levels, image_.bounds}, save_);
      check_save_options(file_, save_, image_, levels.front().format, named_warn());
      check_shape(file_, NamePattern{target_}, levels);
      return input;
    });
    for (ImageInfo& level : levels) {
      // What a lossy format gives back is no longer the numbers of objects.
      if (file_.is_lossy != nullptr && file_.is_lossy(save_)) level.metadata.labels = false;
      choose_metadata(level, save_, replaced, named_warn());
    }
    Params params = save_;
    params.set("keep-metadata", keeps_metadata(save_, replaced));
    return open_output(file_, {.target = target_,
                               .levels = std::move(levels),
                               .params = std::move(params),
                               .warn = warn_,
                               .sandbox = sandbox_,
                               .encoded = std::move(encoded),
                               .replaced = replaced != nullptr ? std::optional{replaced->metadata} : std::nullopt});
  }

private:
  FileFormat file_;
  Params save_;
  ImageInfo image_;
  std::filesystem::path target_;
  Warn warn_;
  Sandbox sandbox_;
  std::shared_ptr<const std::vector<InputFile>> inputs_;
};

/// Has a format add its own steps for the part of an image that is saved. `loaded` is the recipe of an untouched file.
std::optional<EncodedImage> add_encoding(Expansion& node, const FileFormat& file, EncodeRequest request,
                                         const resample::StoredPicture* loaded) {
  const std::optional<Wire> part = part_to_save(node, request.image);
  if (!part) return std::nullopt;
  if (loaded != nullptr && loaded->load_again && part->bounds() == request.image.bounds()) {
    request.load_again = [&](std::int64_t level, std::vector<Setting> changes) {
      if (level > 0) changes.push_back({"level", level});
      return loaded->load_again(node, changes);
    };
  }
  request.image = *part;
  return naming(output_name(target_of(request.params)), [&] { return file.encode(node, request); });
}

struct Save {
  static constexpr OpInfo info{.name = "save",
                               .summary = "Writes a file in the format of its extension, and passes its input on.",
                               .opencl = false,
                               .saves = true,
                               .absorbs = true};
  static constexpr std::span<const Param> params = save_params;

  static Wire expand(Expansion& node) {
    add_save(node, node.input(), node.params(), TypeMeaning::keep_numbers);
    return node.input();
  }
};

const RegisterOp<Save> save_op;

}  // namespace

void add_save(Expansion& node, const Wire& input, const Params& given, TypeMeaning meaning) {
  refuse_blank_crop(input);
  const auto target = target_of(given), name = output_name(target);
  const auto extension = named_extension(given);
  const auto file = naming(name, [&] { return format_for_saving(extension.empty() ? target.native() : extension); });
  const Params asked = naming(name, [&] { return with_implied_options(save_params_for(file, given)); });
  const Wire image = image_for_file(node, input, file, asked);
  const ImageInfo info = info_of_all_levels(image);
  const auto* loaded = input.recipe<resample::StoredPicture>();
  const Params save =
      loaded != nullptr && image.smaller_levels().empty() ? keeping_stored_form(asked, file, info) : asked;
  const Destination destination{node, file, save, info};

  if (file.encode != nullptr) {
    if (const auto made = add_encoding(node, file, {image, save, destination.named_warn()}, loaded)) {
      return add_whole_writer(node, made->encoded, [destination, levels = made->levels](const auto& encoded) {
        return destination.open(levels, encoded);
      });
    }
  }

  const SampleRoute route{info, naming(name, [&] { return choose_storage(file, info, save, meaning); }), save};
  const auto open = [destination, route](std::vector<ImageInfo> levels) {
    for (ImageInfo& level : levels) route.describe(level);
    return route.before(destination.open(std::move(levels)), destination.named_warn());
  };
  node.add_writer(keeps_alpha_a_guess(file, route.stored()) ? image : with_alpha_checked(node, image), route.sent(),
                  open);
}

}  // namespace kiln::io
