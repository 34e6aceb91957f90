import { expect, test } from 'vitest';
import { readCycleSeries } from '../../../src/history/read-history.ts';
import { reportHistory } from '../../../src/reports/from-history.ts';
import { reportJson } from '../../../src/reports/json.ts';
import { rankRooms } from '../../../src/reports/ranking.ts';
import { plansOf } from '../../../src/reports/room-plan.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { CALM, lively, OUTDOOR, startGateway } from '../room/rig.ts';
import { MONDAY_MS, plansFor, termsOf } from './support.ts';

test("a gateway's own outdoor temperatures set TM52's limit, and the ranking's adaptive one", async () => {
  const cycleMs = 10 * MINUTE_MS;
  const site = { outdoor: OUTDOOR, timezone: 'UTC', cycleSeconds: 600 };
  const { gateway, run, clock } = await startGateway({ disk: new Disk(), site, wallMs: MONDAY_MS });
  await run(26 * 60, { wall: lively({ co2: 450, temperature: 29 }), roof: { ...CALM, temperature: 25 } });
  await gateway.store.commit();
  const history = gateway.store.history();
  const tuesday = { fromWallMs: MONDAY_MS + DAY_MS, toWallMs: MONDAY_MS + DAY_MS + 2 * HOUR_MS };

  const cycles = readCycleSeries(history, tuesday, { onDamage: expect.unreachable });
  const options = { plans: plansOf(gateway.site), cycleMs, nowWallMs: clock.wallMs() };
  const { temperature } = reportJson(await reportHistory(cycles, termsOf(tuesday), options)).rooms.b12;
  expect(temperature.overheating).toMatchObject({ outdoors: 'measured', hoursOver: 0 });
  expect(temperature.overheating.highestLimitC).toBeCloseTo(0.33 * 25 + 21.8, 0);

  const hoursHot = async (coolAboveC) => {
    const plans = plansFor({ b12: { comfort: { coolAboveC } } });
    return (await rankRooms(history, { ...tuesday, timezone: 'UTC', cycleMs, plans })).rooms[0].hoursHot;
  };
  expect(await hoursHot(26)).toBe(2);
  expect(await hoursHot('adaptive')).toBe(0);
});
