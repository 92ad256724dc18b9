/** @import { Picture, View } from './types.js' */
import { clamp } from './numbers.js';

const mostZoom = 128;
const longestView = 8192;

/** Which part of the plane is in the window. Lengths on the screen are in its own pixels, not in CSS's. */
export class Camera {
  /** The window, and the gap that a fitted picture leaves around itself. */
  #width = 1;
  #height = 1;
  #margin = 0;
  /** @type {Pick<Picture, 'bounds' | 'aspect'>} */
  #plane = { bounds: { x: 0, y: 0, z: 0, width: 1, height: 1, depth: 1 }, aspect: 1 };
  /** Undefined while the plane is fitted. @type {{x: number, y: number, zoom: number} | undefined} */
  #chosen;

  get isFitted() {
    return !this.#chosen;
  }

  get zoom() {
    return this.#pose.zoom;
  }

  /** @param {number} width @param {number} height @param {number} margin */
  setWindow(width, height, margin) {
    [this.#width, this.#height, this.#margin] = [width, height, margin];
  }

  /** @param {Pick<Picture, 'bounds' | 'aspect'>} plane */
  setPlane({ bounds, aspect }) {
    this.#plane = { bounds, aspect };
  }

  fit() {
    this.#chosen = undefined;
  }

  /** Keeps a point of the screen still, by default the middle. @param {number} wanted */
  zoomTo(wanted, screenX = this.#width / 2, screenY = this.#height / 2) {
    const { x, y, zoom: before } = this.#pose;
    const fitted = this.#fitted.zoom;
    const zoom = clamp(wanted, Math.min(fitted / 4, 1), Math.max(fitted, mostZoom));
    const shift = 1 / before - 1 / zoom;
    const [right, down] = [screenX - this.#width / 2, screenY - this.#height / 2];
    this.#moveTo(x + right * shift, y + down * shift / this.#plane.aspect, zoom);
  }

  /** Moves the picture on the screen. @param {number} right @param {number} down */
  panBy(right, down) {
    const { x, y, zoom } = this.#pose;
    this.#moveTo(x - right / zoom, y - down / (zoom * this.#plane.aspect), zoom);
  }

  /** @param {number} x @param {number} y */
  toScreen(x, y) {
    const { left, top, across, down } = this.#mapping;
    return [left + x * across, top + y * down];
  }

  /** The pixel under a point of the screen, by default the middle. */
  pixelAt(screenX = Math.round(this.#width / 2), screenY = Math.round(this.#height / 2)) {
    const { left, top, across, down } = this.#mapping;
    return { x: Math.floor((screenX - left) / across), y: Math.floor((screenY - top) / down) };
  }

  /** What to ask for. When fitted it is the whole plane, whatever size an edit gives that. @returns {View} */
  get view() {
    return this.#chosen ? this.fixedView : this.#inset(this.#margin);
  }

  /** The same for a plane that must line up with this one. @returns {View} */
  get fixedView() {
    return { ...this.#inset(-1), ...this.#pose };
  }

  /** @param {number} margin */
  #inset(margin) {
    const side = (/** @type {number} */ length) => clamp(Math.round(length - 2 * margin), 1, longestView);
    return { width: side(this.#width), height: side(this.#height) };
  }

  get #fitted() {
    const { bounds: { x, y, width, height }, aspect } = this.#plane;
    const room = this.#inset(this.#margin);
    return { x: x + width / 2, y: y + height / 2, zoom: Math.min(room.width / width, room.height / (height * aspect)) };
  }

  get #pose() {
    return this.#chosen ?? this.#fitted;
  }

  /** The origin lies on a whole pixel of the screen, which keeps 1:1 sharp. */
  get #mapping() {
    const { x, y, zoom } = this.#pose;
    const down = zoom * this.#plane.aspect;
    const [left, top] = [this.#width / 2 - x * zoom, this.#height / 2 - y * down].map(Math.round);
    return { left, top, across: zoom, down };
  }

  /** The middle of the window stays on the plane. @param {number} x @param {number} y @param {number} zoom */
  #moveTo(x, y, zoom) {
    const { x: left, y: top, width, height } = this.#plane.bounds;
    this.#chosen = { x: clamp(x, left, left + width), y: clamp(y, top, top + height), zoom };
  }
}
