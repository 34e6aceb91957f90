import { expect, test } from 'vitest';
import { alarm } from '../../../src/language/codes.ts';
import { FRESH, startGateway } from '../room/rig.ts';

test("history's warning is an alarm in every room, which leaves control as it is", async () => {
  const rig = await startGateway();
  rig.gateway.building.historyWarning = alarm('history-at-risk', 'disk-filling');
  expect(await rig.run(1, { wall: FRESH })).toMatchObject({
    mode: 'auto',
    alarms: [{ code: 'history-at-risk', message: expect.stringMatching(/^The disk is filling\./) }],
  });
  rig.gateway.building.historyWarning = undefined;
  expect((await rig.run(1, { wall: FRESH })).alarms).toEqual([]);
});
