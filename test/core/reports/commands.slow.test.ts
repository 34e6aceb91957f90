import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { Installation, mqttRoom } from '../../support/installation.ts';

async function ask(installation: Installation, ...args: string[]) {
  const program = installation.ask(...args);
  return { status: await program.exited, stdout: program.stdout, stderr: program.stderr };
}

test("a logger's zone places its times, and the site's zone its timetable", async () => {
  const schedule = [{ days: ['mon'], from: '09:00', to: '10:00' }];
  const installation = new Installation({
    timezone: 'Europe/Paris',
    rooms: { lab: { ...mqttRoom('lab'), schedule } },
  });
  const path = join(installation.folder, 'logger.csv');
  writeFileSync(
    path,
    'time,co2\n2027-07-05 07:30,500\n2027-07-05 08:00,1600\n2027-07-05 08:30,1100\n2027-07-05 09:00,500\n',
  );
  const { stdout } = await ask(
    installation,
    'report',
    path,
    '--config',
    installation.config,
    '--timezone',
    'UTC+1',
    '--json',
  );
  expect(JSON.parse(stdout).rooms.room).toMatchObject({
    first: '2027-07-05T06:30:00.000Z',
    hoursAbove: { 1000: 1, 1500: 0.5 },
  });
  expect(await ask(installation, 'report')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no Casement data'),
  });
});

test('history is reported and exported by its own timetable, with the service running and stopped', async () => {
  const rooms = { lab: mqttRoom('lab'), store: { ...mqttRoom('store'), schedule: [] } };
  const installation = new Installation({ rooms });
  const { service, observer } = await installation.startObserved();
  await observer.command({ id: 'a1', window: 0 });
  await observer.publish('sensors/lab', { co2: 1800, temperature: 21 });
  for (let seen = 0; seen < 3; ) seen += Number((await observer.nextRecord()).co2 === 1800);

  const check = async () => {
    const { rooms } = JSON.parse((await ask(installation, 'report', '--json', '--to', 'today')).stdout);
    expect(rooms.lab.exceedances.longest).toMatchObject([{ cause: 'override', peakPpm: 1800 }]);
    expect(rooms.store).toMatchObject({ days: [], verdict: { outcome: 'unproven' } });
    const rows = parse((await ask(installation, 'export', '--room', 'lab')).stdout, {
      bom: true,
      columns: true,
    });
    expect(rows.at(-1)).toMatchObject({ co2: '1800', mode: 'override' });
    expect(new Set(rows.map(({ room }) => room))).toEqual(new Set(['lab']));
  };
  await check();
  await service.end('SIGTERM');
  await check();

  const hours = join(installation.folder, 'hours.json');
  writeFileSync(hours, JSON.stringify({ rooms: { lab: { schedule: [] }, elsewhere: {} } }));
  const judged = JSON.parse((await ask(installation, 'report', '--json', '--config', hours)).stdout);
  expect(judged.rooms).toEqual({
    lab: expect.objectContaining({ days: [] }),
    store: expect.objectContaining({ days: [] }),
  });
  expect(judged.notes.join()).toContain('lacks "store"');
  expect(await ask(installation, 'export', '--room', 'labb')).toEqual({
    status: 2,
    stdout: '',
    stderr: 'There is no room "labb". Did you mean "lab"?\n',
  });
});
