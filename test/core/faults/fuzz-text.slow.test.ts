import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { parseSyntax } from '../../../src/config/syntax.ts';
import { parseBuildingCommand, parseCommand } from '../../../src/gateway/command.ts';
import { analyse } from '../../../src/lifecycle/analysis.ts';
import { parseModel } from '../../../src/lifecycle/model.ts';
import { Net } from '../../../src/lifecycle/net.ts';
import { readRecording } from '../../../src/recordings/read-recording.ts';
import { Cosim } from '../../../src/simulation/cosim.ts';
import { matcherFor } from '../../../src/store/containers/selector.ts';
import { awkwardJson, damagedJson, damagedText, fuzzing, readOrRefuse } from '../../faults/damage.ts';
import { tempFolder } from '../disk.ts';
import { file } from '../lifecycle/models.ts';
import { ROOM } from '../room/rig.ts';

/** Inputs must reach both outcomes, or the fuzzing stops short of the parser. */
async function fuzz(inputs, runs: number, read, check = (_result) => {}) {
  const outcomes = new Set<boolean>();
  const property = fc.asyncProperty(inputs, async (input) => {
    const result = await readOrRefuse(() => read(input));
    outcomes.add(result !== undefined);
    if (result !== undefined) check(result);
  });
  await fc.assert(property, fuzzing(runs));
  expect(outcomes.size).toBe(2);
}

const within = (lowest, highest) => (value) =>
  typeof value === 'number' && value >= lowest && value <= highest;

test('room commands', () => {
  const good = { id: 'a1', window: 0.5, heatToC: 21, quiet: true, minutes: 20 };
  const commands = fc.oneof(awkwardJson, damagedJson(good), damagedJson({ id: 1, mode: 'auto' }));
  return fuzz(commands, 1000, parseCommand, ({ window = 0, heatToC = 20, minutes = 1 }) => {
    expect(window).toSatisfy(within(0, 1));
    expect(heatToC).toSatisfy(within(12, 26));
    expect(minutes).toSatisfy(within(Number.MIN_VALUE, 1440));
  });
});

test('building commands', () => {
  const commands = fc.oneof(awkwardJson, damagedJson({ id: 'a1', away: true, days: 9 }));
  return fuzz(commands, 500, parseBuildingCommand, ({ days }) => expect(days).toSatisfy(within(0, 366)));
});

test.each(['classroom', 'school', 'try-mqtt'])('site files like %s.json', (name) => {
  const { json } = parseSyntax(readFileSync(`config/${name}.json`, 'utf8'));
  return fuzz(damagedJson(json), 200, (site) => parseSite(JSON.stringify(site), 'site'));
});

test('site files with the seldom-used sections', () => {
  const lab = {
    sensors: {
      desk: { driver: 'mqtt', preset: 'tasmota', topic: 'desk', fields: { co2: 'a.b' } },
      duct: { driver: 's8', path: '/dev/ttyUSB0' },
    },
    window: { driver: 'mqtt-cover', preset: 'zigbee2mqtt', topic: 'z/sash', travelSeconds: 30 },
    heating: { driver: 'mqtt', preset: 'tasmota', topic: 'valve' },
    chain: [{ oplet: 'range', sensor: 'desk', quantity: 'co2', lowest: 400, highest: 5000 }],
  };
  const good = {
    web: { port: 8080 },
    history: { keepDays: 30 },
    containers: { meters: { mostEntries: 10, archive: { to: 'files' } } },
    lifecycles: { File: { places: file.places, transitions: file.transitions } },
    rooms: { lab },
  };
  const read = (site) => parseSite(JSON.stringify(site), 'site');
  expect(read(good).rooms).toHaveProperty('lab');
  return fuzz(damagedJson(good), 400, read);
});

const rows = (row) => Array.from({ length: 4 }, (_, index) => `${row(index)}\n`).join('');
test.each([
  `time,co2,temperature\n${rows((n) => `2027-01-11T08:0${n}:00Z,${500 + n},21.5`)}`,
  `Logger 7\nDate;Heure;CO2 (ppm);Temp (°F)\n${rows((n) => `2${n}/01/2027;08:00;"1 20${n}";70,5`)}`,
  `entity_id,state,last_changed\n${rows((n) => `sensor.lab_co2,${600 + n},2027-01-11T08:0${n}:00.000Z`)}`,
  `timestamp\troom\tco2\n${rows((n) => `${1_799_654_400 + 60 * n}\tb${n % 2}\t700`)}`,
  'Series;Time;Value\n"co2 {room: Art}";26.03.16 23:30;900\n"temp {room: Art}";26.03.17 00:30;20\n',
  'time,klas,co2\n2026-03-16 08:00,a,900\n2026-03-16 08:05,a,910\n2026-03-16 08:00,b,500\n',
])('recordings like %j', (good) => {
  const path = join(tempFolder(), 'recording.csv');
  const words = [...',;\t"\n\r-/:.0 ', '\uFEFF', '99', '1e999', 'NaN', 'PM', '+25:00', 'co2', '__proto__'];
  const read = (text) => {
    writeFileSync(path, text);
    return readRecording(path, { timezone: 'Europe/Paris' });
  };
  return fuzz(damagedText(good, words), 100, read, ({ series }) => {
    for (const { timesMs, co2Ppm } of series) {
      expect([...timesMs].every((timeMs, at) => timeMs >= (timesMs[at - 1] ?? 0))).toBe(true);
      expect([...co2Ppm]).not.toContain(Number.POSITIVE_INFINITY);
    }
  });
});

test('container queries and selectors', () => {
  const where = `co2 > ? AND (room LIKE 'b%_' OR NOT "a b".c IN (1, 'x')) AND t BETWEEN -1 AND 2e3 OR z IS NULL`;
  const words = ['(', ')', "'", '"', '?', ':p', ',', ' NOT ', ' LIKE ', ' IN ', '%%%', '__proto__', '1e999'];
  const good = {
    template: { room: { floor: [1] } },
    where: 'co2 > :p AND room LIKE :q',
    parameters: { p: 1, q: 'b%' },
  };
  const selectors = fc.oneof(
    damagedText(where, words).map((where) => ({ where, parameters: [1] })),
    damagedJson(good),
    damagedJson({ where: 'a LIKE ? OR b IN (?, ?)', parameters: ['b%', 1, true] }),
  );
  const entries = damagedJson({ co2: 900, room: 'b12', t: 1, z: null });
  const read = ([selector, entry]) => matcherFor(selector)(entry);
  return fuzz(fc.tuple(selectors, entries), 2000, read, (isMatch) => expect(isMatch).toBeTypeOf('boolean'));
});

test('life-cycle models', () => fuzz(damagedJson(file), 1000, (json) => analyse(new Net(parseModel(json)))));

test("a building model's lines", () => {
  const site = parseSite(JSON.stringify({ rooms: { b12: ROOM } }), 'site');
  const good = {
    time: '2027-01-11T08:00:00Z',
    outdoor: { temperature: 3, wind: 4, rain: false },
    rooms: { b12: { co2: 812, temperature: 20, button: false } },
  };
  const read = (line) => new Cosim(site, () => {}).step(line);
  return fuzz(damagedJson(good), 200, read, ({ rooms }) => expect(rooms.b12.window).toSatisfy(within(0, 1)));
});
