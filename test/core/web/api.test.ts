import { expect, test } from 'vitest';
import { SegmentNet } from '../../../src/history/segment-net.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { CALM, FRESH, OUTDOOR, ROOM, STUFFY } from '../room/rig.ts';
import { ask, startWeb } from './rig.ts';

const SET = 'api/command?room=b12';
const roomOf = async (web) => (await web.get('api/rooms?room=b12')).body.rooms[0];

test('the rooms are listed as they are now', async () => {
  const web = await startWeb({ site: { gateway: 'east', outdoor: OUTDOOR, rooms: { b12: ROOM } } });
  const state = await web.run(5, { wall: STUFFY, roof: CALM });
  expect((await web.get('api/rooms')).body).toMatchObject({
    gateway: 'east',
    time: '2027-01-11T12:05:00.000Z',
    timezone: 'UTC',
    right: 'control',
    outdoor: { temperature: 12, wind: 2, rain: false },
    rooms: [
      {
        name: 'b12',
        co2: 1800,
        air: 'poor',
        window: state.window,
        reason: state.reason,
        limits: { co2Ppm: 1000 },
      },
    ],
  });
  expect((await web.get('api/details?room=b12')).body).toMatchObject({
    learned: web.gateway.learnedBy('b12'),
    sensors: { wall: { sample: STUFFY, ageSeconds: 60 } },
  });
});

test('air is called fresh only on a reading, and does not flicker at the limit', async () => {
  const web = await startWeb();
  const airs = [(await roomOf(web)).air];
  for (const co2 of [980, 1020, 980, 900]) {
    await web.run(6, { wall: { co2, temperature: 22 } });
    airs.push((await roomOf(web)).air);
  }
  await web.run(30);
  expect([...airs, (await roomOf(web)).air]).toEqual([
    'unknown',
    'fresh',
    'stuffy',
    'stuffy',
    'fresh',
    'unknown',
  ]);
});

test('once control stops, no room is fresh and the health check fails', async () => {
  const web = await startWeb();
  await web.run(5, { wall: FRESH });
  expect(await web.get('healthz')).toMatchObject({ status: 200, body: { ok: true } });
  web.gateway.halt();
  await web.clock.advance(4 * MINUTE_MS);
  expect(await roomOf(web)).toMatchObject({ air: 'unknown', stale: true });
  expect(await web.get('healthz')).toMatchObject({ status: 503, body: { ok: false, control: false } });
});

test('a failing disk fails the health check, and a command says that it was not saved', async () => {
  const web = await startWeb();
  web.disk.fault = 'failing';
  expect(await web.post(SET, { window: 1 })).toMatchObject({
    status: 503,
    body: { error: expect.stringContaining('restart would lose') },
  });
  expect(await web.get('healthz')).toMatchObject({ status: 503, body: { control: true, storage: false } });
});

test('a command drives the room, shows its expiry, and is not run twice', async () => {
  const web = await startWeb();
  await web.run(2, { wall: FRESH });
  const command = { id: 'a1', window: 1, heatToC: 23, quiet: true, minutes: 20 };
  const until = '2027-01-11T12:22:00.000Z';
  const room = { window: 1, heatToC: 23, overrideUntil: until, heatUntil: until, quietUntil: until };
  expect((await web.post(SET, command)).body).toMatchObject({ ok: true, room });
  await web.run(2, { wall: FRESH });
  expect(web.switches).toContain('open on');
  expect((await web.post(SET, command)).body).toMatchObject({ ok: true, room });
  expect((await web.post(SET, { mode: 'auto' })).body.room).toMatchObject({ mode: 'auto', heatUntil: null });
});

