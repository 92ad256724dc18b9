#include "formats/jxl/module/decoding.hpp"

#include "formats/jxl/module/runner.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>
#include <new>

namespace kiln::io {

JxlDecoding::JxlDecoding(ByteSource& file, int events, std::size_t piece_bytes)
    : file_(file), piece_(std::min<std::uint64_t>(piece_bytes, file.size())), decoder_(JxlDecoderMake(nullptr)) {
  if (!decoder_) throw std::bad_alloc{};
  check(JxlDecoderSubscribeEvents(get(), events));
  check(JxlDecoderSetKeepOrientation(get(), JXL_TRUE));
  check(JxlDecoderSetParallelRunner(get(), run_on_engine_threads, nullptr));
}

JxlDecoderStatus JxlDecoding::next_event() {
  for (;; read_next_piece()) {
    throw_if_cancelled();
    const JxlDecoderStatus status = JxlDecoderProcessInput(get());
    if (status != JXL_DEC_ERROR && status != JXL_DEC_NEED_MORE_INPUT) return status;
    if (input_has_ended_) throw Error("the JPEG XL file is truncated or damaged: it ends too soon");
    if (status == JXL_DEC_ERROR) check(status);
  }
}

void JxlDecoding::expect(JxlDecoderStatus event) {
  if (next_event() != event) check(JXL_DEC_ERROR);
}

void JxlDecoding::check(JxlDecoderStatus status) {
  if (status != JXL_DEC_SUCCESS) throw Error("the JPEG XL file is damaged");
}

void JxlDecoding::read_next_piece() {
  const std::size_t unused = JxlDecoderReleaseInput(get());
  // libjxl is told of the end only once it asks for more, so that an error after that means a short file. What it left
  // unused is then too short to be a box, as an added newline is.
  if (offset_ == file_.size()) {
    input_has_ended_ = true;
    return JxlDecoderCloseInput(get());
  }
  if (unused == piece_.size()) piece_.resize(2 * unused);
  offset_ -= unused;
  const std::span bytes = std::span{piece_}.first(std::min<std::uint64_t>(piece_.size(), file_.size() - offset_));
  file_.read(offset_, bytes);
  offset_ += bytes.size();
  check(JxlDecoderSetInput(get(), reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()));
}

}  // namespace kiln::io
