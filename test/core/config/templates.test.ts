import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';

test('a room takes from its template what it does not say itself', () => {
  const window = { driver: 'gpio', travelSeconds: 20, activeLow: true };
  const classroom = {
    volumeM3: 180,
    comfort: { co2Ppm: 900, heatToC: 19 },
    sensors: { wall: { driver: 'mqtt' } },
    window,
    heating: { driver: 'simulated' },
  };
  const rooms = {
    a: {
      template: 'classroom',
      comfort: { heatToC: 21 },
      sensors: { wall: { topic: 'a' } },
      window: { open: 17, close: 27 },
    },
    b: {
      template: 'classroom',
      sensors: { wall: { topic: 'b' } },
      window: { driver: 'manual' },
      heating: null,
    },
  };
  const { a, b } = parseSite(JSON.stringify({ templates: { classroom }, rooms }), 'site').rooms;
  expect(a).toMatchObject({
    volumeM3: 180,
    comfort: { co2Ppm: 900, heatToC: 21 },
    sensors: { wall: { driver: 'mqtt', topic: 'a' } },
    window: { ...window, open: 17 },
  });
  expect([b.comfort.heatToC, b.window, b.heating]).toEqual([19, { driver: 'manual' }, undefined]);
});

test("a template's error is reported once, where it was written", () => {
  const source = `{
    "templates": { "classroom": {
      "volumeM3": "big",
      "shedule": 1,
      "sensors": { "wall": { "driver": "simulated" } },
      "heating": { "driver": "gpio", "pin": 22, "activeLow": true } } },
    "rooms": {
      "a": { "template": "classroom" },
      "b": { "template": "classroom" },
      "c": { "template": "clasroom", "sensors": { "wall": { "driver": "simulated" } } } } }`;
  expect(() => parseSite(source, 'site')).toThrow(
    [
      'site has 4 errors:',
      'line 3: templates.classroom.volumeM3 must be a number from 1 to 100000.',
      'line 4: templates.classroom.shedule is not a known key. Did you mean "schedule"?',
      'line 6: rooms.b.heating.pin needs GPIO pin 22, which rooms.a.heating.pin uses already. Give each its own.',
      'line 10: rooms.c.template names no template. Did you mean "classroom"?',
    ].join('\n  '),
  );
});
