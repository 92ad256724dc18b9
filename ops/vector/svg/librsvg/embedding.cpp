#include "ops/vector/svg/librsvg/embedding.hpp"

#include "ops/io/format_choice.hpp"
#include "ops/io/format_params.hpp"
#include "ops/vector/svg/css.hpp"
#include "ops/vector/svg/librsvg/html_labels.hpp"
#include "ops/vector/svg/librsvg/references.hpp"
#include "ops/vector/svg/librsvg/workarounds.hpp"
#include "ops/vector/svg/shapes.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/registry.hpp>
#include <kiln/support/file_errors.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <charconv>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace kiln::svg {
namespace {

using std::filesystem::path;

constexpr int deepest_file = 8;
constexpr double most_embedded_bytes = 5e8, most_image_pixels = 1 << 28, longest_image_side = 32767;

std::string data_uri(std::string_view type, std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Letters = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string uri = fmt::format("data:{};base64,", type);
  uri.append(Letters{bytes.data()}, Letters{bytes.data() + bytes.size()});
  return uri.append((3 - bytes.size() % 3) % 3, '=');
}

std::string all_bytes_of(ByteSource& source) {
  if (static_cast<double>(source.size()) > most_embedded_bytes) throw Error("it is larger than 500 MB");
  std::string bytes(source.size(), '\0');
  source.read(0, std::as_writable_bytes(std::span{bytes}));
  return bytes;
}

/// The folder in which a drawing may name files. It has none if it came from a pipe or a URI, or if it passes for
/// another kind of file, as an upload called avatar.png may.
path folder_of(const io::Source& source) {
  const std::string extension = canonical_name(source.name().extension().string());
  if (source.name() != source.file() || (extension != ".svg" && extension != ".svgz")) return {};
  return absolute(source.file()).parent_path();
}

bool holds_text(Element element) {
  const auto is_text = [](Element node) {
    return (node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata) && !trimmed(node.value()).empty();
  };
  return !element.find_node(is_text).empty();
}

/// Whether HTML shows a picture, a control or a gradient. Figma writes its angular gradients so.
bool holds_graphics(Element object) {
  static const auto tags = words_of("button canvas iframe img input select svg textarea video");
  const auto is_graphic = [](Element node) {
    return std::ranges::find(tags, node.name()) != tags.end() ||
           std::string_view{node.attribute("style").value()}.find("-gradient(") != std::string_view::npos;
  };
  return !object.find_node(is_graphic).empty();
}

bool is_remote(std::string_view address) {
  return address.starts_with("//") || (!uri_scheme(address).empty() && !local_file(address));
}

/// The document or style sheet in which an address stands.
struct Referrer {
  /// Empty if it is in no folder.
  path file;
  /// Its file or URI, if it is a drawing of which another uses a part.
  std::string lender;
  /// Whether the drawing names a class, and so relies on style sheets.
  bool has_classes = false;
};

/// FreeType has no glyphs larger than this, and librsvg would leave the text out or abort.
void check_font_sizes(std::string_view css) {
  constexpr std::string_view property = "font-size";
  constexpr double largest_font = 65535;
  for (auto at = css.find(property); at != std::string_view::npos; at = css.find(property, at + 1)) {
    const std::string_view value = css.substr(std::min(css.find_first_not_of(": ", at + property.size()), css.size()));
    double size = 0;
    std::from_chars(value.data(), value.data() + value.size(), size);
    if (size > largest_font) throw Error("librsvg cannot paint a font-size above 65535");
  }
}

/// librsvg would paint what there is of a JPEG that is cut short. kiln's own reader throws Error.
void require_whole_picture(Reader& reader) {
  Region picture = reader.info().bounds;
  picture.depth = 1;
  std::vector<std::byte> bytes(picture.pixels() * reader.info().format.pixel_bytes());
  reader.read(Pixels::packed(bytes.data(), picture, reader.info().format));
}

class Embedder {
public:
  Embedder(path folder, const Sandbox& sandbox, const CanDecode& can_decode, const Warn& warn)
      : folder_(std::move(folder)), sandbox_(sandbox), can_decode_(can_decode), warn_(warn) {}

