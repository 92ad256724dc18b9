/** @import { Picture, Range } from './types.js' */
import { byId, svgPath } from './dom.js';
import { spell } from './numbers.js';
import { channelsOf, rangeOf } from './pixels.js';

// The size of the drawing, which has a bin for each unit across.
const [bins, tall] = [256, 64];
const mostCounted = 1e5;
const lagMs = 100;

/** @type {[Picture, Range | undefined] | undefined} */
let due;

/**
 * It lags a little, so that counting holds up no picture and a drag is counted only now and then.
 * @param {Picture} picture The one in view. @param {Range} [window] A range to mark.
 */
export function showHistogram(picture, window) {
  const isScheduled = due !== undefined;
  due = [picture, window];
  if (isScheduled) return;
  setTimeout(() => {
    const latest = due;
    due = undefined;
    if (latest) drawHistogram(...latest);
  }, lagMs);
}

/** @param {Picture} picture @param {Range} [window] */
function drawHistogram(picture, window) {
  const { low, high } = (picture.isData && rangeOf(picture)) || { low: 0, high: 255 };
  const binOf = (/** @type {number} */ value) => Math.round((value - low) / (high - low || 1) * (bins - 1));
  const names = picture.colours === 1 ? ['grey'] : ['red', 'green', 'blue'].slice(0, picture.colours);
  const counts = names.map((_, channel) => countValues(picture, channel, binOf));

  // A flat background or a clipped end would dwarf the rest, so the very highest bins run off the top.
  const sorted = counts.flatMap((ofChannel) => [...ofChannel]).sort((a, b) => b - a);
  const top = 1.15 * (sorted[2 * names.length] || sorted[0] || 1);
  const paths = counts.map((ofChannel, channel) => {
    const steps = Array.from(ofChannel, (count, bin) => `V${(tall * (1 - count / top)).toFixed(1)}H${bin + 1}`);
    return svgPath(`M0 ${tall}${steps.join('')}V${tall}z`, names[channel]);
  });
  if (window) {
    const [left, right] = [binOf(window.low), binOf(window.high) + 1];
    paths.unshift(svgPath(`M${left} 0H${right}V${tall}H${left}z`, 'window'));
  }
  byId('histogram').replaceChildren(...paths);
  byId('histogram-low').textContent = spell(low, 4);
  byId('histogram-high').textContent = spell(high, 4);
}

/**
 * Pixels count by their opacity.
 * @param {Picture} picture @param {number} channel @param {(value: number) => number} binOf
 */
function countValues(picture, channel, binOf) {
  const { samples, width, height, isData } = picture;
  const channels = channelsOf(picture);
  const stride = Math.ceil(Math.sqrt(width * height / mostCounted));
  const counts = new Float64Array(bins);
  for (let y = 0; y < height; y += stride) {
    for (let x = 0; x < width; x += stride) {
      const at = (y * width + x) * channels;
      if (Number.isFinite(samples[at + channel])) counts[binOf(samples[at + channel])] += isData ? 1 : samples[at + 3];
    }
  }
  return counts;
}
