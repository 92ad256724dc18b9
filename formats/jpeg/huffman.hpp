#pragma once

#include "formats/jpeg/codes.hpp"
#include "formats/jpeg/jpeg.hpp"

#include <array>
#include <vector>

namespace kiln::io {

/// The coefficients of some minimum coded units, without the zeros.
struct CodedCoefficients {
  struct Coefficient {
    /// Its place in the unit, counted row by row through one block after another.
    std::uint16_t index;
    JCOEF value;
  };

  /// It may have more than those of the units.
  std::vector<Coefficient> coefficients;
  /// For each unit, where its coefficients end.
  std::vector<std::size_t> ends;
};

/// Looks up the codes of one Huffman table.
class HuffmanTable {
public:
  /// What a code and the bits that follow it stand for.
  struct Symbol {
    /// How many bits they are together.
    std::uint8_t bits = 0;
    /// How many places the coefficient lies after the last, or `end_of_block`.
    std::uint8_t step = 0;
    JCOEF value = 0;
  };
  static constexpr std::uint8_t end_of_block = 128;
  static constexpr int short_bits = 11;

  /// libjpeg must have checked the definition.
  explicit HuffmanTable(const JHUFF_TBL& definition);

  /// The symbol that these bits start with, from the most significant, if it has at most `short_bits`. Any other has
  /// no bits here.
  Symbol short_symbol_at(std::uint64_t bits) const { return short_symbols_[bits >> (64 - short_bits)]; }

  /// The same for any symbol, but slower. Throws Error if no code matches.
  Symbol symbol_at(std::uint64_t bits) const;

private:
  static constexpr int longest_code = 16;

  struct Code {
    /// The lowest 16 bits that start with a later code.
    std::uint32_t end;
    /// It stands for so many zeros, and then a coefficient whose `size` bits follow the code.
    std::uint8_t length, zeros, size;
  };

  std::vector<Code> codes_;
  /// Both are by the next `short_bits` bits.
  std::array<Symbol, 1 << short_bits> short_symbols_{};
  std::array<std::uint16_t, 1 << short_bits> first_codes_{};
};

/// Decodes the Huffman codes of a sequential scan, as ITU T.81 describes in F.2.2. It throws Error at any damage.
class HuffmanDecoder {
public:
  /// libjpeg must have started the scan. It is not used after this. Restart markers count from `first_restart`.
  HuffmanDecoder(const jpeg_decompress_struct& jpeg, JpegCodes codes, int first_restart);

  /// Decodes this many minimum coded units, or as many as are left.
  void decode(std::int64_t units, CodedCoefficients& decoded);

  /// Once all units are decoded, the offset of the marker that follows them.
  std::uint64_t end_offset() const { return end_offset_; }

private:
  /// Returns the end of the coefficients that it wrote.
  CodedCoefficients::Coefficient* decode_unit(CodedCoefficients::Coefficient* to);
  void end_unit();

  struct Component {
    /// For the first coefficient of a block, and for the others.
    HuffmanTable dc_table, ac_table;
    JCOEF last_dc = 0;
  };

  JpegCodes codes_;
  std::vector<Component> components_;
  /// For each block of a unit, its component.
  std::vector<int> blocks_;
  std::int64_t units_, units_done_ = 0, restart_interval_;
  int next_restart_;
  std::uint64_t end_offset_ = 0;
};

}  // namespace kiln::io
