import { expect, test } from 'vitest';
import { Disk } from '../disk.ts';
import { lively, startGateway } from './rig.ts';

const CLOSED_TODAY = { schedule: [{ days: ['fri'], from: '08:00', to: '16:00' }] };
const coolAndEmpty = () => ({ wall: lively({ co2: 430, temperature: 17 }) });

test.each([
  ['outside its timetable', CLOSED_TODAY, { mode: 'auto' }],
  ['that is away', {}, { away: true, days: 7 }],
])('presence warms a room %s until it runs out, also across a restart', async (_, room, before) => {
  const disk = new Disk();
  const first = await startGateway({ room, disk });
  await first.command(before);
  expect(await first.run(10, coolAndEmpty())).toMatchObject({ heating: 0 });
  await first.command({ presence: true, minutes: 60 });
  expect(await first.run(10, coolAndEmpty())).toMatchObject({ heating: 1, presence: true });
  await first.gateway.close();

  const second = await startGateway({ room, disk, wallMs: first.clock.wallMs(), run: 'again' });
  expect(await second.run(15, coolAndEmpty())).toMatchObject({ heating: 1, presence: true });
  expect(await second.run(50, coolAndEmpty())).toMatchObject({ heating: 0, presence: undefined });
});

test('absence saves heat, but people who are there after all get warmth and air', async () => {
  const rig = await startGateway({ room: { airsAfterHours: false } });
  await rig.command({ presence: false, minutes: 1440 });
  expect(await rig.run(30, coolAndEmpty())).toMatchObject({ heating: 0, presence: false });
  for (let co2 = 470; co2 < 700; co2 += 8) await rig.run(1, { wall: { co2, temperature: 17 } });
  expect(rig.state().heating).toBe(1);
  for (let co2 = 700; co2 < 1300; co2 += 40) await rig.run(1, { wall: { co2, temperature: 20 } });
  expect(rig.state().window).toBeGreaterThan(0);
});

test('absence is not believed of a room that is already stuffy, or that has no CO2 reading', async () => {
  const stuffy = await startGateway();
  await stuffy.run(10, { wall: lively({ co2: 1500, temperature: 21 }) });
  await stuffy.command({ presence: false, minutes: 1440 });
  expect((await stuffy.run(60, { wall: lively({ co2: 1500, temperature: 21 }) })).window).toBeGreaterThan(0);

  const blind = await startGateway();
  await blind.command({ presence: false, minutes: 1440 });
  expect(await blind.run(30, { wall: { temperature: 17 } })).toMatchObject({ heating: 1 });
});

test.each([{ mode: 'auto' }, { end: 'presence' }])('%j ends an absence', async (ending) => {
  const rig = await startGateway();
  await rig.command({ presence: false, minutes: 1440 });
  await rig.run(10, coolAndEmpty());
  await rig.command(ending);
  expect(await rig.run(10, coolAndEmpty())).toMatchObject({ heating: 1, presence: undefined });
});

test('a calendar closes a room with no schedule only while nobody sleeps in it', async () => {
  const rig = await startGateway({ site: { calendars: { terms: { file: 'terms.ics', means: 'closed' } } } });
  const fromMs = rig.clock.wallMs();
  rig.gateway.building.calendars.set('terms', { occurrences: [{ fromMs, toMs: fromMs + 7 * 86_400_000 }] });
  expect(await rig.run(30, coolAndEmpty())).toMatchObject({ heating: 0, window: 0 });
  // One sleeper raises CO2 too slowly, and too little, to be taken for a visitor.
  for (let co2 = 440; co2 < 700; co2 += 2)
    await rig.run(1, { wall: { co2, temperature: 17 + (co2 % 4) / 10 } });
  expect(rig.state().heating).toBe(1);
  for (let co2 = 700; co2 < 1100; co2 += 2)
    await rig.run(1, { wall: { co2, temperature: 21 + (co2 % 4) / 10 } });
  expect(rig.state().window).toBeGreaterThan(0);
  expect(await rig.run(240, coolAndEmpty())).toMatchObject({ heating: 0, window: 0 });
});
