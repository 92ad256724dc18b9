/** @import { Param } from './types.js' */
import { clamp, spell } from './numbers.js';

/** How a slider's positions, from 0 to 1, stand for values: evenly near 0, and beyond `knee` by equal ratios. */
export class Scale {
  #knee;
  #start;
  #length;

  /** @param {number} low @param {number} high @param {{whole?: boolean, step?: number, knee?: number}} [options] */
  constructor(low, high, { whole = false, step, knee = 1e3 * Math.max(-low, high, 1) } = {}) {
    this.low = low;
    this.high = high;
    this.whole = whole;
    this.step = step;
    this.#knee = knee;
    this.#start = Math.asinh(low / knee);
    this.#length = Math.asinh(high / knee) - this.#start;
  }

  /** @param {number} value */
  positionOf(value) {
    return clamp((Math.asinh(value / this.#knee) - this.#start) / this.#length || 0, 0, 1);
  }

  /** As round a value as will do. @param {number} position */
  valueAt(position) {
    if (position <= 0 || position >= 1) return position <= 0 ? this.low : this.high;
    const value = this.#knee * Math.sinh(this.#start + position * this.#length);
    return clamp(rounded(value, this.#stepAt(value, 200)), this.low, this.high);
  }

  /** Some presses of a key away. It may pass the slider's ends. @param {number} value @param {number} presses */
  nudged(value, presses) {
    const step = this.#stepAt(value, 40);
    return rounded(value + presses * step, step);
  }

  /** The largest power of ten within one of so many parts of the slider. @param {number} value @param {number} parts */
  #stepAt(value, parts) {
    if (this.step) return this.step;
    const step = 10 ** Math.floor(Math.log10(Math.hypot(value, this.#knee) * this.#length / parts)) || 1;
    return this.whole ? Math.max(step, 1) : step;
  }
}

/** @param {number} value @param {number} step */
function rounded(value, step) {
  return Number(spell(Math.round(value / step) * step, 15));
}

/**
 * A declared range is what an op allows, which can be far more than is useful, or have no end.
 * @param {Param} param
 * @param {number} value One that the slider must reach.
 * @param {number} extent The longest side of the picture.
 */
export function scaleFor(param, value, extent) {
  const size = (/** @type {unknown} */ number) => Math.abs(Number(number)) || 0;
  const typical = size(param.default) || size(param.example) || 1;
  const useful = Math.max(param.unit ? 4 : 2, 2 * typical, 2 * size(value), param.unit === 'pixels' ? extent : 0);
  const end = (/** @type {number | null} */ declared, /** @type {number} */ otherwise) =>
    (declared !== null && Math.abs(declared) <= Math.max(useful, 2000) ? declared : otherwise);
  const low = end(param.min, Math.max(-useful, param.min ?? -Infinity));
  const high = end(param.max, Math.min(Math.max(low, 0) + useful, param.max ?? Infinity));
  const isWide = Math.max(-low, high) > 50 * typical;
  return new Scale(low, high, { whole: param.type === 'integer', knee: isWide ? typical / 2 : undefined });
}
