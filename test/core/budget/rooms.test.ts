import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CauseFinder } from '../../../src/reports/causes.ts';
import { sumScores } from '../../../src/simulation/scores.ts';
import { simulate } from '../../../src/simulation/simulate.ts';
import { generateWeather } from '../../../src/simulation/weather.ts';
import { every, MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { runFaultyFleet } from './faulty-fleet.ts';
import { MONDAY_NOON_MS, siteOf, startRooms } from './rig.ts';

const THREE = { a: { kw: 2 }, b: { kw: 2 }, c: { kw: 2 } };
const UNUSED = { schedule: [{ days: ['sun'], from: '08:00', to: '09:00' }] };
const NORMALLY_OPEN = { driver: 'gpio', pin: 22, activeLow: true, normallyOpen: true };
const REMOTE = { driver: 'mqtt', topic: 'plug', preset: 'zigbee2mqtt' };
const jog = ({ gateway }, room) =>
  gateway.room(room).runByHand({ output: 'heating', seconds: 600 }, new AbortController().signal);

describe('a site file', () => {
  it.each([
    [{ limitKw: 4 }, { a: {} }, 'rooms.a.heating needs "powerKw"'],
    [{ limitKw: 2 }, { ...THREE, d: { kw: 3 } }, 'limitKw cannot cover the 3 kW'],
    [{ shareKw: 3, frostPercent: 50 }, THREE, 'shareKw cannot cover the 4 kW'],
    [{ limitKw: 4 }, { ...THREE, d: { kw: 3, heating: NORMALLY_OPEN } }, '5 kW that the rooms need'],
    [{ limitKw: 3, shareKw: 4 }, THREE, 'shareKw no higher than limitKw'],
    [{}, THREE, 'needs limitKw, shareKw or both'],
  ])('with the budget %j is refused if it cannot be kept', (heatBudget, rooms, message) => {
    expect(() => siteOf(heatBudget, rooms)).toThrow(message);
  });
});

describe('a gateway with a limit', () => {
  it('heats as it would without one while the limit is not reached', async () => {
    const switchesUnder = async (heatBudget) => {
      const temperatures = { a: 17, b: 23, c: 17 };
      const rig = await startRooms(heatBudget, THREE, temperatures);
      await rig.run(20);
      Object.assign(temperatures, { a: 23, b: 17 });
      await rig.run(20);
      return rig.switches;
    };
    expect(await switchesUnder({ limitKw: 6 })).toEqual(await switchesUnder(undefined));
  });

  it('gives rooms equal turns, says why they wait, and blames no heater', async () => {
    const rig = await startRooms({ limitKw: 3 }, THREE, { a: 17, b: 17, c: 17 });
    await rig.run(10);
    expect(rig.gateway.states.b).toMatchObject({
      heating: 0,
      reason: 'The heating waits its turn under the heat budget.',
    });
    const state = rig.gateway.stateOf('b');
    const stuffy = { ...state, reason: { heating: state.reason.heating[0] }, co2: 1500, window: 0.2 };
    expect(
      new CauseFinder({ co2LimitPpm: 1000, widestOpening: 1 }, { limitPpm: 1000, periodMs: 60_000 }).causeAt(
        stuffy,
      ),
    ).toBe('capacity');
    await rig.run(350);
    expect(rig.meter.peakKw).toBe(2);
    for (const room of 'abc') {
      expect(rig.minutesOn(room)).toBeGreaterThan(110);
      expect(rig.alarms(room)).toEqual([]);
    }
  });

  it('puts frost first, once the relay that must make way has had its minimum on time', async () => {
    const temperatures = { a: 17, b: 17, c: 5 };
    const rig = await startRooms({ limitKw: 2 }, THREE, temperatures);
    await rig.run(100);
    expect(rig.switches).toEqual([
      { room: 'a', isOn: true, minute: 0 },
      { room: 'a', isOn: false, minute: 5 },
      { room: 'c', isOn: true, minute: expect.closeTo(5.1, 0) },
    ]);
  });

  it('serves cold people before a setback, which still gets its turn', async () => {
    const rooms = { empty: { kw: 2, ...UNUSED }, a: { kw: 2 }, b: { kw: 2 } };
    const rig = await startRooms({ limitKw: 2 }, rooms, { empty: 12, a: 17, b: 17 });
    await rig.run(180);
    expect(rig.minutesOn('empty')).toBe(5);
    await rig.run(180);
    expect(rig.minutesOn('empty')).toBeGreaterThan(20);
  });

  it('fits the pulses of rooms without a thermometer between each other', async () => {
    const rig = await startRooms({ limitKw: 2 }, THREE, {});
    await rig.run(400);
    expect(rig.meter.peakKw).toBe(2);
    for (const room of 'abc') expect(rig.minutesOn(room) / 400).toBeCloseTo(0.25, 1);
  });

  it('counts a jog, and refuses one that does not fit', async () => {
    const temperatures = { a: 23, b: 23, c: 23 };
    const locked = { kw: 2, serviceLock: true };
    const rig = await startRooms({ limitKw: 2 }, { a: locked, b: locked, c: { kw: 2 } }, temperatures);
    void jog(rig, 'a');
    await expect(jog(rig, 'b')).rejects.toThrow('no power to spare');
    temperatures.c = 5;
    await rig.run(9);
    expect(rig.on()).toEqual(['a']);
    await rig.run(2);
    expect([rig.on(), rig.meter.peakKw]).toEqual([['c'], 2]);
  });

  it('keeps the power of a normally open valve free, for when the gateway stops', async () => {
    const rooms = { ...THREE, open: { kw: 2, heating: NORMALLY_OPEN } };
    const rig = await startRooms({ limitKw: 4 }, rooms, { a: 17, b: 17, c: 17, open: 23 });
    await rig.run(60);
    expect(rig.meter.peakKw).toBe(2);
  });

  it('counts a relay that will not go off', async () => {
    const rig = await startRooms({ limitKw: 2 }, THREE, { a: 17, b: 17, c: 17 });
    rig.relays.a.set = () => {
      throw new Error('stuck');
    };
    await rig.run(60);
    expect([rig.on(), rig.meter.peakKw]).toEqual([['a'], 2]);
  });

  it('counts a remote relay until it has had time to confirm, and shows no fault', async () => {
    const temperatures = { a: 17, b: 23 };
    const rig = await startRooms(
      { limitKw: 2 },
      { a: { kw: 2, heating: REMOTE }, b: { kw: 2 } },
      temperatures,
    );
    await rig.run(10);
    Object.assign(temperatures, { a: 23, b: 17 });
    await rig.run(2.5);
    expect(rig.on()).toEqual([]);
    rig.relays.a.fault = 'it does not confirm';
    await rig.run(10);
    expect(rig.on()).toEqual([]);
    rig.relays.a.fault = undefined;
    await rig.run(1.5);
    expect(rig.on()).toEqual(['b']);
  });

  it('starts to preheat earlier', async () => {
    const evening = { kw: 2, schedule: [{ days: ['mon'], from: '23:00', to: '23:50' }] };
    const firstMinute = async (limitKw) => {
      const rig = await startRooms({ limitKw }, { a: evening, b: evening }, { a: 17, b: 17 });
      await rig.run(660);
      return rig.switches[0].minute;
    };
    expect(await firstMinute(2)).toBeLessThan((await firstMinute(4)) - 60);
  });

  it('keeps to it in a simulation, where a radiator has its stated power', async () => {
    const kwhUnder = async (limitKw) => {
      const room = { kw: 1, comfort: { heatToC: 28, coolAboveC: 32 } };
      const site = siteOf({ limitKw }, { a: room, b: room });
      const scores = await simulate({
        site,
        weather: generateWeather(),
        startWallMs: MONDAY_NOON_MS,
        days: 0.25,
      });
      return sumScores([...scores.values()]).kwh;
    };
    expect(await kwhUnder(1)).toSatisfy((kwh) => kwh > 5 && kwh <= 6);
    expect(await kwhUnder(2)).toBeGreaterThan(10);
  });

  it('takes up, lowers and drops a limit at a reload', async () => {
    const rig = await startRooms(undefined, THREE, { a: 17, b: 17, c: 17 });
    for (const [heatBudget, count] of [
      [{ limitKw: 4 }, 2],
      [{ limitKw: 2 }, 1],
    ]) {
      await rig.gateway.reload(siteOf(heatBudget, THREE));
      expect(rig.on()).toHaveLength(count);
      await rig.run(7);
      expect(rig.on()).toHaveLength(count);
    }
    await rig.gateway.reload(siteOf(undefined, THREE));
    await rig.run(6);
    expect(rig.on()).toHaveLength(3);
  });
});

describe('a gateway with a share', () => {
  it('heats on its reserve after a start, then on its share, with an alarm', async () => {
    const rig = await startRooms({ shareKw: 4 }, THREE, { a: 17, b: 17, c: 17 });
    await rig.run(7);
    expect([rig.meter.peakKw, rig.alarms('a')]).toEqual([2, []]);
    await rig.run(6);
    expect([rig.meter.peakKw, rig.alarms('a')]).toEqual([4, ['heat-budget']]);
  });

  it('borrows nothing for remote relays, which would outlive it', async () => {
    const rig = await startRooms({ shareKw: 4 }, { ...THREE, d: { kw: 2, heating: REMOTE } }, {});
    await rig.run(8);
    expect(rig.gateway.plant.heatBudget.claim('one', undefined).mostWatts).toBe(4000);
  });

  it('switches nothing on beyond the fleet’s total under faults, unless a bug is planted', async () => {
    const rooms = { a: { kw: 1 }, b: { kw: 2, heating: { minOnSeconds: 900 } }, c: { kw: 2 }, d: { kw: 3 } };
    const peakKwOf = async (seed, tamper) => {
      const clock = new VirtualClock(MONDAY_NOON_MS);
      const meter = { kw: 0, peakKw: 0 };
      const onSwitch = (kw) => {
        meter.kw += kw;
        meter.peakKw = Math.max(meter.peakKw, meter.kw);
      };
      const boot = async (_, own, random) => {
        const temperatures = {};
        const change = () => {
          const choices = random.pick([[25], [17], [5, 17, 25, undefined]]);
          for (const room of Object.keys(rooms)) temperatures[room] = random.pick(choices);
        };
        change();
        every(own, 17 * MINUTE_MS, change);
        const { gateway, relays } = await startRooms({ shareKw: 5 }, rooms, temperatures, {
          clock: own,
          onSwitch,
        });
        return {
          claim: (id, grant) => gateway.plant.heatBudget.claim(id, grant),
          powerOff: () => Object.values(relays).map((relay) => relay.set(false)),
        };
      };
      await runFaultyFleet({ clock, seed, names: ['x', 'y', 'z'], minutes: 120, boot, tamper });
      return meter.peakKw;
    };
    const check = (tamper) =>
      fc.check(
        fc.asyncProperty(
          fc.noShrink(fc.noBias(fc.nat())),
          async (seed) => (await peakKwOf(seed, tamper)) <= 15,
        ),
        { seed: 1, numRuns: 15 },
      );
    expect(await check(undefined)).toMatchObject({ failed: false });
    const generous = (id, grant) => [id, grant && { ...grant, watts: grant.watts + 1000 }];
    expect((await check(generous)).errorInstance?.message).toMatch('returning false');
  }, 60_000);
});
