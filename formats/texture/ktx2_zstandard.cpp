#include "formats/texture/ktx2_zstandard.hpp"

#include "formats/texture/texture_writer.hpp"

#include <fmt/format.h>
#include <zstd.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/parallel.hpp>
#include <kiln/formats/owned.hpp>

#include <algorithm>
#include <new>
#include <utility>

namespace kiln::io::ktx2 {
namespace {

/// Some readers of KTX2 stop after a level's first frame, so it cannot be cut into chunks for the engine's threads. The
/// library's own threads make a single frame, whose bytes do not depend on their number.
class FrameEncoder {
public:
  FrameEncoder() {
    if (!context_) throw std::bad_alloc{};
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_nbWorkers, thread_count());
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_jobSize, job_bytes);
  }

  /// Compresses so many bytes from an offset on.
  void append_frame(ByteSource& plain, std::uint64_t offset, std::uint64_t size, ByteSink& file) {
    ZSTD_CCtx_setPledgedSrcSize(context_.get(), size);
    for (const std::uint64_t end = offset + size; offset < end; offset += plain_.size()) {
      throw_if_cancelled();
      plain_.resize(std::min<std::uint64_t>(end - offset, job_bytes));
      plain.read(offset, plain_);
      compress(offset + plain_.size() == end ? ZSTD_e_end : ZSTD_e_continue, file);
    }
  }

private:
  static constexpr int job_bytes = 1 << 20;

  void compress(ZSTD_EndDirective directive, ByteSink& file) {
    ZSTD_inBuffer input{plain_.data(), plain_.size(), 0};
    for (bool is_done = false; !is_done;) {
      ZSTD_outBuffer output{packed_.data(), packed_.size(), 0};
      const std::size_t left = ZSTD_compressStream2(context_.get(), &output, &input, directive);
      if (ZSTD_isError(left) != 0) throw Error(fmt::format("Zstandard failed: {}", ZSTD_getErrorName(left)));
      file.append(std::span{packed_}.first(output.pos));
      is_done = directive == ZSTD_e_end ? left == 0 : input.pos == input.size;
    }
  }

  Owned<ZSTD_CCtx, ZSTD_freeCCtx> context_{ZSTD_createCCtx()};
  std::vector<std::byte> plain_, packed_{ZSTD_CStreamOutSize()};
};

class SupercompressingWriter final : public Writer {
public:
  SupercompressingWriter(SaveRequest request, TextureShape shape, HeaderMaker make_header)
      : shape_(std::move(shape)),
        make_header_(std::move(make_header)),
        file_(request.sink),
        scratch_(scratch_file(request.target)) {
    std::uint64_t offset = 0;
    for (std::size_t level = 0; level < shape_.levels; offset += shape_.level_bytes(level++)) {
      in_scratch_.push_back({offset, shape_.slice_bytes(level)});
    }
    request.sink = scratch_;
    plain_ = create_texture(request, "", shape_.texel, in_scratch_);
  }

  void write(std::size_t level, const ConstPixels& band) override { plain_->write(level, band); }

  void finish() override {
    std::vector<LevelPlace> places(shape_.levels);
    file_->append(bytes_of(make_header_(places)));
    FrameEncoder encoder;
    for (std::size_t level = shape_.levels; level-- > 0;) {
      places[level].offset = file_->size();
      encoder.append_frame(*scratch_, in_scratch_[level].offset, shape_.level_bytes(level), *file_);
      places[level].packed_bytes = file_->size() - places[level].offset;
    }
    file_->write(0, bytes_of(make_header_(places)));
    // A render may write more files than it can hold open.
    plain_.reset();
    scratch_.reset();
  }

private:
  TextureShape shape_;
  HeaderMaker make_header_;
  std::shared_ptr<ByteSink> file_, scratch_;
  std::vector<LevelPlace> in_scratch_;
  std::unique_ptr<Writer> plain_;
};

}  // namespace

std::unique_ptr<Writer> create_supercompressed(const SaveRequest& request, const TextureShape& shape,
                                               HeaderMaker make_header) {
  return std::make_unique<SupercompressingWriter>(request, shape, std::move(make_header));
}

}  // namespace kiln::io::ktx2
