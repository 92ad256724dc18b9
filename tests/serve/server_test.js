import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { withoutAlpha, Workspace } from './workspace.js';

/** The path is sent as it stands. One without a leading slash follows the token. */
function send(address, path, { body, headers, method = body === undefined ? 'GET' : 'POST' } = {}) {
  return new Promise((resolve, reject) => {
    const options = { method, headers, agent: false, path: path.startsWith('/') ? path : address.pathname + path };
    request(address, options, (response) => {
      // A server that stops may cut its answer short, which fails the request like any other error.
      const answer = (bytes) => resolve({ status: response.statusCode, headers: response.headers, body: bytes });
      buffer(response).then(answer, reject);
    }).on('error', reject).end(body);
  });
}

/** A server, and ways to ask it for things. Nodes are named by their ops. */
async function connect(space, words) {
  const server = await space.serve(words);
  const post = (route, query) => send(server.address, route, { body: JSON.stringify({ version: 0, ...query }) });
  const graph = JSON.parse((await post('graph', { version: undefined })).body);
  const node = (op) => graph.nodes.findIndex((each) => each.op === op);
  const picture = async (view, query) => {
    const { status, body } = await post('picture', { cut: { node: graph.result }, view, ...query });
    assert.equal(status, 200, status === 200 ? '' : String(body));
    const start = 4 + body.readUInt32LE();
    return { ...JSON.parse(body.subarray(4, start)), bytes: body.subarray(start) };
  };
  const status = async (path, options) => (await send(server.address, path, options)).status;
  return { ...server, post, graph, node, picture, status };
}

function blurredPhoto(t, words = 'photo.png -- gaussian-blur std-dev=3') {
  const space = new Workspace(t);
  space.photo();
  return connect(space, words).then((server) => ({ space, ...server }));
}

test('it listens on loopback alone, under a token of its own, until it is told to stop', async (t) => {
  const { space, address, stop } = await blurredPhoto(t);
  const port = Number(address.port).toString(16).toUpperCase().padStart(4, '0');
  const listening = [...readFileSync('/proc/net/tcp', 'utf8').matchAll(new RegExp(` (\\w+):${port} \\S+ 0A `, 'g'))];
  assert.deepEqual(listening.map((match) => match[1]), ['0100007F']);
  assert.match(address.pathname, /^\/[0-9a-f]{32}\/$/);
  assert.notEqual((await space.serve('photo.png')).address.pathname, address.pathname);
  await assert.rejects(space.serve(`photo.png --port ${address.port}`), /status 1: kiln: cannot listen on port/);
  assert.equal(await stop(), 0);
});

test('a graph or an image that cannot be read ends it at once', async (t) => {
  const space = new Workspace(t);
  space.write('graph.xml', '<kiln>\n<gausian-blur/></kiln>');
  await assert.rejects(space.serve('graph.xml'), /status 1: kiln: graph.xml:2: .*gaussian-blur/);
  await assert.rejects(space.serve('missing.png'), /status 1: .*missing.png/);
  await assert.rejects(space.serve('graph.xml -o out.png'), /status 2: /);
});

test('every request needs the token, and the right Host and Origin', async (t) => {
  const { address, status } = await blurredPhoto(t);
  const wrongToken = address.pathname.replace(/.\/$/, 'x/');
  for (const [name, body] of [[''], ['main.js'], ['graph', '{}'], ['picture', '{"version": 0}']]) {
    assert.equal(await status(name, { body }), 200);
    assert.equal(await status(name, { body, headers: { Origin: address.origin } }), 200);
    assert.equal(await status(name, { body, headers: { Host: `localhost:${address.port}` } }), 200);
    assert.equal(await status(`/${name}`, { body }), 403);
    assert.equal(await status(wrongToken + name, { body }), 403);
    for (const Host of [`site.invalid:${address.port}`, `localhost.site.invalid:${address.port}`, '127.0.0.1:1']) {
      assert.equal(await status(name, { body, headers: { Host } }), 403);
    }
    for (const Origin of ['http://site.invalid', 'null', 'http://127.0.0.1:1']) {
      assert.equal(await status(name, { body, headers: { Origin } }), 403);
    }
  }
  assert.equal(await status(address.pathname.slice(0, -1)), 302);
  assert.equal(await status('graph', { method: 'DELETE' }), 405);
});

