/** @import { Picture, PictureQuery, Range, Remark, Snapshot } from './types.js' */
import { Diagram } from './diagram.js';
import { DisplayWindow } from './display-window.js';
import { byId } from './dom.js';
import { Downloads } from './downloads.js';
import { Feed } from './feed.js';
import { Graph } from './graph.js';
import { showHistogram } from './histogram.js';
import { Inspector } from './inspector.js';
import { notify } from './notices.js';
import { rangeOf } from './pixels.js';
import { Readout } from './readout.js';
import { Refusal } from './server.js';
import { Viewer } from './viewer.js';
import { Volume } from './volume.js';

/** Joins the parts of the page. Whatever the user does ends in `#request`, and whatever comes back in `#show`. */
export class Preview {
  #graph;
  #selected;
  #showsResult = false;
  #wasCutOff = false;
  #diagram;
  /** @type {Inspector | undefined} */
  #inspector;
  /** @type {Remark | undefined} */
  #error;
  /** The node and axis of the picture that is up. */
  #subject = { key: '', axis: 2 };
  /** @type {Range | undefined} */
  #range;

  #viewer = new Viewer({ moved: () => this.#request(), pointed: () => this.#readOut() });
  #volume = new Volume(() => this.#request());
  #window = new DisplayWindow(() => this.#paint(this.#viewer.after.picture));
  #readout = new Readout();
  #downloads;
  #after = new Feed({
    show: (...delivery) => this.#show(...delivery),
    fail: (error) => this.#fail(error),
    rest: () => (this.#viewer.element.ariaBusy = 'false'),
  });
  #before = new Feed({ show: (picture) => this.#paintBefore(picture) });

  /** @param {Snapshot} snapshot */
  constructor(snapshot) {
    this.#graph = new Graph(snapshot);
    this.#diagram = new Diagram(this.#graph, (node) => this.#select(node));
    this.#downloads = new Downloads(() => this.#graph);
    this.#selected = this.#lastWorker;
    byId('title').textContent = snapshot.title;
    document.title = `${snapshot.title} – kiln`;
    byId('show-node').addEventListener('click', () => this.#showResult(false));
    byId('show-result').addEventListener('click', () => this.#showResult(true));
    this.#select(this.#selected);
  }

  /** Takes a new version of the graph. @param {Snapshot} snapshot */
  follow(snapshot) {
    // Someone who is looking at the end of the graph wants to see a node that is added there.
    const key = this.#selected === this.#lastWorker ? '' : this.#graph.keys[this.#selected];
    this.#graph = new Graph(snapshot, this.#graph);
    this.#diagram = new Diagram(this.#graph, (node) => this.#select(node));
    this.#error = undefined;
    this.#select(this.#graph.keys.includes(key) ? this.#graph.keys.indexOf(key) : this.#lastWorker);
  }

  /** Asks again, if a lost connection kept the last picture away. */
  retry() {
    if (!this.#wasCutOff) return;
    this.#wasCutOff = false;
    this.#after.forget();
    this.#before.forget();
    this.#request();
  }

  /** The result, or what it saves. */
  get #lastWorker() {
    const { nodes, snapshot } = this.#graph;
    let node = snapshot.result;
    while (nodes[node].saves && nodes[node].input !== null) node = nodes[node].input ?? node;
    return node;
  }

  get #shown() {
    return this.#showsResult ? this.#lastWorker : this.#selected;
  }

  /** @param {boolean} showsResult */
  #showResult(showsResult) {
    this.#showsResult = showsResult;
    byId('show-result').ariaPressed = String(showsResult);
    byId('show-node').ariaPressed = String(!showsResult);
    this.#edited();
  }

  /** @param {number} node */
  #select(node) {
    this.#selected = node;
    this.#viewer.measure(); // a new diagram may have taken room from it
    this.#inspector = new Inspector(this.#graph, node, () => this.#edited());
    this.#inspector.showError(this.#error);
    if (this.#viewer.after.picture) this.#inspector.suit(this.#viewer.after.picture);
    this.#edited();
  }

  #edited() {
    this.#request();
    this.#diagram.update(this.#selected, this.#shown);
  }

  /** The graph and the node for one side of the split. @param {boolean} isBefore */
  #side(isBefore) {
    const graph = this.#graph;
    const node = isBefore ? graph.sourceOf(this.#shown) : this.#shown;
    return { ...graph.edited(isBefore ? graph.upstreamOf([node]) : undefined), cut: { node, ...this.#volume.cut } };
  }

  #request() {
    const { camera, split } = this.#viewer;
    if (this.#after.want({ ...this.#side(false), view: camera.view }, this.#selected)) setState('working');
    if (split.isOn) this.#before.want({ ...this.#side(true), view: camera.fixedView });
    this.#readOut();
  }

  #readOut() {
    const target = this.#viewer.target;
    this.#readout.want(target && { ...this.#side(target.isBefore), x: target.x, y: target.y });
  }

  /** @param {Picture} picture @param {PictureQuery} query @param {'draft' | 'exact' | 'working'} state */
  #show(picture, { version, cut }, state) {
    if (version !== this.#graph.snapshot.version) return;
    const { camera, after } = this.#viewer;
    const subject = { key: this.#graph.keys[cut.node], axis: cut.axis };
    const differs = (/** @type {unknown} */ a, /** @type {unknown} */ b) => JSON.stringify(a) !== JSON.stringify(b);
    if (differs(subject, this.#subject) && differs(picture.bounds, after.picture?.bounds)) camera.fit();
    this.#subject = subject;
    camera.setPlane(picture);
    this.#volume.follow(picture, cut.axis);
    this.#paint(picture);
    this.#viewer.place();
    this.#inspector?.suit(picture);
    if (cut.node === this.#lastWorker) this.#downloads.suit(picture, this.#graph.nodes[cut.node].op);
    byId('facts').textContent = factsOf(picture);
    byId('device-name').title = picture.deviceName;
    this.#diagram.showWork(picture.work);
    this.#showRemarks(undefined, picture.warnings);
    setState(state);
    this.#request();
  }

  /** @param {Picture | undefined} picture */
  #paint(picture) {
    if (!picture) return;
    const { after, before } = this.#viewer;
    const hadWindow = this.#range !== undefined;
    this.#range = this.#window.follow(picture, this.#subject.key);
    after.paint(picture, this.#range);
    if (before.picture && (hadWindow || this.#range)) this.#paintBefore(before.picture);
    byId('histogram-section').hidden = picture.isLabels;
    showHistogram(picture, this.#range);
  }

  /** It shares the display window if its values are of the same kind. @param {Picture} picture */
  #paintBefore(picture) {
    const { after, before } = this.#viewer;
    const ownRange = () => (picture.isData ? rangeOf(picture) : undefined);
    const isAlike = picture.isData === after.picture?.isData && !picture.isLabels;
    before.paint(picture, isAlike ? this.#range : ownRange());
    this.#viewer.place();
  }

  /** A lost connection, which is a TypeError, is reported by the watch on the graph. @param {unknown} error */
  #fail(error) {
    if (error instanceof Refusal && error.outdated) return;
    if (error instanceof Refusal) this.#showRemarks(error.remark, []);
    else if (error instanceof TypeError) this.#wasCutOff = true;
    else reportError(error);
    setState('failed');
  }

  /** @param {Remark | undefined} error @param {Remark[]} warnings */
  #showRemarks(error, warnings) {
    this.#error = error;
    this.#diagram.showRemarks(error, warnings);
    this.#inspector?.showError(error);
    notify('render', error?.node === null ? error.message : undefined);
    notify('warning', warnings.find(({ node }) => node === null)?.message, 'warning');
  }
}

/** @param {'working' | 'draft' | 'exact' | 'failed'} state */
function setState(state) {
  byId('viewer').dataset.state = state;
  byId('viewer').ariaBusy = 'true';
  byId('status').textContent = { working: 'Working', draft: 'Draft', exact: 'Exact', failed: 'Out of date' }[state];
}

/** @param {Picture} picture */
function factsOf({ whole, unbounded, format, isLabels }) {
  const size = [whole.width, whole.height, ...whole.depth > 1 ? [whole.depth] : []].join(' × ');
  return `${unbounded ? 'Unbounded' : size} · ${format}${isLabels ? ' · labels' : ''}`;
}
