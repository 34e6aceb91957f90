import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CASEMENT, Installation, mqttRoom } from '../../support/installation.ts';
import { eventually, Program } from '../../support/processes.ts';
import { ics } from './support.ts';

const schedule = [{ days: ['mon', 'tue', 'wed', 'thu', 'fri'], from: '08:30', to: '16:30' }];
const lab = { ...mqttRoom('lab'), heating: { driver: 'simulated' }, schedule };
const FILES = {
  terms: ics(['SUMMARY:Closed', 'DTSTART;VALUE=DATE:20270111', 'DTEND;VALUE=DATE:20270116']),
  lettings: ics(['DTSTART;TZID=Romance Standard Time:20270113T180000', 'DURATION:PT2H', 'RRULE:FREQ=WEEKLY']),
};
const calendars = {
  terms: { file: 'terms.ics', means: 'closed' },
  lettings: { file: 'lettings.ics', means: 'use' },
};

function install(site = {}, files = FILES) {
  const installation = new Installation({ timezone: 'Europe/Paris', rooms: { lab }, calendars, ...site });
  for (const [name, text] of Object.entries(files))
    writeFileSync(join(installation.folder, `${name}.ics`), text);
  return installation;
}

async function casement(args, input = '') {
  const program = new Program([...CASEMENT, ...args]);
  program.child.stdin.end(input);
  return { status: await program.exited, stdout: program.stdout, stderr: program.stderr };
}

test('cosim heats for lettings and not on closed days, however far it runs, and fetches nothing', async () => {
  const web = { url: 'http://127.0.0.1:9/sesame.ics', means: 'closed' };
  const { config } = install({ calendars: { ...calendars, web } });
  const times = ['01-11T10:00', '01-13T18:00', '01-14T10:00', '01-18T10:00', '12-01T18:00', '12-04T18:00'];
  const lines = times.map((time, index) =>
    JSON.stringify({
      time: `2027-${time}Z`,
      rooms: { lab: { co2: 450 + 20 * index, temperature: 18 + index / 10 } },
    }),
  );
  const { stdout, stderr } = await casement(['cosim', '--config', config], lines.join('\n'));
  const answers = stdout.trim().split('\n');
  expect(answers.map((line) => JSON.parse(line).rooms.lab.heating)).toEqual([0, 1, 0, 1, 1, 0]);
  expect(stderr).toBe('Calendar web is left out: only the service fetches an address.\n');
});

test('simulate leaves a closed room empty and cool', async () => {
  const scoresOf = async ({ config }) => {
    const args = ['simulate', '--config', config, '--start', '2027-01-11', '--days', '1', '--json'];
    return JSON.parse((await casement(args)).stdout).total;
  };
  const [closed, open] = [await scoresOf(install()), await scoresOf(install({ calendars: undefined }))];
  expect(closed.windowMoves).toBe(0);
  expect(open.windowMoves).toBeGreaterThan(0);
  expect(closed.kwh).toBeLessThan(open.kwh / 2);
});

test('a recording is judged by the calendar files', async () => {
  const { config, folder } = install();
  const rows = Array.from(
    { length: 5 * 24 },
    (_, hour) => `${new Date(Date.UTC(2027, 0, 11, hour)).toISOString()},900`,
  );
  writeFileSync(join(folder, 'lab.csv'), ['time,co2', ...rows].join('\n'));
  const { stdout } = await casement(['report', join(folder, 'lab.csv'), '--config', config, '--json']);
  expect(JSON.parse(stdout).total.hoursInUse).toBe(2);
});

test.each([
  [FILES, 0, /Calendar lettings: Events: 1\./],
  [{ terms: FILES.terms }, 2, /Calendar lettings: Cannot read .*no such file/],
  [{ ...FILES, terms: '<html>' }, 2, /Calendar terms: It is not iCalendar/],
  [
    { ...FILES, terms: ics(['SUMMARY:Gala', 'DTSTART:soon']) },
    2,
    /Calendar terms: The event "Gala" is left out/,
  ],
])('check reads the files (%#)', async (files, expected, message) => {
  const { status, stdout, stderr } = await casement(['check', install({}, files).config]);
  expect(status).toBe(expected);
  expect(stdout + stderr).toMatch(message);
});

test.each([
  '{ "url": "htps://example.org/sesame.ics", "means": "use" }',
  '{ "url": "https://example.org/sesame.ics", "means": "used" }',
  '{ "url": "https://example.org/sesame.ics" "means": "use" }',
  '{ "url": "https://example.org/sesame.ics", "file": "a.ics", "means": "use" }',
  '{ "file": "https://example.org/sesame.ics", "means": "use" }',
  '"https://example.org/sesame.ics"',
])('check does not show the address in %s', async (entry) => {
  const { config } = install();
  writeFileSync(config, `{ "rooms": ${JSON.stringify({ lab })},\n"calendars": { "hall": ${entry} } }`);
  const { status, stdout, stderr } = await casement(['check', config]);
  expect(status).toBe(2);
  expect(stdout + stderr).not.toContain('sesame');
});

test.each([
  ['18:00', /exception on 2099-01-12 cancels that day's usual hours/],
  ['12:00', /is valid: 1 room\.\n$/],
])('check says whether an exception from %s should be a booking', async (from, message) => {
  const exceptions = [{ date: '2099-01-12', from, to: '20:00' }];
  const { config } = install({ rooms: { lab: { ...lab, exceptions } }, calendars: undefined });
  expect(await casement(['check', config])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(message),
  });
});

test('check says that a calendar for all rooms closes one that is always in use', async () => {
  const { stdout } = await casement(['check', install({ rooms: { lab, flat: mqttRoom('flat') } }).config]);
  expect(stdout).toMatch(/Calendar terms: It also closes rooms with no schedule, such as flat/);
});

test('the service starts without its calendar, takes it on a reload, and reports the past as it was', async () => {
  const site = { rooms: { lab: { ...lab, schedule: [] } }, calendars: { lettings: calendars.lettings } };
  const installation = install(site, {});
  const { service, observer } = await installation.startObserved();
  const awaitAlarm = async (isRaised) => {
    while ((await observer.nextRecord()).alarms.some(({ code }) => code === 'calendar-stale') !== isRaised);
  };
  await awaitAlarm(true);
  const always = ics(['DTSTART;VALUE=DATE:20200101', 'RRULE:FREQ=DAILY']);
  writeFileSync(join(installation.folder, 'lettings.ics'), always);
  expect(await installation.ask('reload').exited).toBe(0);
  await awaitAlarm(false);
  for (let count = 0; count < 4; count += 1) await observer.nextRecord();
  installation.configure({ rooms: site.rooms });
  expect(await installation.ask('reload').exited).toBe(0);

  const hoursInUse = async () => {
    const program = installation.ask('report', '--json');
    await program.exited;
    return JSON.parse(program.stdout).rooms.lab.hoursInUse;
  };
  await eventually(async () => expect(await hoursInUse()).toBeGreaterThan(0));
  await service.end('SIGTERM');
  expect(await hoursInUse()).toBeGreaterThan(0);
});
