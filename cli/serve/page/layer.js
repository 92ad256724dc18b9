/** @import { Camera } from './camera.js' */
/** @import { Picture, Range } from './types.js' */
import { setLengths } from './dom.js';
import { throughWindow } from './pixels.js';

/** A picture over a checkerboard. The browser moves and scales it, so a pan shows before any new pixels arrive. */
export class Layer {
  /** @type {Picture | undefined} */
  picture;
  #board;
  #canvas;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.#board = /** @type {HTMLElement} */ (element.querySelector('.board'));
    this.#canvas = /** @type {HTMLCanvasElement} */ (element.querySelector('canvas'));
  }

  /** @param {Picture} picture @param {Range} [range] The display window, which data needs. */
  paint(picture, range) {
    this.picture = picture;
    const { width, height, samples } = picture;
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    if (samples.length === 0) return;
    const isReady = samples instanceof Uint8ClampedArray && !range;
    const bytes = isReady ? samples : throughWindow(picture, range ?? { low: 0, high: 1 });
    this.#canvas.getContext('2d')?.putImageData(new ImageData(bytes, width, height), 0, 0);
  }

  /** @param {Camera} camera */
  place(camera) {
    if (!this.picture) return;
    const { covers: [x, y, across, down], width, height, hasAlpha } = this.picture;
    const [left, top] = camera.toScreen(x, y).map((length) => length / devicePixelRatio);
    const [right, bottom] = camera.toScreen(x + across, y + down).map((length) => length / devicePixelRatio);
    const scale = width > 0 ? [(right - left) / width, (bottom - top) / height] : [1, 1];
    this.#canvas.style.transform = `translate(${left}px, ${top}px) scale(${scale})`;
    this.#canvas.style.imageRendering = camera.zoom >= 2 ? 'pixelated' : 'auto';

    // Under an opaque picture it could only show as a fringe.
    this.#board.hidden = !hasAlpha;
    const [boardLeft, boardTop] = [Math.max(left, 0), Math.max(top, 0)];
    setLengths(this.#board, {
      left: boardLeft,
      top: boardTop,
      width: Math.max(Math.min(right, innerWidth) - boardLeft, 0),
      height: Math.max(Math.min(bottom, innerHeight) - boardTop, 0),
    });
  }
}