test.each([
  ['api/command?room=b13', { window: 1 }, 404, 'Did you mean "b12"'],
  ['api/command?room=__proto__', { window: 1 }, 404, 'no room named'],
  ['api/command', { window: 1 }, 400, '?room='],
  [SET, { window: 2 }, 400, '"window" must be'],
  [SET, { isLocked: true }, 400, 'not a known key'],
  [SET, '{"window":', 400, 'not JSON'],
  [SET, `{"window":1${' '.repeat(5000)}}`, 413, '4096 bytes'],
  ['api/jog?room=b12', { output: 'open' }, 404, 'nothing at this path'],
  ['api/rooms', {}, 405, 'Use GET'],
  ['api/session', null, 400, 'password'],
])('a bad post to %s is refused with its cause (%#)', async (path, body, status, cause) => {
  const web = await startWeb();
  expect(await web.post(path, body)).toMatchObject({
    status,
    body: { ok: false, error: expect.stringContaining(cause) },
  });
  expect(web.state().mode).not.toBe('override');
});

test.each([
  ['api/chart?room=b12&span=weak', 400, 'Did you mean "week"'],
  ['api/chart?room=b12&span=constructor', 400, 'Use one of'],
  ['api/chart?room=b12&to=2027-01-11T08:00', 400, '"to" must be a time'],
  ['api/why?room=b12&at=2027-13-45T08:00Z', 400, '"at" must be a time'],
  [`${SET}&window=1`, 405, 'Use POST'],
  ['..%2fcasement.js', 404, 'nothing at this path'],
])('%s is refused with its cause', async (path, status, cause) => {
  const web = await startWeb();
  expect(await web.get(path)).toMatchObject({ status, body: { error: expect.stringContaining(cause) } });
});

test('metrics escape names, and leave out what is unknown', async () => {
  const name = 'a"} 1 \\n é';
  const web = await startWeb({
    site: { rooms: { [name]: { sensors: { wall: { driver: 'mqtt', topic: 'x' } } } } },
  });
  await web.run(30, { wall: STUFFY });
  const lines = (await web.get('metrics')).body.split('\n');
  expect(lines.filter((line) => line.startsWith('casement_room_co2_ppm'))).toEqual([
    'casement_room_co2_ppm{room="b12"} 1800',
  ]);
  expect(lines).toContain('casement_room_alarm{room="a\\"} 1 \\\\n é",code="sensor-silent"} 1');
  expect(lines).toContain('# TYPE casement_room_alarm gauge');
  expect(lines).toContain('casement_controlling 1');
});

test("the engineers' answer has the room's oplets, its last path, and the hours' tokens", async () => {
  const segments = new SegmentNet(['mqtt', 'folder'], (name) => (name === 'mqtt' ? 60 : 0));
  segments.add({ firstSequence: 1, lastSequence: 60, hour: 0, recordedMs: 0 });
  const web = await startWeb({ parts: { builtInNets: () => [segments.registry] } });
  await web.run(3, { wall: FRESH });
  const { oplets, edges, nets } = (await web.get('api/engines?room=b12')).body;
  expect(oplets).toEqual(['b12/wall', 'b12/wall curation', 'join', 'compress', 'decide']);
  // Only the first of three equal samples is worth a decision.
  expect(edges.map(({ tuples }) => tuples)).toEqual([3, 3, 3, 1]);
  expect(nets[0].transitions.filter(({ fired }) => fired).map(({ name }) => name)).toEqual(
    web.cycles.at(-1).path,
  );
  expect(nets[1]).toMatchObject({
    name: 'Segment',
    items: 1,
    tokens: { local: 1, sending: 1, settled: 1, sealed: 0 },
  });
});

test('the page comes with a strict policy, and is not sent again unchanged', async () => {
  const web = await startWeb();
  const { headers, body } = await web.get('');
  expect(body).toContain('<title>Casement</title>');
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'.*frame-ancestors 'none'/);
  expect(headers['content-security-policy']).not.toMatch(/unsafe|\*/);
  expect(await ask(web.url, { headers: { 'if-none-match': headers.etag } })).toMatchObject({
    status: 304,
    body: '',
  });
});
