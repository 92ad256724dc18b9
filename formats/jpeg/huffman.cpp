#include "formats/jpeg/huffman.hpp"

#include "formats/jpeg/damage.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace kiln::io {
namespace {

/// Where in a block each place of the zigzag order lies (T.81, figure A.6).
constexpr auto zigzag_places = [] {
  std::array<std::uint8_t, DCTSIZE2> places{};
  std::size_t next = 0;
  for (int diagonal = 0; diagonal < 2 * DCTSIZE - 1; ++diagonal) {
    for (int step = 0; step <= diagonal; ++step) {
      const int row = diagonal % 2 == 1 ? step : diagonal - step, column = diagonal - row;
      if (row < DCTSIZE && column < DCTSIZE) places.at(next++) = row * DCTSIZE + column;
    }
  }
  return places;
}();

/// The number that the first `size` bits stand for. If they start with 0 it is negative (T.81, figure F.12).
JCOEF coefficient_at(std::uint64_t bits, int size) {
  const auto sign = static_cast<std::uint64_t>(static_cast<std::int64_t>(~bits) >> 63);
  const std::uint64_t magnitude = (bits ^ sign) >> 1 >> (63 - size);
  return static_cast<JCOEF>((magnitude ^ sign) - sign);
}

/// Takes symbols from bytes in memory. It may read two words past the last symbol.
class SymbolReader {
public:
  SymbolReader(const std::uint8_t* bytes, unsigned used_bits) : first_(bytes), bytes_(bytes) {
    refill();
    drop(used_bits);
  }

  /// After this, two symbols may be taken.
  void refill() {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes_, sizeof word);
    // It takes as many whole bytes as fit. The bits that it adds past `count_` are added again by the next call.
    next_ |= (std::endian::native == std::endian::big ? word : __builtin_bswap64(word)) >> count_;
    bytes_ += (63 - count_) / 8;
    count_ |= 56;
  }

  HuffmanTable::Symbol take(const HuffmanTable& table) {
    HuffmanTable::Symbol symbol = table.short_symbol_at(next_);
    if (symbol.bits == 0) [[unlikely]] {
      refill();
      symbol = table.symbol_at(next_);
    }
    drop(symbol.bits);
    return symbol;
  }

  /// Counted from the start of the first byte.
  std::size_t used_bits() const { return 8 * (bytes_ - first_) - count_; }

private:
  void drop(unsigned bits) {
    next_ <<= bits;
    count_ -= bits;
  }

  const std::uint8_t *first_, *bytes_;
  /// The next `count_` bits, from the most significant down.
  std::uint64_t next_ = 0;
  unsigned count_ = 0;
};

}  // namespace

HuffmanTable::HuffmanTable(const JHUFF_TBL& definition) {
  // The codes count up, from the shortest to the longest.
  std::uint32_t end = 0;
  for (std::uint8_t length = 1; length <= longest_code; ++length) {
    for (int i = 0; i < definition.bits[length]; ++i) {
      const UINT8 value = definition.huffval[codes_.size()];
      end += 1U << (longest_code - length);
      codes_.push_back({end, length, static_cast<std::uint8_t>(value >> 4), static_cast<std::uint8_t>(value & 15)});
    }
  }
  std::uint16_t index = 0;
  for (std::uint64_t start = 0; start < short_symbols_.size(); ++start) {
    while (index < codes_.size() && codes_[index].end <= start << (longest_code - short_bits)) ++index;
    first_codes_[start] = index;
    if (index < codes_.size() && codes_[index].length + codes_[index].size <= short_bits)
      short_symbols_[start] = symbol_at(start << (64 - short_bits));
  }
}

