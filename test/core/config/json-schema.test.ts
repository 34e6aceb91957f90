import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { siteSchema } from '../../../scripts/site-schema.ts';
import { InputError } from '../../../src/common/errors.ts';
import { parseSite } from '../../../src/config/read-site.ts';

const shipped = readFileSync('config/site.schema.json', 'utf8');
const validate = new Ajv({ strict: false, inlineRefs: false, code: { optimize: false } }).compile(
  JSON.parse(shipped),
);

const sensors = { wall: { driver: 'scd4x', bus: 1 } };
const window = { driver: 'gpio', open: 17, close: 27, travelSeconds: 30, activeLow: true };
const withRoom = (room: object) => ({ rooms: { b12: { sensors, ...room } } });
const templated = (usual: object, own: object) => ({
  templates: { usual: { sensors, ...usual } },
  rooms: { b12: { template: 'usual', ...own } },
});

test('the shipped JSON Schema is current (npm run schema), and says each thing once', () => {
  expect(JSON.parse(shipped)).toEqual(siteSchema());
  expect(shipped.split('It has no default: a wrong guess would energise it.')).toHaveLength(2);
});

test.each(readdirSync('config').filter((name) => !name.includes('schema')))('it accepts %s', (name) => {
  validate(parse(readFileSync(`config/${name}`, 'utf8')));
  expect(validate.errors).toBeNull();
});

test.each([
  ['a plain room', withRoom({ window })],
  ["a room that changes part of its template's window", templated({ window }, { window: { open: 5 } })],
  ["a room that removes its template's window", templated({ window }, { window: null })],
])('like "check", it accepts %s', (_, site) => {
  expect(parseSite(JSON.stringify(site), 'site').rooms).toHaveProperty('b12');
  expect(validate(site)).toBe(true);
});

test.each([
  ['no rooms', { rooms: {} }],
  ['a room with no sensors', { rooms: { b12: {} } }],
  ['an unknown key', withRoom({ volume: 180 })],
  ['an unknown driver', withRoom({ sensors: { wall: { driver: 'scd50' } } })],
  ["another driver's key", withRoom({ sensors: { wall: { ...sensors.wall, topic: 'a' } } })],
  ['a window with no activeLow', withRoom({ window: { ...window, activeLow: undefined } })],
  ['a pin out of range', withRoom({ windows: { left: { ...window, open: 99 } } })],
  ['a number for a time', withRoom({ schedule: [{ days: ['mon'], from: 830, to: '16:30' }] })],
  ['null with no template', withRoom({ window: null })],
  ['an unknown key in a template', templated({ volume: 180 }, {})],
  ['text for a number, over a template', templated({ window }, { window: { open: 'five' } })],
  ['a wrong outdoor sensor', { ...withRoom({}), outdoor: { sensors: { roof: { driver: 'mqtt' } } } }],
])('like "check", it refuses %s', (_, site) => {
  const text = JSON.stringify(site);
  expect(() => parseSite(text, 'site')).toThrow(InputError);
  expect(validate(JSON.parse(text))).toBe(false);
});
