#include "formats/jxl/module/header.hpp"

#include "formats/jxl/module/decoding.hpp"

#include <fmt/format.h>
#include <jxl/version.h>
#include <kiln/formats/mark.hpp>

#include <algorithm>
#include <utility>

namespace kiln::io {
namespace {

/// Calls one of libjxl's functions about the colour space. Before release 0.9 they had a further, unused parameter.
template <class... Arguments>
JxlDecoderStatus ask_about_colour(auto function, const JxlDecoder* decoder, Arguments... arguments) {
#if JPEGXL_NUMERIC_VERSION < JPEGXL_COMPUTE_NUMERIC_VERSION(0, 9, 0)
  return function(decoder, nullptr, arguments...);
#else
  return function(decoder, arguments...);
#endif
}

class JxlHeaderReader {
public:
  explicit JxlHeaderReader(ByteSource& file)
      : decoding_(file, JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING | JXL_DEC_FRAME | JXL_DEC_BOX, piece_bytes) {
    check(JxlDecoderSetCoalescing(decoder(), JXL_FALSE));
    check(JxlDecoderSetDecompressBoxes(decoder(), JXL_TRUE));
  }

  JxlHeader read() && {
    for (JxlDecoderStatus event{}; (event = decoding_.next_event()) != JXL_DEC_SUCCESS;) {
      if (event == JXL_DEC_BASIC_INFO) read_basics();
      if (event == JXL_DEC_COLOR_ENCODING) read_colour_space();
      if (event == JXL_DEC_FRAME) count_layer();
      if (event == JXL_DEC_BOX) start_box();
      if (event == JXL_DEC_BOX_NEED_MORE_OUTPUT) enlarge_box();
      // Only a container has anything after its last frame.
      if (has_last_layer_ && header_.basics.have_container == JXL_FALSE) break;
    }
    end_box();
    if (!has_last_layer_) throw Error("the JPEG XL file is truncated: its last frame is missing");
    return std::move(header_);
  }

private:
  static constexpr std::size_t piece_bytes = 64 << 10, largest_box = 64 << 20;
  static constexpr auto check = JxlDecoding::check;

  JxlDecoder* decoder() const { return decoding_.get(); }

  void read_basics() {
    constexpr std::uint64_t most_pixels = 1ULL << 32;
    JxlBasicInfo& basics = header_.basics;
    check(JxlDecoderGetBasicInfo(decoder(), &basics));
    if (std::uint64_t{basics.xsize} * basics.ysize > most_pixels) {
      throw Error(fmt::format("the JPEG XL header claims {}x{} pixels, past the limit of {}", basics.xsize,
                              basics.ysize, most_pixels));
    }
    for (std::size_t i = 0; i < basics.num_extra_channels; ++i) {
      check(JxlDecoderGetExtraChannelInfo(decoder(), i, &header_.extra_channels.emplace_back()));
    }
  }

  void read_colour_space() {
    // Where there is no profile, libjxl decodes to the declared space if it can, and this names the one that it uses.
    constexpr auto original = JXL_COLOR_PROFILE_TARGET_ORIGINAL, decoded = JXL_COLOR_PROFILE_TARGET_DATA;
    if (ask_about_colour(JxlDecoderGetColorAsEncodedProfile, decoder(), original, nullptr) == JXL_DEC_SUCCESS) {
      check(ask_about_colour(JxlDecoderGetColorAsEncodedProfile, decoder(), decoded, &header_.encoding.emplace()));
      return;
    }
    std::size_t size = 0;
    check(ask_about_colour(JxlDecoderGetICCProfileSize, decoder(), original, &size));
    header_.icc.resize(size);
    check(ask_about_colour(JxlDecoderGetColorAsICCProfile, decoder(), original,
                           reinterpret_cast<std::uint8_t*>(header_.icc.data()), size));
  }

  void count_layer() {
    JxlFrameHeader layer{};
    check(JxlDecoderGetFrameHeader(decoder(), &layer));
    has_last_layer_ = layer.is_last == JXL_TRUE;
    ++header_.layers;
    if (has_last_layer_ || layer.duration > 0) ++header_.frames;
  }

  void start_box() {
    end_box();
    std::string type(sizeof(JxlBoxType), ' ');
    check(JxlDecoderGetBoxType(decoder(), type.data(), JXL_TRUE));
    const auto [entry, is_first] = header_.boxes.try_emplace(type);
    if (!is_first || (type != "Exif" && type != "xml " && type != mark_keyword)) return;
    box_ = &entry->second;
    enlarge_box();
  }

  void enlarge_box() {
    const std::size_t used = box_->size() - JxlDecoderReleaseBoxBuffer(decoder());
    if (box_->size() >= largest_box) {
      throw Error(fmt::format("a box of metadata in the JPEG XL file is past the limit of {} MiB", largest_box >> 20));
    }
    box_->resize(std::max(2 * box_->size(), piece_bytes));
    check(JxlDecoderSetBoxBuffer(decoder(), reinterpret_cast<std::uint8_t*>(box_->data()) + used, box_->size() - used));
  }

  void end_box() {
    if (box_ != nullptr) box_->resize(box_->size() - JxlDecoderReleaseBoxBuffer(decoder()));
    box_ = nullptr;
  }

  JxlHeader header_;
  JxlDecoding decoding_;
  /// The contents that libjxl is filling, if any.
  std::vector<std::byte>* box_ = nullptr;
  bool has_last_layer_ = false;
};

}  // namespace

JxlHeader read_jxl_header(ByteSource& file) { return JxlHeaderReader{file}.read(); }

}  // namespace kiln::io
