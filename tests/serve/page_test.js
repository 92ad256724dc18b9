import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { startBrowser } from './driver.js';
import { withoutAlpha, Workspace } from './workspace.js';

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser?.close());

/** The page of a new server. The test fails if it throws, or asks anyone else for anything. */
async function open(t, space, words) {
  const server = await space.serve(words);
  const page = await browser.newPage({ viewport: { width: 1000, height: 700 } });
  page.setDefaultTimeout(90_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error));
  page.on('console', (message) => /net::/.test(message.text()) && t.diagnostic(message.text()));
  page.on('request', (request) => request.url().startsWith(server.address.href) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    for (const fault of faults) t.diagnostic(String(fault));
    assert.deepEqual(faults, []);
  });
  await page.goto(server.address.href);

  const reach = (state) => page.locator(`#viewer[data-state="${state}"]`).waitFor();
  const field = (name) => page.getByRole('textbox', { name, exact: true });
  await reach('exact');
  return {
    page,
    server,
    reach,
    field,
    button: (name) => page.getByRole('button', { name, exact: true }),
    node: (op) => page.locator('.node', { hasText: op }),
    async type(name, text) {
      await field(name).fill(text);
      await field(name).press('Enter');
    },
    async pixels(layer = 'after') {
      await page.locator('#viewer:is([data-state="exact"], [data-state="failed"])').waitFor();
      return withoutAlpha(Buffer.from(await page.locator(`#${layer} canvas`).evaluate((canvas) => {
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        return Array.from(data, (byte) => String.fromCharCode(byte)).join('');
      }), 'latin1'));
    },
    async download(name) {
      const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name }).click()]);
      space.write(file.suggestedFilename(), readFileSync(await file.path()));
      return file.suggestedFilename();
    },
  };
}

function withPhoto(t, ...size) {
  const space = new Workspace(t);
  space.photo(...size);
  return space;
}

test('dragging a slider changes the pixels, and both downloads give what is shown', async (t) => {
  const space = withPhoto(t);
  const { page, pixels, field, button, download } = await open(t, space, 'photo.png -- invert-gamma gaussian-blur');
  const first = await pixels();
  assert.deepEqual(first, space.rendered('photo.png', 'invert-gamma gaussian-blur'));

  const track = await page.getByRole('slider', { name: 'std-dev', exact: true }).boundingBox();
  await page.mouse.move(track.x + 10, track.y + 8);
  await page.mouse.down();
  await page.mouse.move(track.x + track.width / 4, track.y + 8, { steps: 5 });
  await page.mouse.up();
  const [dragged, sigma] = [await pixels(), await field('std-dev-y').inputValue()];
  assert.notDeepEqual(dragged, first);
  assert.deepEqual(dragged, space.rendered('photo.png', `invert-gamma gaussian-blur std-dev=${sigma}`));
  assert.deepEqual(space.rendered(await download('Download graph')), dragged);
  assert.deepEqual(space.rendered(await download('Download result')), dragged);

  await button('Bypass').click();
  assert.deepEqual(await pixels(), space.rendered('photo.png', 'invert-gamma'));
  assert.deepEqual(space.rendered(await download('Download graph')), await pixels());
  await button('Bypass').click();
  await page.reload();
  assert.deepEqual(await pixels(), dragged);
  await button('Reset std-dev').click();
  assert.deepEqual(await pixels(), first);
});

test('a third input is drawn by its name, and follows edits into the download', async (t) => {
  const space = withPhoto(t);
  const chain = (third) =>
    `nop id=a expression formula=(in+aux*aux2)/2 aux=[ color value=#fc8 ] aux2=[ ref=a ${third} ]`;
  const { page, pixels, button, download } = await open(t, space, `photo.png -- ${chain('invert-gamma')}`);
  assert.deepEqual(await pixels(), space.rendered('photo.png', chain('invert-gamma')));
  assert.deepEqual(await page.locator('.input-name').allTextContents(), ['aux', 'aux2']);

  await page.locator('.node', { hasText: 'invert-gamma' }).click();
  await button('Bypass').click();
  assert.deepEqual(space.rendered(await download('Download graph')), space.rendered('photo.png', chain('nop')));
});

