/** @import { Picture, Range } from './types.js' */

/** @param {Picture} picture */
export function channelsOf(picture) {
  return picture.isData ? picture.colours : 4;
}

/** Whether it is shown through a display window. @param {Picture} picture */
export function needsWindow(picture) {
  return picture.isData || (picture.whole.depth > 1 && !picture.isLabels);
}

/**
 * Of the finite values, without alpha. Undefined if there are none.
 * @param {Picture} picture @returns {Range | undefined}
 */
export function rangeOf(picture) {
  const { samples, colours } = picture;
  const channels = channelsOf(picture);
  let low = Infinity;
  let high = -Infinity;
  for (let pixel = 0; pixel < samples.length; pixel += channels) {
    for (let at = pixel; at < pixel + colours; at++) {
      if (!Number.isFinite(samples[at])) continue;
      low = Math.min(low, samples[at]);
      high = Math.max(high, samples[at]);
    }
  }
  return low <= high ? { low, high } : undefined;
}

/**
 * As the op `window` shows it: one channel as grey, and more as red, green and blue.
 * @param {Picture} picture @param {Range} range
 */
export function throughWindow(picture, { low, high }) {
  const { samples, isData } = picture;
  const channels = channelsOf(picture);
  const bytes = new Uint8ClampedArray(picture.width * picture.height * 4);
  const gain = 255 / (high - low);
  for (let from = 0, to = 0; to < bytes.length; from += channels, to += 4) {
    for (let colour = 0; colour < (channels === 2 ? 2 : 3); colour++) {
      bytes[to + colour] = (samples[from + (channels === 1 ? 0 : colour)] - low) * gain;
    }
    bytes[to + 3] = isData ? 255 : samples[from + 3];
  }
  return bytes;
}

/**
 * Whether a draft could be mistaken for the exact picture at a glance.
 * @param {Picture} draft @param {Picture} exact
 */
export function areAlike(draft, exact) {
  const tolerance = 0.025; // the root mean square of the difference, as a share of the range
  const stride = 3;
  const { low, high } = (exact.isData && rangeOf(exact)) || { low: 0, high: 255 };
  const channels = channelsOf(exact);
  let squares = 0;
  let count = 0;
  for (let y = 0; y < Math.min(draft.height, exact.height); y += stride) {
    for (let x = 0; x < Math.min(draft.width, exact.width); x += stride) {
      for (let c = 0; c < channels; c++, count++) {
        const drafted = draft.samples[(y * draft.width + x) * channels + c];
        squares += (drafted - exact.samples[(y * exact.width + x) * channels + c]) ** 2;
      }
    }
  }
  return Math.sqrt(squares / count) <= tolerance * (high - low);
}
