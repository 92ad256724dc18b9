import { Camera } from './camera.js';
import { byId } from './dom.js';
import { Layer } from './layer.js';
import { spell } from './numbers.js';
import { Split } from './split.js';

const fitMargin = 16;
const keyStep = 64;

/** The picture's window, and the ways to move about in it. */
export class Viewer {
  element = byId('viewer');
  camera = new Camera();
  after = new Layer(byId('after'));
  before = new Layer(byId('before'));
  /** In pixels of the screen. @type {[number, number] | undefined} */
  #pointer;
  #listener;

  /** @param {{moved: () => void, pointed: () => void}} listener */
  constructor(listener) {
    this.#listener = listener;
    this.split = new Split(this.element, this.before.element);
    new ResizeObserver(() => this.#move(() => this.measure())).observe(this.element);
    this.#listenToPointer();
    this.#listenToKeys();
  }

  /** Tells the camera the size of the window. */
  measure() {
    const { width, height } = this.element.getBoundingClientRect();
    this.camera.setWindow(width * devicePixelRatio, height * devicePixelRatio, fitMargin * devicePixelRatio);
  }

  /** Lays the layers where the camera has them. */
  place() {
    this.after.place(this.camera);
    this.before.place(this.camera);
    const percent = this.camera.zoom * 100;
    byId('zoom').textContent = this.after.picture ? `${spell(percent, 2)}%` : '';
    byId('fit').ariaPressed = String(this.camera.isFitted);
    byId('actual').ariaPressed = String(!this.camera.isFitted && percent === 100);
  }

  /** The pixel under the pointer, or in the middle for someone who works by keyboard, and its side of the split. */
  get target() {
    if (!this.#pointer && !this.element.matches(':focus-visible')) return undefined;
    const share = this.#pointer ? this.#pointer[0] / (this.element.clientWidth * devicePixelRatio) : 0.5;
    return { ...this.camera.pixelAt(...this.#pointer ?? []), isBefore: this.split.hides(share) };
  }

  /** @param {() => void} change */
  #move(change) {
    change();
    this.place();
    this.#listener.moved();
  }

  /** @param {MouseEvent} event @returns {[number, number]} */
  #pointOf(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return [(event.clientX - left) * devicePixelRatio, (event.clientY - top) * devicePixelRatio];
  }

  #listenToPointer() {
    const { element, camera } = this;
    element.addEventListener('pointerdown', (event) => {
      if (event.button > 1 || !event.isPrimary) return;
      element.setPointerCapture(event.pointerId);
      element.classList.add('dragged');
      this.#pointer = this.#pointOf(event);
    });
    element.addEventListener('lostpointercapture', () => element.classList.remove('dragged'));
    element.addEventListener('pointermove', (event) => {
      if (!event.isPrimary) return;
      const [from, to] = [this.#pointer, this.#pointOf(event)];
      this.#pointer = to;
      const pans = from && element.hasPointerCapture(event.pointerId) && String(from) !== String(to);
      if (pans) this.#move(() => camera.panBy(to[0] - from[0], to[1] - from[1]));
      else this.#listener.pointed();
    });
    element.addEventListener('pointerleave', () => {
      this.#pointer = undefined;
      this.#listener.pointed();
    });
    element.addEventListener('wheel', (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
      const perDoubling = event.ctrlKey ? 100 : 300; // a pinch comes as short turns with Ctrl
      this.#move(() => camera.zoomTo(camera.zoom * 2 ** (-pixels / perDoubling), ...this.#pointOf(event)));
    }, { passive: false });
    element.addEventListener('dblclick', (event) => {
      this.#move(() => (camera.isFitted ? camera.zoomTo(1, ...this.#pointOf(event)) : camera.fit()));
    });
  }

  #listenToKeys() {
    const { element, camera } = this;
    const zoomIn = () => camera.zoomTo(2 ** (Math.floor(Math.log2(camera.zoom) + 0.1) + 1));
    const zoomOut = () => camera.zoomTo(2 ** (Math.ceil(Math.log2(camera.zoom) - 0.1) - 1));
    const fit = () => camera.fit();
    const actual = () => camera.zoomTo(1);
    const compare = () => this.split.toggle();
    for (const [id, action] of Object.entries({ 'zoom-in': zoomIn, 'zoom-out': zoomOut, fit, actual, compare })) {
      byId(id).addEventListener('click', () => this.#move(action));
    }

    /** @type {Record<string, (() => void) | undefined>} */
    const shortcuts = { '+': zoomIn, '=': zoomIn, '-': zoomOut, 0: fit, 1: actual, c: compare, C: compare };
    /** @type {Record<string, [number, number] | undefined>} */
    const arrows = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
    addEventListener('keydown', (event) => {
      const target = /** @type {Element} */ (event.target);
      if (event.ctrlKey || event.metaKey || event.altKey || target.matches('[type="text"], textarea, select')) return;
      const arrow = target === element && arrows[event.key];
      const step = event.shiftKey ? Math.max(camera.zoom, 1) : keyStep * devicePixelRatio;
      const action = arrow ? () => camera.panBy(arrow[0] * step, arrow[1] * step) : shortcuts[event.key];
      if (!action) return;
      event.preventDefault();
      this.#move(action);
    });
    for (const type of ['focus', 'blur']) element.addEventListener(type, this.#listener.pointed);
  }
}