test('of a burst of values only the latest is rendered, and a draft comes first only where it is true', async (t) => {
  const space = withPhoto(t, 2000, 1200);
  const words = 'photo.png -- gaussian-blur std-dev=8 noise-hurl pct-random=0';
  const { page, node, button, field, type, pixels } = await open(t, space, words);
  const rest = () => page.locator('#viewer[aria-busy="false"]').waitFor();
  const orders = [];
  page.on('request', (request) => request.url().endsWith('/picture') && orders.push(request.postDataJSON()));
  /** Sets all in one go, and tells what was asked for. */
  const burst = async (values) => {
    await rest();
    orders.length = 0;
    await field('std-dev').evaluate((input, all) => {
      for (const value of all) Object.assign(input, { value }).dispatchEvent(new Event('change'));
    }, values);
    await rest();
    return orders.map(({ edits, view }) => `${'draftFrom' in view ? 'draft' : 'exact'} ${edits.at(-1).value}`);
  };

  await button('Show result').click();
  await node('gaussian-blur').click();
  assert.deepEqual(await burst(['3', '4', '5', '6', '7']), ['draft 3', 'draft 7', 'exact 7']);
  const exact = space.rendered('photo.png', 'gaussian-blur std-dev=7 noise-hurl pct-random=0 downsample level=1');
  assert.ok(exact.equals(await pixels()));

  await node('noise-hurl').click();
  await type('pct-random', '50');
  await node('gaussian-blur').click();
  // The last is not shown: it is only compared.
  assert.deepEqual(await burst(['3', '4', '5', '6']), ['exact 3', 'exact 6', 'draft 6']);
});

test('a volume is browsed by slice and axis, through a display window', async (t) => {
  const space = new Workspace(t);
  space.volume();
  const { page, pixels, type, button, field, download } = await open(t, space, 'volume.nrrd');
  const greys = async () => [...await pixels()].filter((_, i) => i % 3 === 0);
  assert.equal(await page.locator('#facts').textContent(), '6 × 4 × 5 · 1-channel u8 data');
  assert.deepEqual([await field('Black').inputValue(), await field('White').inputValue()], ['100', '135']);

  await type('Black', '0');
  await type('White', '255');
  assert.deepEqual((await greys()).slice(4, 8), [104, 105, 110, 111]);
  await page.getByRole('slider', { name: 'Slice' }).press('ArrowRight');
  assert.deepEqual((await greys()).slice(4, 8), [154, 155, 160, 161]);

  await button('Across x').click();
  assert.deepEqual((await greys()).slice(0, 6), [3, 13, 23, 33, 53, 63]);
  const box = await page.locator('#after canvas').boundingBox();
  assert.ok(Math.abs(box.height / box.width - 10 / 4) < 0.03, 'voxels are twice as long along z');
  await page.mouse.move(box.x + box.width - 3, box.y + box.height - 3);
  await page.locator('#readout', { hasText: /^3, 4\s+233$/ }).waitFor();
  assert.match(String(space.run(`info ${await download('Download result')}`)), /6x4x5/);
});

test('labels show in colours along any axis and zoomed out, with the exact number under the pointer', async (t) => {
  const space = new Workspace(t);
  // A float holds none of these numbers but the first and 0.
  const labels = Uint32Array.from({ length: 4 * 2 * 2 }, (_, i) => (i === 1 ? 0 : 2 ** 31 + i));
  const header = 'NRRD0004\ntype: uint32\nendian: little\ndimension: 3\nsizes: 4 2 2\nencoding: raw\n\n';
  space.write('labels.nrrd', Buffer.concat([Buffer.from(header), Buffer.from(labels.buffer)]));
  space.run('labels.nrrd --set input.labels=true -o labels.nii');
  const { page, pixels, button, node } = await open(t, space, 'labels.nii -- slice resize scale=500 filter=nearest');
  const colours = (bytes) => new Set(bytes.toString('hex').match(/.{6}/g));
  assert.deepEqual(colours(await pixels()), colours(space.rendered('labels.nii', 'slice label-colors')));
  assert.equal(colours(await pixels()).size, 8);

  await node('load').click();
  await page.locator('#facts', { hasText: '4 × 2 × 2 · 1-channel u32 data · labels' }).waitFor();
  assert.ok(await page.locator('#window').isHidden());
  await button('Across x').click();
  assert.deepEqual(await pixels(), space.rendered('labels.nii', 'slice axis=x label-colors'));
  const box = await page.locator('#after canvas').boundingBox();
  await page.mouse.move(box.x + box.width - 3, box.y + box.height - 3);
  await page.locator('#readout', { hasText: /^1, 1\s+label 2147483662$/ }).waitFor();
});

test('an error shows beside its node, and the last good picture stays', async (t) => {
  const space = withPhoto(t);
  const words = 'photo.png -- gaussian-blur exposure';
  const { page, pixels, type, reach, node, button, server } = await open(t, space, words);
  await button('Show result').click();
  await node('gaussian-blur').click();
  const good = await pixels();
  const remark = page.locator('#diagram .remark');

  await type('std-dev', '2000');
  await reach('failed');
  assert.equal(await remark.textContent(), 'std-dev-x: 2000 is out of range; it must be from 0 to 1500');
  await button('Reset std-dev').click();
  await page.getByRole('combobox', { name: 'units' }).selectOption('physical');
  await reach('failed');
  assert.match(await remark.textContent(), /^units=physical needs the size of a voxel/);
  const [beside, culprit] = [await remark.boundingBox(), await node('gaussian-blur').boundingBox()];
  assert.ok(beside.x === culprit.x && Math.abs(beside.y - culprit.y - culprit.height) < 16);
  assert.deepEqual(await pixels(), good);

  await button('Reset units').click();
  await reach('exact');
  assert.equal(await page.locator('.remark').count(), 0);
  await server.stop();
  await page.getByText('kiln has stopped').waitFor();
});

