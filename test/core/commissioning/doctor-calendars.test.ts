import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkCalendars, checkTerms } from '../../../src/commissioning/check-calendars.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { ics } from '../calendars/support.ts';
import { tempFolder } from '../disk.ts';
import { MONDAY_NOON_MS, ROOM } from '../room/rig.ts';

function examination(parts, day = '20270215', service = { is: 'stopped' }) {
  const folder = tempFolder();
  writeFileSync(join(folder, 'terms.ics'), ics([`DTSTART;VALUE=DATE:${day}`]));
  const text = JSON.stringify({ timezone: 'UTC', rooms: { b12: ROOM }, ...parts });
  return {
    site: parseSite(text, join(folder, 'site.json')),
    clock: new VirtualClock(MONDAY_NOON_MS),
    service,
  };
}

const calendars = { terms: { file: 'terms.ics', means: 'closed' } };
const failing = { readWallMs: MONDAY_NOON_MS, failure: { trouble: 'unreadable', fault: 'Cannot read it.' } };

test.each([
  ['20270215', undefined, 'ok', 'next event runs from 2027-02-15'],
  ['20260216', undefined, 'warning', 'no event in the next 120 days'],
  ['20270215', { is: 'running', status: { calendars: { terms: failing } } }, 'warning', 'uses its copy of'],
])('a calendar with an event on %s (%#)', async (day, service, level, message) => {
  expect(await checkCalendars(examination({ calendars }, day, service))).toMatchObject([
    { subject: 'calendar terms', level, message: expect.stringContaining(message) },
  ]);
});

test.each([
  ['2027-03-26', 'ok'],
  ['2027-01-22', 'warning'],
])('terms that end on %s are %s', (to, level) => {
  const terms = [{ name: 'spring', from: '2027-01-04', to }];
  expect(checkTerms(examination({ terms }))).toMatchObject([{ level }]);
});
