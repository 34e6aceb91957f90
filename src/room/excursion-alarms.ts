import type { Authority } from '../control/authority.ts';
import type { Reading } from './reading-net.ts';
import type { Alarm } from './room-state.ts';

/** What holds the window back, for air and for cooling alike. */
const HELD_BACK: Record<Authority, string> = {
  fire: 'The fire input holds the window still: leave the room',
  lock: 'The service lock holds the window still: open the door, and unlock the room when the work is done',
  stop: 'Casement is stopping: open the door',
  wind: 'Wind holds the window shut: open the door',
  ice: 'Ice holds the window shut: open the door',
  security: 'The intruder alarm holds the window shut: unset it, or open the door',
  rain: 'Rain holds the window shut, or nearly: open the door',
  frost: 'Frost allows only short airings: open the door, or use another room',
  'unknown-weather':
    'The weather sensor is silent, which limits the window: open the door, and check the sensor',
  occupant: 'Someone has set the window by hand: open it further, or return it to automatic',
};

/** The alarms for the room itself. Each gives the likeliest cause, and what to do. */
export function addExcursionAlarms(alarms: Alarm[], reading: Reading, boilerFault: string | undefined): void {
  const { stale, cold, hot } = reading.decision.memory.excursions;
  if (stale?.isLasting)
    alarms.push({ code: 'air-stale', message: `The air is stale. ${whyStale(reading)}.` });
  if (cold?.isLasting)
    alarms.push({ code: 'too-cold', message: `The room is too cold. ${whyCold(reading, boilerFault)}.` });
  if (hot?.isLasting) alarms.push({ code: 'too-hot', message: `The room is too hot. ${whyHot(reading)}.` });
}

function whyStale(reading: Reading): string {
  const { settings, conditions, decision, outputs } = reading;
  const { diagnosis, airing, needs } = decision.memory;
  const heldBack = whyHeldBack(reading);
  if (heldBack) return heldBack;
  if (outputs.fan?.fault) return 'The fan cannot be driven: open the door, and have the fan checked';
  if (!settings.window && !settings.fan) return 'Nothing here can air it: open a window or the door';
  if (conditions.use.minutesUntil > 0 && !needs.hasVisitors)
    return 'The room is not aired outside its timetable: open the window, or add these hours';
  if (settings.window?.isManual) return 'The window should be open: open it, and the door';
  if (diagnosis.window?.hasFailed)
    return 'The window has no effect: open the door, and check that the window moves';
  if (airing.limit?.cause === 'chilled')
    return 'The room is too cold to air more: open the door, and check the heating';
  return 'The room gets all the air that it can: open the door, or move some people';
}

function whyHeldBack({ decision, outputs }: Reading): string | undefined {
  const { authority, window } = decision;
  if (outputs.windows.fault) return 'The window cannot be driven: open the door, and have the window checked';
  const isWideOpen = window === 1;
  return authority && !isWideOpen ? HELD_BACK[authority] : undefined;
}

function whyCold(
  { settings, conditions, decision, outputs }: Reading,
  boilerFault: string | undefined,
): string {
  if (conditions.hazards.fire)
    return 'The fire input holds the heating off: reset the fire panel when it is safe';
  if (conditions.contact?.strayMs !== undefined) return 'A window is open: shut it';
  if (decision.authority === 'occupant' && decision.window)
    return 'Someone has opened the window by hand: return it to automatic';
  if (!settings.hasHeating) return 'Casement drives no heating here: check the heating';
  if (outputs.heater?.fault ?? boilerFault)
    return 'The heating cannot be driven: have it checked, and use another room';
  if (decision.memory.diagnosis.heating?.hasFailed)
    return 'The heating has no effect: check the boiler and the valve, and look for an open window';
  if (outputs.plant.heatBudget)
    return 'The heating cannot keep up within the heat budget: raise the budget, and look for an open window';
  return 'The heating cannot keep up: check the boiler and the valve, look for an open window, and air through the door';
}

function whyHot(reading: Reading): string {
  const { settings, conditions, decision, outputs } = reading;
  const { temperatureC = 0, outdoor } = conditions;
  if (outputs.heater?.fault) return 'The heating cannot be switched off: shut its valve by hand';
  const advice = settings.hasHeating
    ? 'lower the blinds, and check that the radiator is cold'
    : 'lower the blinds';
  const heldBack = whyHeldBack(reading);
  if (heldBack) return `${heldBack}; also ${advice}`;
  if ((outdoor.temperature ?? 0) > temperatureC - 1)
    return `It is no cooler outdoors: ${advice}, or use a cooler room`;
  if (!settings.window) return `No window here can cool it: ${advice}`;
  if (decision.memory.airing.limit?.cause === 'empty' || conditions.use.minutesUntil > 0)
    return `Nobody seems to be here, so the window is not opened wide: ${advice}`;
  return `The window cannot cool it enough: open the door, ${advice}`;
}