  /// `start` is the root, or the element that another drawing uses.
  StyleFindings embed_in(Document& document, Element start, Referrer from, contour::Point scale = {1, 1}) {
    work_around_librsvg(document);
    write_labels_as_text(document);
    const StyleFindings styles = write_out_new_css(document, start, scale);
    if (styles.lacks_variables) warn_once("a CSS variable is not defined, so the values that need it are ignored");
    if (!from.lender.empty() && styles.uses_variables && has_variables_) {
      throw Error("librsvg cannot pass CSS variables on to another file");
    }
    has_variables_ |= styles.defines_variables;

    const std::vector<Element> used = elements_in_use(document, start);
    from.has_classes = std::ranges::any_of(used, [](Element each) { return !each.attribute("class").empty(); });
    for (const Element element : used) {
      throw_if_cancelled();
      embedded_.elements += 1;
      try {
        check_paintable(element, document);
        rewrite_references(element, document, [&](std::string_view address, Resource resource) {
          return embedded_address(address, resource, from);
        });
      } catch (const Cancelled&) {
        throw;
      } catch (const Error& error) {
        document.fail(element, error.what());
      }
    }
    return styles;
  }

  Embedded finish() && { return std::move(embedded_); }

private:
  void warn_once(const std::string& message) {
    if (warned_.insert(message).second) warn_(message);
  }

  void check_paintable(Element element, const Document& document) {
    const std::string_view name = document.name_of(element);
    if (name == "foreignObject" && holds_text(element)) {
      throw Error("only a browser can paint its HTML; export the drawing with its labels as SVG text");
    }
    if (name == "foreignObject" && holds_graphics(element)) throw Error("only a browser can paint its HTML");
    if (name == "textPath" && holds_text(element)) {
      throw Error("librsvg cannot paint text along a path; convert that text to paths");
    }
    if (name == "flowRoot" && holds_text(element)) {
      warn_once("Inkscape's flowed text is not SVG, and is left out as in a browser; convert it to text");
    }
    const pugi::xml_attribute link = Document::link_of(element);
    if (name == "use" && trimmed(link.value()).starts_with('#') && document.target_of(element).empty()) {
      warn_once("a <use> paints nothing, since its target is not in the file");
    }
    embedded_.has_patterns |= name == "pattern";
    if (name == "style") check_css(text_of_style(element));
    for (const auto attribute : element.attributes()) {
      if (attribute != link) check_css(fmt::format("{}:{}", attribute.name(), attribute.value()));
    }
  }

  void check_css(std::string_view css) {
    const auto has = [&](std::string_view word) { return css.find(word) != std::string_view::npos; };
    check_font_sizes(css);
    embedded_.mentions_filters |= has("filter");
    if (has("@font-face")) warn_once("librsvg loads no @font-face, and uses the installed fonts instead");
  }

  std::string embedded_address(std::string_view address, Resource resource, const Referrer& from) {
    if (address.empty()) return {};
    const bool is_data = uri_scheme(address) == "data";
    // In a data: URI of an image, a # is nearly always the start of a colour.
    const auto hash = is_data && resource != Resource::element ? std::string_view::npos : address.rfind('#');
    std::string fragment{address.substr(std::min(hash, address.size()))};
    address = address.substr(0, hash);
    if (resource == Resource::style_sheet && !is_data && is_remote(address) && can_do_without(address, from)) {
      return data_uri("text/css", "");
    }
    path file = is_data ? path{} : from.file;
    if (!is_data && !address.empty()) file = file_at(address, from.file);
    std::string name = is_data ? std::string{address} : file.string();
    if (address.empty() || (resource == Resource::element && !is_data && file == from.file)) {
      if (from.lender.empty()) return fragment;
      // librsvg would look for the id in the outermost drawing, so the lender must refer to a copy of itself.
      name = from.lender;
      resource = Resource::element;
    }

    const std::string part = resource == Resource::element ? fragment : "";
    const auto [entry, is_new] = uris_.try_emplace({name + part, resource});
    if (is_new) {
      if (++depth_ > deepest_file)
        throw Error(fmt::format("files refer to each other more than {} deep", deepest_file));
      const io::Source source{name};
      const Referrer inner{file, resource == Resource::element ? name : "", from.has_classes};
      entry->second = naming(source.name(), [&] { return uri_of(source.open(), resource, inner, part); });
      --depth_;
      if (!file.empty()) embedded_.files.push_back(file);
    }
    if (entry->second.empty()) throw Error(fmt::format("{} refers to itself", in_quotes(std::string{address} + part)));
    if ((bytes_ += static_cast<double>(entry->second.size())) > most_embedded_bytes) {
      throw Error("with each file that it refers to written out, the drawing has more than 500 MB");
    }
    return entry->second + fragment;
  }

  /// Whether a drawing is whole without a style sheet from the network. If so, this warns.
  bool can_do_without(std::string_view address, const Referrer& from) {
    if (address.find("font") != std::string_view::npos || address.find("typekit") != std::string_view::npos) {
      warn_once("kiln fetches no web fonts, and uses the installed fonts instead");
      return true;
    }
    if (!from.has_classes) warn_once(fmt::format("the style sheet {} is not fetched", in_quotes(address)));
    return !from.has_classes;
  }

