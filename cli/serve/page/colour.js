import { clamp } from './numbers.js';

/** @param {number} light */
function encoded(light) {
  return light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055;
}

/** @param {number[]} shares From 0 to 1. */
export function hexOf(shares) {
  return shares.map((share) => Math.round(255 * clamp(share, 0, 1)).toString(16).padStart(2, '0')).join('');
}

/**
 * The nearest that a picker can show. In a graph `rgb()` is linear light with white at 1; the rest is as in CSS.
 * @param {string} text
 * @returns {{hex: string, alpha: number, isExact: boolean}}
 */
export function readColour(text) {
  const numbers = /^rgba?\((.*)\)$/i.exec(text.trim())?.[1].trim().split(/[\s,]+/).map(Number);
  if (numbers) {
    const shares = [...numbers.slice(0, 3).map(encoded), numbers[3] ?? 1];
    const isExact = shares.every((share) => Math.abs(255 * share - Math.round(255 * clamp(share, 0, 1))) < 1e-3);
    return { hex: `#${hexOf(shares.slice(0, 3))}`, alpha: shares[3], isExact };
  }
  const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d'));
  canvas.fillStyle = text;
  // It reads back as "#rrggbb" or, if translucent, as "rgba(r, g, b, a)".
  const css = canvas.fillStyle;
  if (css.startsWith('#')) return { hex: css, alpha: 1, isExact: false };
  const [red, green, blue, alpha] = css.slice(5, -1).split(',').map(Number);
  return { hex: `#${hexOf([red / 255, green / 255, blue / 255])}`, alpha, isExact: false };
}