test('the page follows the graph file and the image, keeps edits, and shows names as text', async (t) => {
  const space = withPhoto(t);
  const save = (nodes) => space.write('graph.xml', `<kiln>${nodes}<load path="photo.png"/></kiln>`);
  save('<gaussian-blur/>');
  const { page, pixels, type, node } = await open(t, space, 'graph.xml');
  await type('std-dev', '4');

  save('<invert-gamma id="&lt;img src=x&gt;"/><gaussian-blur/>');
  await node('<img src=x>').waitFor();
  const good = await pixels();
  assert.deepEqual(good, space.rendered('photo.png', 'gaussian-blur std-dev=4 invert-gamma'));

  save('\n<gaussian-blur std-dev="&lt;img src=x&gt;"/>');
  await page.locator('#notices', { hasText: /graph.xml:2: .*'<img src=x>' is not a number/ }).waitFor();
  assert.deepEqual(await pixels(), good);
  assert.equal(await page.locator('img[src="x"]').count(), 0);

  save('<gaussian-blur std-dev="2"/>');
  await page.locator('#notices .remark').waitFor({ state: 'detached' });
  space.photo(40, 30);
  await page.locator('#facts', { hasText: '40 × 30' }).waitFor();
  assert.deepEqual(await pixels(), space.rendered('photo.png', 'gaussian-blur std-dev=2'));
});

test('the keyboard selects, edits, zooms, pans, compares and reads a pixel', async (t) => {
  const space = withPhoto(t);
  const { page, pixels, node } = await open(t, space, 'photo.png -- exposure invert-gamma');
  const { keyboard } = page;
  const tabTo = async (selector) => {
    for (let presses = 0; await page.locator(`${selector}:focus`).count() === 0; presses++) {
      assert.ok(presses < 30, `Tab does not reach ${selector}`);
      await keyboard.press('Tab');
    }
  };

  await tabTo('#viewer');
  await keyboard.press('1');
  await page.locator('#readout', { hasText: /^48, 32\s+sRGB 235 175 35 255\s+linear 0.831 0.429 0.0168 1$/ }).waitFor();
  await keyboard.press('c');
  await page.locator('#before canvas[width="96"]').waitFor();
  assert.deepEqual(await pixels('before'), space.rendered('photo.png'));
  for (const key of ['+', '+', '+', '+', '+', '+', 'ArrowLeft']) await keyboard.press(key);
  await page.locator('#readout', { hasText: /^47, 32\s+sRGB 55 205 235/ }).waitFor();
  assert.equal(await page.locator('#zoom').textContent(), '6400%');
  assert.ok((await pixels()).length <= 3 * 13 * 10, 'only what is in view is sent');
  await keyboard.press('0');

  await tabTo('.node');
  await keyboard.press('ArrowLeft');
  assert.equal(await node('exposure').getAttribute('aria-pressed'), 'true');
  assert.deepEqual(await pixels(), space.rendered('photo.png'));
  await tabTo('[type="range"][aria-label="exposure"]');
  await keyboard.press('PageUp');
  assert.deepEqual(await pixels(), space.rendered('photo.png', 'exposure exposure=1'));
});

test('colours are picked, nodes show their device and time, and the page follows dark mode', async (t) => {
  const space = new Workspace(t);
  const { page, pixels, node, type } = await open(t, space, '-- color device=opencl crop device=cpu width=8 height=8');
  assert.match(await node('color').textContent(), /opencl:\d+ · [\d.]+ ms/);
  const style = (locator, name) => locator.evaluate((element, property) => getComputedStyle(element)[property], name);
  assert.notEqual(await style(node('color'), 'backgroundColor'), await style(node('crop'), 'backgroundColor'));

  await node('color').click();
  await page.locator('input[type="color"]').fill('#4080c0');
  assert.deepEqual([...(await pixels()).subarray(0, 3)], [0x40, 0x80, 0xc0]);
  await page.locator('#histogram .red[d*="H64V8."]').waitFor({ state: 'attached' });
  await type('value as text', 'transparent');
  await pixels();
  assert.ok(await page.locator('#after .board').isVisible());

  const light = await style(page.locator('body'), 'backgroundColor');
  await page.emulateMedia({ colorScheme: 'dark' });
  assert.notEqual(await style(page.locator('body'), 'backgroundColor'), light);
});
