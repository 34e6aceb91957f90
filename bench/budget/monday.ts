import * as v from 'valibot';
import { virtualRelay } from '../../src/actuators/relay.ts';
import { budgetOptions } from '../../src/config/budget-options.ts';
import { calendarOf, type Site } from '../../src/config/site.ts';
import { Timetable } from '../../src/control/timetable.ts';
import { Coordinator, ROUND_EVERY_MS } from '../../src/fleet/budget/coordinator.ts';
import type { Gateway } from '../../src/gateway/gateway.ts';
import type { BudgetClaim } from '../../src/plant/heat-budget/heat-budget.ts';
import { HOLD_MS } from '../../src/plant/heat-budget/lease.ts';
import { Building } from '../../src/simulation/building.ts';
import { sumScores } from '../../src/simulation/scores.ts';
import { openVirtualGateway } from '../../src/simulation/virtual-gateway.ts';
import { generateWeather } from '../../src/simulation/weather.ts';
import { DAY_MS, every, HOUR_MS, MINUTE_MS } from '../../src/time/clock.ts';
import { VirtualClock } from '../../src/time/virtual-clock.ts';
import { Zone } from '../../src/time/zone.ts';
import { campus, installedKw } from './campus.ts';

/** The coldest Monday morning of the built-in year. */
export const MONDAY_MS = Date.parse('2027-02-08T00:00Z');
/** Rooms first learn from Wednesday on, under the same limit. */
const START_MS = MONDAY_MS - 5 * DAY_MS;
/** Early enough to count all preheating. */
const SCORED_FROM_MS = MONDAY_MS - 12 * HOUR_MS;
export const weather = generateWeather();

/** Each gateway has this part of its installed power, as a limit of its own or as a share of the fleet's. */
export interface Limit {
  key: 'limitKw' | 'shareKw';
  part: number;
}

export interface Outcome {
  peakKw: number;
  kwh: number;
  coldKelvinHours: number;
  /** The furthest that any room in use fell under its limit. */
  worstK: number;
  ppmHours: number;
}

export async function runMonday(limit: Limit | undefined): Promise<Outcome> {
  const clock = new VirtualClock(START_MS);
  const meter = { kw: 0, peakKw: 0 };
  const gateways = new Map<string, Gateway>();
  const rooms = [];
  for (const [name, plain] of campus()) {
    const heatBudget = limit && v.parse(budgetOptions, { [limit.key]: limit.part * installedKw(plain) });
    const site = { ...plain, heatBudget };
    const building = meteredBuilding(site, clock, meter);
    gateways.set(name, await openVirtualGateway(site, clock, building));
    for (const [room, options] of Object.entries(site.rooms)) {
      const timetable = new Timetable(calendarOf(site, room), new Zone(site.timezone));
      rooms.push({ model: building.room(room), timetable, heatToC: options.comfort.heatToC });
    }
  }
  for (const gateway of gateways.values()) gateway.start();
  if (limit?.key === 'shareKw') coordinate(gateways, clock);

  await clock.advance(SCORED_FROM_MS - START_MS);
  const before = sumScores(rooms.map(({ model }) => model.scores));
  meter.peakKw = meter.kw;
  let [coldKelvinHours, worstK] = [0, 0];
  while (clock.wallMs() < MONDAY_MS + DAY_MS) {
    await clock.advance(MINUTE_MS);
    for (const { model, timetable, heatToC } of rooms) {
      const coldK = timetable.isInUse(clock.wallMs()) ? Math.max(0, heatToC - model.air().temperatureC) : 0;
      coldKelvinHours += coldK / 60;
      worstK = Math.max(worstK, coldK);
    }
  }
  const after = sumScores(rooms.map(({ model }) => model.scores));
  for (const gateway of gateways.values()) await gateway.close();
  const [kwh, ppmHours] = [after.kwh - before.kwh, after.ppmHours - before.ppmHours];
  return { peakKw: meter.peakKw, kwh, coldKelvinHours, worstK, ppmHours };
}

/** The meter is read at every switch of a heater. */
function meteredBuilding(site: Site, clock: VirtualClock, meter: { kw: number; peakKw: number }): Building {
  const building = new Building(site, weather, clock);
  const unmetered = building.relay.bind(building);
  building.relay = (room, role, options) => {
    const relay = unmetered(room, role, options);
    if (role !== 'heat') return relay;
    return virtualRelay((on) => {
      relay.set(on);
      meter.kw += (on ? 1 : -1) * (site.rooms[room]?.heating?.powerKw ?? 0);
      meter.peakKw = Math.max(meter.peakKw, meter.kw);
    });
  };
  return building;
}

/** The real coordinator, on a network that loses nothing. */
function coordinate(gateways: Map<string, Gateway>, clock: VirtualClock): void {
  const coordinator = new Coordinator(async (id, grants) => {
    const claims = new Map<string, BudgetClaim>();
    for (const [name, { plant }] of gateways)
      if (plant.heatBudget) claims.set(name, plant.heatBudget.claim(id, grants.get(name)));
    return claims;
  }, clock);
  clock.after(HOLD_MS, () => every(clock, ROUND_EVERY_MS, () => void coordinator.round()));
}
