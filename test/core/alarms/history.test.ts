import { expect, test } from 'vitest';
import {
  ALARM_HISTORY_KEY,
  listCurrent,
  listHistory,
  MAX_PAST_EPISODES,
} from '../../../src/alarms/history.ts';
import { alarm } from '../../../src/language/codes.ts';
import { startAlerts } from '../alerts/rig.ts';

const acknowledge = (rig, id, by) => rig.requests.answer({ kind: 'acknowledge', id, by });

test('an acknowledgement outlasts a crash, and a new episode needs a new one', async () => {
  const first = await startAlerts(undefined);
  first.air.b12.temperature = 4;
  await first.minutes(3);
  expect(await acknowledge(first, 'east/b12/frost', 'Ada')).toMatchObject({
    acknowledgedBy: 'Ada',
    cleared: null,
  });

  const rig = await startAlerts(undefined, { disk: first.disk, wallMs: first.clock.wallMs() });
  expect(await acknowledge(rig, 'b12/frost', 'Bob')).toMatchObject({ acknowledgedBy: 'Ada' });
  await rig.minutes(10);
  expect(listCurrent(rig.history.saved)).toEqual([]);
  await expect(acknowledge(rig, 'b12/frost', 'Bob')).rejects.toThrow('There is no alarm');

  rig.air.b12.temperature = 4;
  await rig.minutes(4);
  await expect(acknowledge(rig, 'west/b12/frost', 'Bob')).rejects.toThrow('There is no alarm');
  await expect(acknowledge(rig, 'b12/frost', 'a\nb')).rejects.toThrow('needs a name');
  expect(listHistory(rig.history.saved)).toMatchObject([
    { id: 'east/b12/frost', cleared: null, acknowledgedBy: null },
    { id: 'east/b12/frost', cleared: expect.any(Date), acknowledgedBy: 'Ada' },
  ]);
});

test('the history drops its oldest, but not a fire that nobody has acknowledged', async () => {
  const rig = await startAlerts(undefined);
  const past = (each, raisedMs) => ({
    room: 'b12',
    code: each.code,
    alarms: [each],
    raisedMs,
    clearedMs: raisedMs + 1,
    acknowledged: null,
  });
  const frosts = Array.from({ length: MAX_PAST_EPISODES + 5 }, (_, index) =>
    past(alarm('frost', 5), index + 1),
  );
  rig.gateway.store
    .cell(ALARM_HISTORY_KEY)
    .set({ gateway: 'east', episodes: [past(alarm('fire'), 0), ...frosts] });
  rig.air.b12.temperature = 4;
  await rig.minutes(3);
  const { saved } = rig.history;
  expect(saved.episodes).toHaveLength(MAX_PAST_EPISODES + 2);
  expect(saved.episodes.slice(0, 2).map(({ raisedMs }) => raisedMs)).toEqual([0, 6]);
  expect(listCurrent(saved).map(({ code }) => code)).toEqual(['frost', 'fire']);
});
