import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { differencesOf } from '../../../src/config/editor/differences.ts';
import { patchOf } from '../../../src/config/editor/edit.ts';
import { editOptions } from '../../../src/config/editor/edit-options.ts';
import { merge } from '../../../src/config/editor/patch.ts';
import { settingsOf } from '../../../src/config/editor/settings.ts';
import { canUndoEach, undoPatchOf, undoStepsOf } from '../../../src/config/editor/undo.ts';
import { weeksOf } from '../../../src/config/editor/week.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { damagedJson, fuzzing, readOrRefuse } from '../../faults/damage.ts';
import { commentsOf, schoolText } from '../../support/school.ts';

const SCHOOL = schoolText();
const read = (text) => parseSite(text, '/etc/casement/site.json');
const ROOMS = Object.keys(read(SCHOOL).rooms);
const CLASSES = settingsOf(read(SCHOOL)).schedule[0];
const valueIn = (site, kind, room) => settingsOf(site)[kind].find(({ rooms }) => rooms.includes(room)).value;

function edited(source, edit) {
  const patch = patchOf(v.parse(editOptions, edit), source, read(source), '/data/uploads');
  const text = merge(source, patch);
  return { text, site: read(text), undo: undoStepsOf(patch, source, text) };
}

test('a timetable for all the rooms of a template changes one value in that template', () => {
  const value = [CLASSES.value[0], { ...CLASSES.value[1], to: '16:00' }];
  const { text } = edited(SCHOOL, { kind: 'schedule', rooms: CLASSES.rooms, value });
  expect(text).toBe(SCHOOL.replace('"16:30"', '"16:00"'));
});

test('a holiday goes on a line of its own, past the comments, and spares a room with its own list', () => {
  const add = { from: '2027-02-15', to: '2027-02-19' };
  const { text } = edited(SCHOOL, { kind: 'holidays', rooms: settingsOf(read(SCHOOL)).holidayRooms, add });
  expect(text).toBe(
    SCHOOL.replace('"2020-05-01" }', '$&,\n    { "from": "2027-02-15", "to": "2027-02-19" }'),
  );
});

