import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CALM, OUTDOOR, ROOM, STUFFY, startGateway } from '../room/rig.ts';

const event = fc.oneof(
  fc.record({
    roof: fc.record(
      {
        rain: fc.boolean(),
        wind: fc.constantFrom(2, 15),
        fire: fc.boolean(),
        armed: fc.boolean(),
        pm25: fc.constantFrom(5, 90),
        temperature: fc.constantFrom(-20, 10, 38),
      },
      { requiredKeys: [] },
    ),
  }),
  fc.record({
    wall: fc.record(
      {
        co2: fc.constantFrom(0, 420, 950, 5000, 39_000),
        temperature: fc.constantFrom(-40, 3, 17, 22, 35, 69),
        humidity: fc.constantFrom(40, 95),
      },
      { requiredKeys: [] },
    ),
  }),
  fc.record({
    command: fc.constantFrom(
      { window: 1, minutes: 45 },
      { window: 0.37, minutes: 45 },
      { window: 0, minutes: 45 },
      { quiet: true, minutes: 45 },
      { mode: 'auto' },
    ),
  }),
  fc.record({ waitMinutes: fc.constantFrom(0.01, 1, 7, 20) }),
);

const RAIN_GAP = 0.1;
const MAX_OPENING = 0.8;
const room = {
  comfort: { humidityPercent: 70 },
  window: { ...ROOM.window, rainGap: RAIN_GAP, maxOpening: MAX_OPENING },
  fan: { driver: 'gpio', pin: 23, activeLow: true, airflowM3PerHour: 200 },
};

test('no order of inputs breaks the order of authority, or leaves a mode stuck', async () => {
  const property = fc.asyncProperty(fc.array(event, { maxLength: 40, size: 'max' }), async (events) => {
    const rig = await startGateway({ room, site: { outdoor: OUTDOOR } });
    const told = {};
    let wasStale = false;
    for (const { command, waitMinutes, ...messages } of events) {
      const before = { switches: rig.switches.length, fire: told.fire };
      if (command?.window !== undefined && told.fire)
        await expect(rig.command(command)).rejects.toThrow('fire');
      else if (command) await rig.command(command);
      else if (waitMinutes) await rig.clock.advance(waitMinutes * 60_000);
      else rig.send(messages);
      Object.assign(told, messages.roof);
      const { window, heating, fan, mode, co2, temperature, overrideUntilWallMs, reason, alarms } =
        rig.state();
      const { open, close, heat } = rig.relays;

      expect(open.isOn() && close.isOn()).toBe(false);
      expect(reason).toMatch(/^[A-Z](?!.*(undefined|NaN)).*\.$/);
      expect(window).toSatisfy((opening) => opening >= 0 && opening <= MAX_OPENING);
      if (told.fire) {
        expect([mode, heating, fan, open.isOn(), close.isOn(), heat.isOn(), rig.relays.fan.isOn()]).toEqual([
          'safety',
          0,
          0,
          false,
          false,
          false,
          false,
        ]);
        if (before.fire) expect(rig.switches).toHaveLength(before.switches);
        continue;
      }
      const isFrosty = temperature !== null && temperature < 7;
      // Frost gives way to short airings for people in very stale air.
      const isSealed =
        isFrosty && (co2 ?? 5000) < 1700 && !alarms.some(({ code }) => code === 'air-stale') && !wasStale;
      wasStale = co2 > 1700;
      if (isFrosty) expect([mode, heating]).toEqual(['safety', 1]);
      if (isSealed) expect(fan).toBe(0);
      // Weather that was last reported hours ago has lapsed.
      const isWeatherKnown = !alarms.some(({ code }) => code === 'weather-unknown');
      if (isSealed || told.armed || (told.wind > 10 && isWeatherKnown))
        expect([mode, window]).toEqual(['safety', 0]);
      else if (told.rain && isWeatherKnown) expect([mode, window <= RAIN_GAP]).toEqual(['safety', true]);
      else if (mode !== 'safety') {
        expect(mode === 'override').toBe(overrideUntilWallMs !== null);
        if (command?.window !== undefined) expect(window).toBe(Math.min(command.window, MAX_OPENING));
      }
    }

    const calm = { ...CALM, fire: false, armed: false, pm25: 5 };
    expect(await rig.run(46, { roof: calm, wall: { ...STUFFY, humidity: 40 } })).toMatchObject({
      mode: 'auto',
      quiet: false,
      window: expect.toSatisfy((opening) => opening > 0),
    });
    expect((await rig.run(3, { roof: calm, wall: { co2: 450, temperature: 17 } })).heating).toBe(1);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