  /// The file that an address stands for, if the drawing may read it.
  path file_at(std::string_view address, const path& from) const {
    const auto refuse = [&](std::string_view cause) { return Error{fmt::format("{} {}", in_quotes(address), cause)}; };
    const std::string_view name = address.substr(0, address.find('?'));
    const auto local = uri_scheme(name).empty() ? std::optional<path>{percent_decoded(name)} : local_file(name);
    if (!local || name.starts_with("//")) throw refuse("is not on this machine, and kiln fetches nothing");
    if (from.empty()) throw refuse("is not read: only a file that is named .svg or .svgz may refer to other files");
    path file = (from.parent_path() / *local).lexically_normal();
    sandbox_.check(file);
    try {
      Sandbox{folder_}.check(file);
    } catch (const Error&) {
      throw refuse("is not read, since it does not lie in the drawing's folder or below");
    }
    return file;
  }

  std::string uri_of(const std::shared_ptr<ByteSource>& source, Resource resource, const Referrer& from,
                     std::string_view part) {
    if (resource == Resource::style_sheet) {
      std::string css = all_bytes_of(*source);
      if (css.starts_with("\xEF\xBB\xBF")) css.erase(0, 3);
      check_css(css);
      if (has_new_css(css)) {
        throw Error(
            "librsvg ignores CSS variables, transform-origin and vector-effect in another file; "
            "put its rules into a <style>");
      }
      return data_uri("text/css", rewrite_references(css, [&](std::string_view address, Resource inner) {
                        return embedded_address(address, inner, from);
                      }));
    }
    const FileFormat format = io::format_for_loading(*source);
    std::string uri;
    std::unique_ptr<Reader> picture;
    if (format.name == "SVG") {
      Document document{source, Blanks::kept};
      const Element start = resource == Resource::element ? document.find(part) : document.root();
      if (start.empty()) throw Error(fmt::format("it has no element {}", in_quotes(part)));
      embed_in(document, start, from);
      if (resource == Resource::image) count_image(declared_size(document).value_or(default_viewport));
      uri = data_uri("image/svg+xml", document.written());
    } else if (resource == Resource::image && format.purpose == FilePurpose::pictures && format.open != nullptr) {
      const Params load = io::load_params_for(format, Params{find_op("load").params});
      picture = format.open({source->path(), load, [](const auto&) {}, sandbox_, source});
      const Region& bounds = picture->info().bounds;
      count_image({static_cast<double>(bounds.width), static_cast<double>(bounds.height)});
      // Without a type, librsvg goes by the bytes, as browsers do whatever type is given.
      uri = data_uri("", all_bytes_of(*source));
    } else {
      throw Error(fmt::format("a drawing cannot use a file in {}", format.name));
    }
    if (resource == Resource::image && !can_decode_(uri)) {
      throw Error(
          fmt::format("librsvg cannot decode this {} file; it reads whole PNG, JPEG and GIF files", format.name));
    }
    if (picture) require_whole_picture(*picture);
    return uri;
  }

  /// librsvg holds every image whole.
  void count_image(contour::Point size) {
    embedded_.pixels += size.x * size.y;
    if (std::max(size.x, size.y) > longest_image_side || embedded_.pixels > most_image_pixels) {
      throw Error("the images of a drawing may have 32767 pixels a side, and 2^28 in all");
    }
  }

  path folder_;
  const Sandbox& sandbox_;
  const CanDecode& can_decode_;
  const Warn& warn_;
  Embedded embedded_;
  /// By the name of the file, or the URI as it was given, and the part that is used. An entry is empty while its file
  /// is being read.
  std::map<std::pair<std::string, Resource>, std::string> uris_;
  std::set<std::string> warned_;
  double bytes_ = 0;
  int depth_ = 0;
  bool has_variables_ = false;
};

}  // namespace

Embedded embed_references(Document& document, const io::Source& source, const Sandbox& sandbox,
                          const CanDecode& can_decode, const Warn& warn, contour::Point scale) {
  // The folder is named without links, so that a `..` in an address can be resolved by its text, as in a URL.
  const path folder = folder_of(source).empty() ? path{} : weakly_canonical(folder_of(source));
  Embedder embedder{folder, sandbox, can_decode, warn};
  const path file = folder.empty() ? path{} : folder / source.file().filename();
  const StyleFindings styles = embedder.embed_in(document, document.root(), {file}, scale);
  Embedded embedded = std::move(embedder).finish();
  embedded.styles = styles;
  return embedded;
}

}  // namespace kiln::svg
