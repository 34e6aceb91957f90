import { expect, test } from 'vitest';
import { liveSource } from '../../../src/gateway/query-source.ts';
import { explainRoom } from '../../../src/gateway/why.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { FRESH, MONDAY_NOON_MS, startGateway } from '../room/rig.ts';

const at = (minutes: number) => MONDAY_NOON_MS + minutes * MINUTE_MS;

let runs = 0;

async function start({ disk = new Disk(), wallMs = at(0), site = {} } = {}) {
  const rig = await startGateway({ disk, wallMs, site, run: `run${++runs}` });
  const cycleMs = (site.cycleSeconds ?? 60) * 1000;
  const source = liveSource(rig.gateway, rig.clock, { timezone: 'UTC', cycleMs });
  rig.send({ wall: FRESH });
  // After a restart the reading is no news, and the source has not heard the first decision.
  if (wallMs !== at(0)) rig.gateway.room('b12').decideNow();
  return {
    ...rig,
    disk,
    source,
    pass: (minutes: number) => rig.run(minutes, { wall: FRESH }),
    why: (wallMs?: number, room = 'b12') => explainRoom(source, room, wallMs),
  };
}

/** Opens the window at 12:05:30. */
async function startAndOpen() {
  const rig = await start();
  await rig.pass(5);
  await rig.clock.advance(MINUTE_MS / 2);
  await rig.command({ window: 0.5, minutes: 600 });
  return rig;
}
const OPENING = { decision: { wallMs: at(5.5), window: 0.5 }, from: 0, isAcrossRestart: false };

test('a move is told with its own time, before and after it reaches history', async () => {
  const rig = await startAndOpen();
  expect(await rig.why()).toMatchObject({ decision: { mode: 'override' }, lastMove: OPENING });
  expect(await rig.why(at(5.5))).toMatchObject({ decision: { window: 0.5 }, lastMove: OPENING });
  expect(await rig.why(at(5.4))).toMatchObject({
    decision: { window: 0 },
    unmovedSinceWallMs: expect.any(Number),
  });

  await rig.pass(300);
  expect(await rig.why(at(5.5) - 1)).toMatchObject({ decision: { wallMs: at(5), window: 0 } });
  expect(await rig.why(at(5.5) - 1)).not.toHaveProperty('lastMove');
  expect(await rig.why(at(5.7))).toMatchObject({
    decision: OPENING.decision,
    lastCycle: { wallMs: at(5) },
    lastMove: OPENING,
  });
  expect(await rig.why(at(290))).toMatchObject({
    decision: { wallMs: at(290) },
    lastMove: OPENING,
    isRepeatedTime: false,
  });
});

test('each kind of missing record is named', async () => {
  const first = await start();
  expect(await first.why(at(-1))).toMatchObject({ missing: 'no-history' });
  await first.pass(10);
  const rig = await start({
    disk: first.disk,
    wallMs: at(30),
    site: { rooms: { annex: { sensors: { wall: { driver: 'mqtt', topic: 'annex' } } } } },
  });
  await rig.pass(10);
  expect(await rig.why(at(-60))).toMatchObject({ missing: 'before-history', nextWallMs: at(1) });
  expect(await rig.why(at(10.5))).toMatchObject({ decision: { wallMs: at(10) } });
  expect(await rig.why(at(11.5))).toMatchObject({
    missing: 'gap',
    previousWallMs: at(10),
    nextWallMs: at(31),
  });
  expect(await rig.why(at(40) + 1)).toMatchObject({ missing: 'future' });
  expect(await rig.why(at(5), 'annex')).toMatchObject({ missing: 'room-absent' });
  await expect(rig.why(at(5), 'anex')).rejects.toThrow('Did you mean "annex"?');
});

test('a room that has left the site, and a cycle that has changed, keep their history', async () => {
  const first = await start({
    site: { cycleSeconds: 600, rooms: { annex: { sensors: { wall: { driver: 'mqtt', topic: 'annex' } } } } },
  });
  await first.pass(60);
  const rig = await start({ disk: first.disk, wallMs: at(120) });
  expect(await rig.why(at(39), 'annex')).toMatchObject({ decision: { wallMs: at(30) } });
});

test('after the clock is set back, every pass is found and the last one wins', async () => {
  const rig = await start();
  await rig.pass(60);
  rig.clock.stepWall(-40 * MINUTE_MS);
  await rig.command({ window: 0.5, minutes: 600 });
  await rig.pass(10);
  expect(await rig.why(at(10))).toMatchObject({ decision: { window: 0 }, isRepeatedTime: false });
  expect(await rig.why(at(20.5))).toMatchObject({ decision: { wallMs: at(20), window: 0.5 } });
  expect(await rig.why(at(25))).toMatchObject({ decision: { window: 0.5 }, isRepeatedTime: true });
  expect(await rig.why(at(50))).toMatchObject({ decision: { wallMs: at(50), window: 0 } });
});

test('a time is found among many boots in 1970, and time that the clock skipped is a gap', async () => {
  const disk = new Disk();
  let rig: Awaited<ReturnType<typeof start>>;
  for (let day = 0; day < 20; day += 1) {
    rig = await start({ disk, wallMs: 0 });
    await rig.pass(2);
    rig.clock.stepWall(at(day * 1440));
    await rig.pass(3);
  }
  expect(await rig.why(at(1444.5))).toMatchObject({ decision: { wallMs: at(1444) } });
  rig.clock.stepWall(HOUR_MS / 2);
  await rig.pass(3);
  expect(await rig.why(at(20) + 19 * DAY_MS)).toMatchObject({ missing: 'gap' });
});

test('a move from before a restart is found, and one lost in a crash is marked', async () => {
  const first = await startAndOpen();
  const second = await start({ disk: first.disk, wallMs: at(10) });
  expect(await second.why()).toMatchObject({ lastMove: { from: 0, isAcrossRestart: true } });
  await second.pass(2);
  await second.command({ window: 0.2, minutes: 600 });
  await second.pass(2);
  const third = await start({ disk: first.disk, wallMs: at(20) });
  expect(await third.why()).toMatchObject({
    lastMove: { decision: { wallMs: at(12) }, from: 0.5, isAcrossRestart: false },
  });
});

test('the search for a move gives up on a slow disk', async () => {
  const rig = await startAndOpen();
  await rig.pass(300);
  const { readAround } = rig.source.history;
  rig.source.history.readAround = (...args) => {
    rig.clock.stall(2000);
    return readAround(...args);
  };
  expect(await rig.why(at(290))).toMatchObject({ unmovedSinceWallMs: at(50) });
});

test('with the disk hung, the present is still told and the past is refused', async () => {
  const rig = await start();
  await rig.pass(3);
  rig.disk.fault = 'hung';
  const present = rig.why();
  const past = expect(rig.why(at(1))).rejects.toThrow('not answering');
  await rig.clock.advance(5000);
  expect(await present).toMatchObject({
    decision: { co2: 450 },
    searchFault: expect.stringContaining('not answering'),
  });
  await past;
});