[[gnu::noinline]] HuffmanTable::Symbol HuffmanTable::symbol_at(std::uint64_t bits) const {
  // A code without a coefficient ends the block, unless it stands for the most zeros.
  constexpr int most_zeros = 15;
  for (const Code& code : std::span{codes_}.subspan(first_codes_[bits >> (64 - short_bits)])) {
    if (bits >> (64 - longest_code) >= code.end) continue;
    return {static_cast<std::uint8_t>(code.length + code.size),
            code.size == 0 && code.zeros < most_zeros ? end_of_block : static_cast<std::uint8_t>(code.zeros + 1),
            coefficient_at(bits << code.length, code.size)};
  }
  throw damaged_jpeg("it has a bad Huffman code");
}

HuffmanDecoder::HuffmanDecoder(const jpeg_decompress_struct& jpeg, JpegCodes codes, int first_restart)
    : codes_(std::move(codes)),
      blocks_(jpeg.MCU_membership, jpeg.MCU_membership + jpeg.blocks_in_MCU),
      units_(std::int64_t{jpeg.MCUs_per_row} * jpeg.MCU_rows_in_scan),
      restart_interval_(jpeg.restart_interval),
      next_restart_(first_restart) {
  components_.reserve(jpeg.comps_in_scan);
  for (const jpeg_component_info* component : std::span{jpeg.cur_comp_info}.first(jpeg.comps_in_scan)) {
    components_.push_back({HuffmanTable{*jpeg.dc_huff_tbl_ptrs[component->dc_tbl_no]},
                           HuffmanTable{*jpeg.ac_huff_tbl_ptrs[component->ac_tbl_no]}});
  }
}

void HuffmanDecoder::decode(std::int64_t units, CodedCoefficients& decoded) {
  auto& [coefficients, ends] = decoded;
  ends.clear();
  for (std::size_t count = 0; std::ssize(ends) < units && units_done_ < units_; end_unit()) {
    const std::size_t most = count + blocks_.size() * DCTSIZE2;
    if (coefficients.size() < most) coefficients.resize(2 * most);
    count = decode_unit(&coefficients[count]) - coefficients.data();
    ends.push_back(count);
  }
}

CodedCoefficients::Coefficient* HuffmanDecoder::decode_unit(CodedCoefficients::Coefficient* to) {
  constexpr std::size_t most_symbol_bytes = 4;
  constexpr unsigned last_place = DCTSIZE2 - 1;
  const std::uint8_t* bytes = codes_.peek(blocks_.size() * DCTSIZE2 * most_symbol_bytes + 3 * sizeof(std::uint64_t));
  SymbolReader reader{bytes, codes_.used_bits()};
  std::uint16_t block_start = 0;
  for (const int owner : blocks_) {
    Component& component = components_[owner];
    reader.refill();
    component.last_dc = static_cast<JCOEF>(component.last_dc + reader.take(component.dc_table).value);
    *to++ = {block_start, component.last_dc};

    // As in libjpeg, a run of zeros that passes the end of the block puts its coefficient in the last place.
    unsigned place = 0;
    const auto goes_on_after_next = [&] {
      const HuffmanTable::Symbol symbol = reader.take(component.ac_table);
      place += symbol.step;
      *to = {static_cast<std::uint16_t>(block_start + zigzag_places[std::min(place, last_place)]), symbol.value};
      to += place < HuffmanTable::end_of_block ? 1 : 0;
      return place < last_place;
    };
    do {
      reader.refill();
    } while (goes_on_after_next() && goes_on_after_next());  // NOLINT(misc-redundant-expression): each takes one
    block_start += DCTSIZE2;
  }
  codes_.skip(reader.used_bits() - codes_.used_bits());
  return to;
}

void HuffmanDecoder::end_unit() {
  if (++units_done_ == units_) {
    end_offset_ = codes_.end_interval(restart_interval_ > 0);
  } else if (restart_interval_ > 0 && units_done_ % restart_interval_ == 0) {
    codes_.end_interval(true);
    codes_.begin_interval(JPEG_RST0 + next_restart_);
    next_restart_ = (next_restart_ + 1) % jpeg_restart_markers;
    for (Component& component : components_) component.last_dc = 0;
  }
}

}  // namespace kiln::io
