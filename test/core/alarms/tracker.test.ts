import { expect, test } from 'vitest';
import { acknowledge, alarmBoard } from '../../../src/alarms/board.ts';
import { AlarmTracker, wordedEpisode } from '../../../src/alarms/tracker.ts';
import { FRESH, startGateway } from '../room/rig.ts';

const FROST = { room: 'b12', code: 'frost' };
const FREEZING = { wall: { ...FRESH, temperature: 4 } };

/** A gateway whose board is a state object in its own store. */
async function startTracking() {
  const rig = await startGateway();
  const board = rig.gateway.objects.open(alarmBoard, 'east', () => {});
  const tracker = new AlarmTracker(rig.gateway, rig.clock, () => {});
  const report = () =>
    tracker.deliver((episodes) =>
      board.send({ type: 'report', episodes: episodes.map(wordedEpisode), wallMs: rig.clock.wallMs() }),
    );
  return { ...rig, board, tracker, report };
}

test('with no PostgreSQL, an alarm is raised, acknowledged once and cleared', async () => {
  const { run, board, report } = await startTracking();
  await run(3, FREEZING);
  await report();
  expect(board.state).toMatchObject([
    { ...FROST, message: expect.stringMatching(/^The room fell below/), clearedMs: null, acknowledged: null },
  ]);

  const first = { by: 'ada', wallMs: 1 };
  expect(await acknowledge(board, FROST, first)).toEqual(first);
  expect(await acknowledge(board, FROST, { by: 'bob', wallMs: 2 })).toEqual(first);

  await run(15, { wall: FRESH });
  await report();
  expect(board.state).toEqual([]);
  expect(await acknowledge(board, FROST, first)).toBe('not-found');
});

test('an episode that has ended is kept until it has been delivered', async () => {
  const { run, tracker } = await startTracking();
  await run(3, FREEZING);
  await run(15, { wall: FRESH });
  await expect(tracker.deliver(() => Promise.reject(new Error('down')))).rejects.toThrow('down');

  const delivered = [];
  for (let round = 0; round < 2; round++) await tracker.deliver((episodes) => delivered.push(episodes));
  expect(delivered).toMatchObject([[{ ...FROST, clearedMs: expect.any(Number) }], []]);
});

test('an episode that was saved with its sentence keeps it, and its time of raising', async () => {
  const { gateway, clock } = await startGateway();
  const saved = { ...FROST, message: 'As it was worded then.', raisedMs: 5, clearedMs: null };
  gateway.store.cell('alarm-spells').set([saved]);
  const delivered = [];
  await new AlarmTracker(gateway, clock, () => {}).deliver((episodes) => delivered.push(...episodes));
  expect(delivered.map(wordedEpisode)).toEqual([saved]);
});