test('any edit changes the chosen rooms alone, keeps every comment, and is undone', () => {
  const rooms = fc.oneof(
    fc.constantFrom(ROOMS, CLASSES.rooms),
    fc.subarray(ROOMS.slice(-6), { minLength: 1 }),
  );
  const hours = fc.subarray([...CLASSES.value, { days: ['sat'], from: '09:00', to: '11:00' }]);
  const limits = fc.record({
    co2Ppm: fc.constantFrom(900, 1000),
    heatToC: fc.constantFrom(14, 19, 20),
    coolAboveC: fc.constantFrom(26, 'adaptive'),
    humidityPercent: fc.constantFrom(undefined, 60, 70),
    setbackC: fc.constantFrom(12, 14),
  });
  const holiday = fc.constantFrom(...['2020-05-01', '2027-05-03'].map((day) => ({ from: day, to: day })));
  const anyEdit = fc.oneof(
    fc.record({ kind: fc.constant('schedule'), rooms, value: hours }),
    fc.record({ kind: fc.constant('comfort'), rooms, value: limits }),
    fc.record({ kind: fc.constant('holidays'), rooms, add: holiday }),
  );
  fc.assert(
    fc.property(fc.array(anyEdit, { minLength: 1, maxLength: 3 }), (edits) => {
      let source = SCHOOL;
      for (const edit of edits) {
        const { text, site, undo } = edited(source, edit);
        const differences = differencesOf(read(source), site);
        // A first timetable brings the building's holidays with it.
        const others = differences.filter(({ kind }) => kind !== edit.kind);
        expect(others.filter(({ kind, rooms }) => `${kind} ${rooms}` !== 'holidays flat')).toEqual([]);
        expect(edit.rooms).toEqual(expect.arrayContaining(differences.flatMap((each) => each.rooms)));
        for (const { rooms, value } of settingsOf(site)[edit.kind])
          if (rooms.some((room) => edit.rooms.includes(room) && (edit.value || site.rooms[room].schedule)))
            expect(value).toEqual(edit.value ?? expect.arrayContaining([edit.add]));
        expect(commentsOf(text)).toEqual(commentsOf(SCHOOL));
        expect(read(merge(text, undoPatchOf(undo)))).toEqual(read(source));
        source = text;
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('a list is patched to any other, in any layout, and loses no comment', () => {
  const list = fc.array(fc.constantFrom(1, 'x,', { a: 1 }, { a: 2, b: [1] }, { b: null }), { maxLength: 5 });
  const layouts = [
    (site) => JSON.stringify(site),
    (site) => JSON.stringify(site, null, 2),
    (site) =>
      `{ "list": [ // top \r\n${site.list.map((item, index) => `${JSON.stringify(item)} /* ${index} */, // ]\r\n`).join('')}] }`,
  ];
  fc.assert(
    fc.property(list, list, fc.nat(2), (before, after, layout) => {
      const source = layouts[layout]({ list: before });
      const text = merge(source, { list: after });
      const errors = [];
      // Plain JSON stays plain.
      expect([parse(text, errors, { allowTrailingComma: layout === 2 }), errors]).toEqual([
        { list: after },
        [],
      ]);
      expect(commentsOf(text)).toEqual(commentsOf(source));
    }),
    { seed: 1, numRuns: 400 },
  );
});

test('a room leaves its template’s timetable to be always in use, and loses its label', () => {
  const always = edited(SCHOOL, { kind: 'schedule', rooms: ['c1', 'office'], value: null }).site;
  expect(always.rooms.office.holidays).toBeUndefined();
  expect([always.rooms.c1.schedule, always.rooms.c2.schedule.length]).toEqual([undefined, 2]);
  const { rooms } = edited(SCHOOL, { kind: 'label', labels: { c1: ' "Owls" ', lab: '' } }).site;
  expect([rooms.c1.label, rooms.lab.label]).toEqual(['"Owls"', undefined]);
});

test('a holiday is moved and removed, however it was spelt', () => {
  const [remove] = valueIn(read(SCHOOL), 'holidays', 'c1');
  const rooms = ROOMS.slice(0, -2);
  const moved = edited(SCHOOL, { kind: 'holidays', rooms, remove, add: { ...remove, to: '2020-02-28' } });
  expect(moved.text).toContain('{ "from": "2020-02-17", "to": "2020-02-28" }, // Half term');
  expect(edited(SCHOOL, { kind: 'holidays', rooms, remove }).site.holidays).toHaveLength(1);
});

test('an undo is refused once its own key has been touched, and only then', () => {
  const { text, undo } = edited(SCHOOL, {
    kind: 'schedule',
    rooms: CLASSES.rooms,
    value: CLASSES.value.slice(1),
  });
  expect(canUndoEach([undo], text.replace('"Science"', '"Physics"'))).toEqual([true]);
  expect(canUndoEach([undo], text.replace('// Afternoons', '// Ask the head first'))).toEqual([false]);
  expect(merge(text, undoPatchOf(undo))).toBe(SCHOOL);
});

const LINKS = schoolText(`
  "calendars": { "terms": { "url": "https://example.org/SECRET.ics", "means": "closed" }, "own": { "file": "SECRET.ics", "means": "use" } },
  "alerts": {
    "phone": { "driver": "ntfy", "url": "https://example.org/SECRET", "token": "SECRET", "caFile": "SECRET.pem" },
    "hook": { "driver": "webhook", "url": "https://SECRET:SECRET@example.org/", "pageUrl": "https://example.org/SECRET" },
    "mail": { "driver": "email", "url": "smtp://SECRET.example.org", "from": "a@example.org", "to": ["b@example.org"], "username": "SECRET", "passwordFile": "SECRET" }
  },`);
const alertEdit = (name, change) => {
  const { hasLogin: _, ...value } = settingsOf(read(LINKS)).alerts[name];
  return { kind: 'alerts', name, value: { ...value, ...change } };
};

test('the settings and their differences hold no address, login or path', () => {
  const { site } = edited(LINKS, alertEdit('phone', { url: 'https://example.org/SECRET2' }));
  const differences = differencesOf(read(LINKS), site);
  expect(differences).toMatchObject([{ name: 'phone', isRelinked: true }]);
  expect(JSON.stringify([settingsOf(read(LINKS)), differences])).not.toMatch(/secret/i);
});

test.each([
  ['phone', 'https://example.net/topic'],
  ['hook', 'https://example.net/'],
  ['mail', 'smtp://example.net'],
])('a new address for %s gets nothing that was stored for the old one', (name, url) => {
  const { pageUrl: _, ...channel } = edited(LINKS, alertEdit(name, { url })).site.alerts[name];
  expect(channel.url).toBe(url);
  expect(JSON.stringify(channel)).not.toMatch(/secret/i);
});

test('a login stays while its address does, and a new one replaces all of it', () => {
  expect(edited(LINKS, alertEdit('mail', { to: ['c@example.org'] })).text).toBe(
    LINKS.replace('b@example', 'c@example'),
  );
  expect(edited(LINKS, alertEdit('hook', { login: {} })).site.alerts.hook.url).toBe('https://example.org/');
  const { mail } = edited(LINKS, alertEdit('mail', { login: { password: 'new' } })).site.alerts;
  expect([mail.password, mail.passwordFile, mail.username]).toEqual(['new', undefined, undefined]);
});

test('an undo never gives an old address a newer login', () => {
  const moved = edited(LINKS, alertEdit('phone', { url: 'https://example.net/topic' }));
  const { text } = edited(moved.text, alertEdit('phone', { login: { token: 'newer' } }));
  expect(canUndoEach([moved.undo], text)).toEqual([false]);
});

test('the first calendar and the last one bring and take their section', () => {
  const upload = 'a'.repeat(64);
  const { text, site } = edited(SCHOOL, {
    kind: 'calendars',
    name: 'toString',
    value: { means: 'use', upload },
  });
  expect(site.calendars.toString).toEqual({ file: `/data/uploads/${upload}.ics`, means: 'use' });
  expect(edited(text, { kind: 'calendars', name: 'toString', value: null }).text).toBe(SCHOOL);
});

test.each([
  { kind: 'heating', rooms: ['c1'], value: { driver: 'gpio', pin: 4 } },
  { kind: 'handlers', name: 'x', value: { command: ['true'] } },
  { kind: 'comfort', rooms: ['c1'], value: { serviceLock: true } },
  { kind: 'calendars', name: 'x', value: { means: 'use', file: 'other.ics' } },
  { kind: 'calendars', name: 'x', value: { means: 'use', upload: '../site' } },
  { kind: 'calendars', name: '__proto__', value: null },
  { kind: 'alerts', name: 'x', value: { driver: 'ntfy', caFile: 'x' } },
  { kind: 'alerts', name: 'x', value: { driver: 'ntfy', login: { passwordFile: 'x' } } },
])('the allow-list refuses %j', (edit) => {
  expect(v.safeParse(editOptions, edit).success).toBe(false);
});

test('a damaged edit is refused, or changes only what the page may, and can be undone', async () => {
  const day = { date: '2027-03-26', from: '18:00', to: '20:00', comfort: { heatToC: 18 } };
  const edits = [
    { kind: 'label', labels: { c1: 'Owls', lab: '' } },
    { kind: 'schedule', rooms: ['c1', 'flat'], value: CLASSES.value },
    { kind: 'comfort', rooms: ['c1', 'lab'], value: { heatToC: 18, coolAboveC: 'adaptive' } },
    { kind: 'exceptions', rooms: ['c1'], remove: day, add: { ...day, to: '21:00' } },
    { kind: 'bookings', add: { ...day, rooms: ['c1'], label: 'Disco' } },
    { kind: 'calendars', name: 'terms', value: { means: 'use', rooms: ['c1'], url: 'https://example.net/' } },
    alertEdit('hook', { url: 'https://example.net/', login: { token: 'new' }, hours: CLASSES.value }),
  ];
  const fixedPartOf = ({ bookings, calendars, alerts, templates, rooms, ...rest }) => [
    rest,
    Object.values(rooms).map(({ label, schedule, comfort, exceptions, holidays, ...others }) => others),
  ];
  const before = read(LINKS);
  const outcomes = new Set();
  const property = fc.asyncProperty(fc.oneof(...edits.map(damagedJson)), async (edit) => {
    if (!v.is(editOptions, edit) || edit.kind === 'undo') return;
    const result = await readOrRefuse(() => edited(LINKS, edit));
    outcomes.add(result !== undefined);
    if (!result) return;
    expect(fixedPartOf(result.site)).toEqual(fixedPartOf(before));
    expect(read(merge(result.text, undoPatchOf(result.undo)))).toEqual(before);
  });
  await fc.assert(property, fuzzing(400));
  expect(outcomes.size).toBe(2);
});

test('an edit that would outgrow the file is refused before it is written out', () => {
  const value = Array(200).fill({ ...CLASSES.value[0], during: ['x'.repeat(2000)] });
  const edit = { kind: 'schedule', rooms: ROOMS.slice(1), value };
  expect(() => edited(SCHOOL, edit)).toThrow('would make the site file too large');
  expect(v.is(editOptions, { ...edit, value: [...value, value[0]] })).toBe(false);
});

test('a room that does not exist is not made', () => {
  expect(() => edited(SCHOOL, { kind: 'label', labels: { '*': 'All' } })).toThrow('There is no room "*".');
});

test('the week shows a booking beside the school day, by the wall clock, across a change of the clocks', () => {
  const add = { date: '2027-03-26', from: '18:00', to: '01:00', rooms: ['c1'], label: 'Disco' };
  const timing = (site) => ({ site, occurrences: new Map() });
  const weeks = weeksOf(
    timing(edited(SCHOOL, { kind: 'bookings', add }).site),
    timing(read(SCHOOL)),
    '2027-03-26',
  );
  const [own, flat] = [weeks[0], weeks.at(-1)];
  const hoursOf = (uses) => uses?.map(({ from, to }) => `${from}-${to}`).join();
  expect(own.rooms).toEqual(['c1']);
  expect(own.value.slice(0, 4).map(({ uses, before }) => [hoursOf(uses), hoursOf(before)])).toEqual([
    ['08:30-12:00,13:30-16:30,18:00-24:00', '08:30-12:00,13:30-16:30'],
    ['00:00-01:00', ''],
    ['', undefined],
    ['08:30-12:00,13:30-16:30', undefined],
  ]);
  expect(flat.value.map(({ uses }) => hoursOf(uses))).toEqual(Array(7).fill('00:00-24:00'));
});
