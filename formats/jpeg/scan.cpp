#include "formats/jpeg/scan.hpp"

#include <kiln/engine/parallel.hpp>

// libjpeg installs this header of its modules, so that a program can replace one. Only this file uses it.
extern "C" {
#include <jpegint.h>
}

#include <algorithm>
#include <cassert>

namespace kiln::io {

JpegScan::JpegScan(jpeg_decompress_struct& jpeg, JpegCodes codes, int first_restart)
    : jpeg_(jpeg), huffman_(jpeg, std::move(codes), first_restart) {
  // libjpeg takes the units of a band of rows together. With one component, a band has several rows of units.
  constexpr std::int64_t least_batch_blocks = 1024;
  const std::int64_t band_units =
      std::int64_t{jpeg.MCUs_per_row} * (jpeg.comps_in_scan == 1 ? jpeg.max_v_samp_factor : 1);
  const std::int64_t bands = least_batch_blocks / (band_units * jpeg.blocks_in_MCU) + 1;
  batch_units_ = bands * band_units;
  batch_rows_ = bands * jpeg.max_v_samp_factor * DCTSIZE / jpeg.scale_denom;

  jpeg.client_data = this;
  jpeg.entropy->decode_mcu = [](j_decompress_ptr codec, JBLOCKROW* blocks) -> boolean {
    // In a single pass, the blocks lie one after another.
    assert(blocks[codec->blocks_in_MCU - 1] == blocks[0] + codec->blocks_in_MCU - 1);
    static_cast<JpegScan*>(codec->client_data)->take_unit(*blocks[0]);
    return TRUE;
  };
}

void JpegScan::read_rows(std::int64_t count, const std::function<void()>& read_row) {
  const std::int64_t end = jpeg_.output_scanline + count;
  while (jpeg_.output_scanline < end) {
    const std::int64_t batch = jpeg_.output_scanline / batch_rows_, stop = std::min((batch + 1) * batch_rows_, end);
    while (batches_decoded_ < batch + 2) decode_batch();
    parallel_for(stop < end ? 2 : 1, [&](std::size_t job) {
      if (job == 0 && stop < end) return decode_batch();
      while (jpeg_.output_scanline < stop) read_row();
    });
  }
}

void JpegScan::decode_batch() { huffman_.decode(batch_units_, batches_[batches_decoded_++ % batches_.size()]); }

void JpegScan::take_unit(JCOEF* blocks) {
  const auto& [coefficients, ends] = batches_[units_taken_ / batch_units_ % batches_.size()];
  const std::size_t unit = units_taken_++ % batch_units_;
  const auto in_unit = std::span{coefficients}.first(ends.at(unit)).subspan(unit == 0 ? 0 : ends[unit - 1]);
  for (const auto [index, value] : in_unit) blocks[index] = value;
}

}  // namespace kiln::io
