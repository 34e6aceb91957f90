import { Listeners } from '../common/listeners.ts';
import type { Alarm } from '../language/codes.ts';
import { HeldCalendars } from '../room/held-calendars.ts';
import { HeldForecast } from '../room/held-forecast.ts';
import type { StateClass, StateObject, StateObjects } from '../store/state-objects.ts';

interface Away {
  isAway?: boolean;
}

/** The event is how long the building is away for, and 0 brings it back. */
const awayClass: StateClass<Away, { durationMs?: number }> = {
  name: 'away',
  initial: { isAway: false },
  step: (_, { durationMs = 0 }) => ({
    state: { isAway: durationMs > 0 },
    timers: { back: durationMs > 0 ? { afterMs: durationMs, event: { durationMs: 0 } } : null },
  }),
};

/** What holds for every room at once: whether everyone is away, a coming stop, the forecast, the calendars, and the gateway's own warnings. */
export class BuildingState {
  /** Windows are being shut, ahead of a stop. */
  isStopping = false;
  /** It says why history is in danger, if it is. */
  historyWarning: Alarm | undefined;
  /** It says why scheduled backups are not being made, if they are not. */
  backupWarning: Alarm | undefined;
  /** It says that another gateway on the broker has this one's name, if one has. */
  duplicateWarning: Alarm | undefined;
  /** There is one for each alert channel that keeps failing. */
  alertWarnings: readonly Alarm[] = [];
  readonly calendars = new HeldCalendars();
  readonly forecast = new HeldForecast();
  /** It says that the last good copy runs in place of the site file, if it does. */
  siteWarning: Alarm | undefined;
  private readonly away: StateObject<Away, { durationMs?: number }>;
  /** They hear the building go away or come back. */
  readonly awayListeners = new Listeners();

  constructor(objects: StateObjects) {
    this.away = objects.open(awayClass, 'building', () => this.awayListeners.tell());
  }

  get awayUntilWallMs(): number | undefined {
    return this.away.dueWallMs('back');
  }

  /** A duration of 0 brings it back. */
  setAway(durationMs: number): void {
    this.away.send({ durationMs });
  }
}