test('only the built-in files are served, and whole', async (t) => {
  const { space, address, status } = await blurredPhoto(t);
  for (const folder of ['', '../', `..${space.folder}/`]) assert.equal(await status(`${folder}photo.png`), 404);
  const page = await send(address, '');
  assert.match(page.headers['content-security-policy'], /default-src 'self'/);
  assert.deepEqual((await send(address, '', { headers: { Range: 'bytes=5-999999' } })).body, page.body);
});

test('a request cannot choose a file, and save nodes do not run', async (t) => {
  const { space, post, node, picture } = await blurredPhoto(t, 'photo.png -- save path=saved.png invert-gamma');
  for (const [op, param] of [['load', 'path'], ['load', 'uri'], ['load', 'PATH'], ['save', 'path']]) {
    for (const route of ['picture', 'sample', 'result', 'xml']) {
      const edits = [{ node: node(op), param, value: 'other.png' }];
      assert.equal((await post(route, { edits, format: 'png' })).status, 400);
    }
  }
  for (const format of ['png/../../other.png', 'xml', '']) assert.equal((await post('result', { format })).status, 400);

  await picture({ width: 96, height: 64 }, { cut: { node: node('save') } });
  assert.equal((await post('result', { format: 'png' })).status, 200);
  assert.deepEqual(space.files(), ['photo.png']);
  assert.match(String((await post('xml')).body), /gegl:save" path="\/.*\/saved.png"/);
});

test('in a sandbox the result can be downloaded, and nothing is left behind', async (t) => {
  const { space, post } = await blurredPhoto(t, 'photo.png --sandbox . -- invert-gamma');
  assert.equal((await post('result', { format: 'png' })).status, 200);
  assert.deepEqual(space.files(), ['photo.png']);
});

test('requests and regions are limited, and nonsense is refused', async (t) => {
  const { post, status } = await blurredPhoto(t);
  assert.equal(await status('graph', { body: `{"format": "${'x'.repeat(4 << 20)}"}` }), 413);
  assert.equal(await status('graph', { body: '{}', headers: { 'Transfer-Encoding': 'chunked' } }), 411);
  assert.equal(await status('graph', { body: '{}', headers: { 'Content-Encoding': 'gzip' } }), 411);
  for (const body of ['', '[]', '{', '['.repeat(100_000), '{"edits": 3}', '{"version": "0"}']) {
    assert.equal(await status('graph', { body }), 400);
  }
  for (const query of [{ view: { width: 8193, height: 1 } }, { view: { width: 1, height: 1, x: 0, y: 0, zoom: 0 } },
    { cut: { node: 2 } }, { cut: { node: 0, axis: 3 } }, { edits: [{ node: -1, bypassed: true }] }]) {
    assert.equal((await post('picture', query)).status, 400);
  }
  assert.equal((await post('picture', { version: 7 })).status, 409);

  const vast = await connect(new Workspace(t), '-- color crop width=100000 height=100000');
  const whole = await vast.post('picture', { cut: { node: vast.graph.result }, view: { width: 640, height: 480 } });
  assert.match(JSON.parse(whole.body).message, /more than 2\^32 pixels/);
  assert.equal((await vast.picture({ width: 64, height: 48, x: 9e4, y: 9e4, zoom: 1 })).bytes.length, 64 * 48 * 4);
});

test('a view gets the pixels of a run, and computes no others and none twice', async (t) => {
  const { space, node, picture } = await blurredPhoto(t, 'photo.png -- gaussian-blur std-dev=3 exposure');
  const nodes = ['load', 'gaussian-blur', 'exposure'].map(node);
  const states = ({ work }) => nodes.map((number) => work.find((entry) => entry.node === number).state);
  const view = { width: 20, height: 10, x: 40, y: 15, zoom: 1 };
  const brighter = (stops) => ({ edits: [{ node: node('exposure'), param: 'exposure', value: stops }] });
  const part = await picture(view, brighter('0.5'));
  assert.deepEqual(part.covers, [30, 10, 20, 10]);
  assert.deepEqual(states(part), ['computed', 'computed', 'computed']);
  assert.deepEqual(withoutAlpha(part.bytes),
    space.rendered('photo.png', 'gaussian-blur std-dev=3 exposure exposure=0.5 crop x=30 y=10 width=20 height=10'));
  assert.deepEqual(states(await picture(view, brighter('1'))), ['cached', 'cached', 'computed']);

  const fitted = await picture({ width: 20, height: 20 });
  assert.deepEqual([fitted.level, fitted.covers, states(fitted)[1]], [2, [0, 0, 96, 64], 'computed']);
  assert.deepEqual(withoutAlpha(fitted.bytes),
    space.rendered('photo.png', 'gaussian-blur std-dev=3 exposure downsample level=2'));
});

test('a draft scales lengths, away from the origin too', async (t) => {
  const { node, picture } = await blurredPhoto(t, 'photo.png -- translate x=200 y=-40 gaussian-blur std-dev=6');
  const exact = await picture({ width: 48, height: 32 });
  const draft = await picture({ width: 48, height: 32, draftFrom: node('gaussian-blur') });
  assert.deepEqual(draft.covers, [200, -40, 96, 64]);
  assert.notDeepEqual(draft.bytes, exact.bytes);
  assert.ok(draft.bytes.every((value, i) => Math.abs(value - exact.bytes[i]) <= 4));
});

test('a later request in the same series cancels the work of an earlier one', async (t) => {
  const endless = '-- checkerboard crop width=20000 height=20000 median-blur radius=10 window';
  const { post, node, stop } = await connect(new Workspace(t), endless);
  const [view, speck] = [{ width: 640, height: 480 }, { width: 2, height: 2, x: 9, y: 9, zoom: 1 }];
  // A window looks at its whole input before it makes any pixel.
  for (const op of ['median-blur', 'window']) {
    let stale;
    post('picture', { cut: { node: node(op) }, view, series: op, number: 1 }).then((answer) => (stale = answer));
    // The first may be overtaken on its way, so the second is repeated until they have met.
    while (!stale) {
      const later = await post('picture', { cut: { node: node('crop') }, view: speck, series: op, number: 2 });
      assert.equal(later.status, 200);
    }
    assert.equal(stale.status, 409);
  }

  // Nor does endless work keep the program from stopping.
  post('result', { format: 'png' }).catch(() => {});
  await post('graph');
  assert.equal(await stop(), 0);
});

test('work that a window needs is timed, and a warning names its node until it is mended', async (t) => {
  const { node, picture } = await blurredPhoto(t, 'photo.png -- gaussian-blur color-overlay value=rgb(255,0,0) window');
  const view = { width: 96, height: 64 };
  const { work, warnings } = await picture(view);
  assert.equal(work.find((entry) => entry.node === node('gaussian-blur')).state, 'computed');
  assert.deepEqual(warnings.map((warning) => warning.node), [node('color-overlay')]);
  assert.match(warnings[0].message, /^value: .* is linear light/);
  const edits = [{ node: node('color-overlay'), param: 'value', value: 'red' }];
  assert.deepEqual((await picture(view, { edits })).warnings, []);
});

test('an unbounded node is shown within the result, and a mip chain by its largest level', async (t) => {
  const { node, picture, post } = await connect(new Workspace(t), '-- checkerboard crop x=8 width=32 height=16 mipmap');
  const view = { width: 64, height: 64 };
  const [source, chain] = [await picture(view, { cut: { node: node('checkerboard') } }), await picture(view)];
  assert.deepEqual([source.unbounded, source.covers], [true, [8, 0, 32, 16]]);
  assert.deepEqual(chain.bytes, source.bytes);
  assert.equal((await post('result', { format: 'ktx2' })).body.readUInt32LE(40), 6); // the header's count of levels
  assert.match(JSON.parse((await post('result', { format: 'png' })).body).message, /^PNG cannot hold a mip chain/);
});
