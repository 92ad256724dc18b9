/** @import { Picture, PictureQuery } from './types.js' */
import { painted } from './dom.js';
import { areAlike } from './pixels.js';
import { RequestSeries } from './server.js';

/** Were every render cancelled by the next move of a slider, nothing would show until it stopped. */
const graceMs = 200;
/** A view of fewer pixels is computed exactly about as soon. */
const leastForDraft = 2e6;

/**
 * @typedef {object} Listener
 * @property {(picture: Picture, query: PictureQuery, state: 'draft' | 'exact' | 'working') => void} show
 *     While it is 'working', a later query is already waiting.
 * @property {(error: unknown) => void} [fail]
 * @property {() => void} [rest] Nothing is left to do.
 */

/** Gets the pictures for one layer: of the latest query only, and a draft first where drafts have proved true. */
export class Feed {
  #series = new RequestSeries();
  #listener;
  /** @type {{query: PictureQuery, editing?: number} | undefined} */
  #waiting;
  #lastKey = '';
  #runs = 0;
  /** While the first picture of a run is awaited, the time until which it may take. */
  #patientUntil = 0;
  #timer = 0;
  /** The edits of the last exact picture. */
  #settled = '';
  /** What drafts were last compared for, and for which nodes they were found to be true. */
  #judged = '';
  #trusted = '';

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /**
   * @param {PictureQuery} query
   * @param {number} [editing] The node whose values are likely to change next.
   * @returns {boolean} Whether it differs from the last.
   */
  want(query, editing) {
    const key = JSON.stringify([query, editing]);
    if (key === this.#lastKey) return false;
    this.#lastKey = key;
    this.#waiting = { query, editing };
    clearTimeout(this.#timer);
    const patience = this.#patientUntil - performance.now();
    if (patience > 0) this.#timer = window.setTimeout(() => this.#startWaiting(), patience);
    else this.#startWaiting();
    return true;
  }

  /** The next query is carried out even if it is the same. */
  forget() {
    this.#lastKey = '';
  }

  async #startWaiting() {
    clearTimeout(this.#timer);
    const waiting = this.#waiting;
    this.#waiting = undefined;
    this.#patientUntil = waiting ? performance.now() + graceMs : 0;
    if (!waiting) return;
    const run = ++this.#runs;
    const isCurrent = () => run === this.#runs;
    try {
      await this.#run(waiting.query, waiting.editing, isCurrent);
    } catch (error) {
      if (!isCurrent()) return;
      if (!this.#waiting) this.#listener.fail?.(error);
      this.#startWaiting();
    }
    if (isCurrent()) this.#listener.rest?.();
  }

  /** @param {PictureQuery} query @param {number | undefined} editing @param {() => boolean} isCurrent */
  async #run(query, editing, isCurrent) {
    const nodes = `${query.version} ${query.cut.node} ${editing}`;
    const edits = JSON.stringify(query.edits);
    const draftQuery = { ...query, view: { ...query.view, draftFrom: editing } };
    const fetchDraft = () => this.#series.picture(draftQuery).catch(() => undefined);

    let draft = this.#trusted === nodes && edits !== this.#settled ? await fetchDraft() : undefined;
    if (draft && isCurrent()) await this.#deliver(draft, query, 'draft');
    if (!isCurrent()) return;

    const exact = await this.#series.picture(query);
    if (!isCurrent()) return;
    this.#settled = edits;
    await this.#deliver(exact, query, 'exact');

    const trial = `${nodes} ${exact.level} ${edits}`;
    if (editing === undefined || trial === this.#judged || !isCurrent()) return;
    // A draft that is made only to be judged also puts its reduced inputs in the cache.
    if (isWorthDrafting(exact)) draft ??= await fetchDraft();
    if (!isCurrent()) return;
    this.#judged = trial;
    this.#trusted = draft && isWorthDrafting(exact) && areAlike(draft, exact) ? nodes : '';
  }

  /**
   * Ends when the picture is on the screen, so that further work does not hold it up.
   * @param {Picture} picture @param {PictureQuery} query @param {'draft' | 'exact'} state
   */
  #deliver(picture, query, state) {
    const isLatest = !this.#waiting;
    this.#startWaiting();
    this.#listener.show(picture, query, isLatest ? state : 'working');
    return painted();
  }
}

/** @param {Picture} picture */
function isWorthDrafting({ level, whole, covers }) {
  return level > 0 && whole.depth === 1 && covers[2] * covers[3] > leastForDraft;
}
