/** @import { Picture, PictureQuery, Remark } from './types.js' */

/** The program's answer to a request that it could not carry out. */
export class Refusal extends Error {
  /** @param {number} status @param {Remark} remark */
  constructor(status, remark) {
    super(remark.message);
    this.remark = remark;
    /** A later request took its place, or the graph file changed. */
    this.outdated = status === 409;
  }
}

/** @param {string} route @param {object} query */
export async function post(route, query) {
  const headers = { 'Content-Type': 'application/json' };
  const response = await fetch(route, { method: 'POST', headers, body: JSON.stringify(query) });
  if (response.ok) return response;
  const isRemark = response.headers.get('Content-Type') === 'application/json';
  const message = response.status === 413 ? 'The edited values are too long to send.' : response.statusText;
  throw new Refusal(response.status, isRemark ? await response.json() : { node: null, message });
}

/** A series of requests, each of which makes the program drop the one before. */
export class RequestSeries {
  #name = crypto.randomUUID();
  #number = 0;
  #unanswered = 0;

  constructor() {
    addEventListener('pagehide', () => {
      if (this.#unanswered > 0) navigator.sendBeacon('cancel', JSON.stringify(this.#nextId()));
    });
  }

  /** @param {string} route @param {object} query */
  post(route, query) {
    this.#unanswered++;
    return post(route, { ...query, ...this.#nextId() }).finally(() => this.#unanswered--);
  }

  /** @param {PictureQuery} query @returns {Promise<Picture>} */
  async picture(query) {
    const body = await bodyOf(await this.post('picture', query));
    const start = 4 + new DataView(body).getUint32(0, true);
    const header = JSON.parse(new TextDecoder().decode(body.slice(4, start)));
    return { ...header, samples: header.isData ? new Float32Array(body, start) : new Uint8ClampedArray(body, start) };
  }

  #nextId() {
    return { series: this.#name, number: ++this.#number };
  }
}

/**
 * Reads straight into one buffer. `arrayBuffer()` gathers pieces and copies them, which takes as long as the render.
 * @param {Response} response
 */
async function bodyOf(response) {
  if (!('ReadableStreamBYOBReader' in globalThis)) return response.arrayBuffer();
  const reader = /** @type {ReadableStream<Uint8Array>} */ (response.body).getReader({ mode: 'byob' });
  let body = new ArrayBuffer(Number(response.headers.get('Content-Length')));
  for (let filled = 0; filled < body.byteLength;) {
    const { value, done } = await reader.read(new Uint8Array(body, filled));
    if (done) throw new TypeError('the answer was cut short');
    body = value.buffer;
    filled += value.length;
  }
  await reader.read(new Uint8Array(1)); // finds the end, which completes the request
  return body;
}
