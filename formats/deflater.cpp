#include "formats/deflater.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace kiln::io {

void Deflater::append_piece(std::span<const std::byte> plain, std::vector<std::byte>& encoded) {
  // ISA-L hashes the address of its state when it starts without a dictionary, and so writes other bytes now and then.
  // The first byte therefore goes into a stored block of its own, and serves as the dictionary for the rest.
  constexpr std::uint8_t stored_block_of_one[]{0, 1, 0, 0xfe, 0xff};
  for (const std::uint8_t byte : stored_block_of_one) encoded.push_back(std::byte{byte});
  encoded.push_back(plain.front());

  const std::size_t most_bytes = plain.size() + plain.size() / 8 + 1024;
  output_.resize(std::max(output_.size(), most_bytes));
  workspace_.resize(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->level = 1;
  stream->level_buf = workspace_.data();
  stream->level_buf_size = workspace_.size();
  stream->flush = FULL_FLUSH;
  // ISA-L only reads its input, though it does not say so.
  auto* input = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(plain.data()));
  isal_deflate_set_dict(stream.get(), input, 1);
  stream->next_in = input + 1;
  stream->avail_in = plain.size() - 1;
  stream->next_out = output_.data();
  stream->avail_out = most_bytes;
  if (isal_deflate(stream.get()) != COMP_OK || stream->avail_out == 0 || stream->avail_in > 0)
    throw std::logic_error("deflate outgrew its worst case");
  const auto* first = reinterpret_cast<const std::byte*>(output_.data());
  encoded.insert(encoded.end(), first, first + stream->total_out);
}

}  // namespace kiln::io
