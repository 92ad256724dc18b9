#include "formats/deflater.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace kiln::io {

void Deflater::append_piece(std::span<const std::byte> plain, std::vector<std::byte>& encoded) {
  // This is enough for stored blocks, to which ISA-L falls back when it cannot do better.
  const std::size_t most_bytes = plain.size() + plain.size() / 1024 + 1024;
  output_.resize(std::max(output_.size(), most_bytes));
  workspace_.resize(ISAL_DEF_LVL1_DEFAULT);

  const auto stream = std::make_unique_for_overwrite<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->level_buf = workspace_.data();
  stream->level_buf_size = workspace_.size();
  stream->flush = FULL_FLUSH;
  // ISA-L only reads its input, though it does not say so.
  stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(plain.data()));
  stream->avail_in = plain.size();
  stream->next_out = output_.data();
  stream->avail_out = most_bytes;
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::logic_error("deflate outgrew its worst case");
  const auto* first = reinterpret_cast<const std::byte*>(output_.data());
  encoded.insert(encoded.end(), first, first + stream->total_out);
}

}  // namespace kiln::io
