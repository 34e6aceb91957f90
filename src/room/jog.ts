import type { IndicatorSignal } from '../actuators/indicator.ts';
import type { Load } from '../actuators/load.ts';
import { AIR_UNIT_JOGS, type JogOutput, type LoadRole, ROLES, roleWith } from '../actuators/roles.ts';
import { InputError } from '../common/errors.ts';
import { suggest } from '../common/options.ts';
import type { Conditions } from '../control/conditions.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import type { Pane } from './motors.ts';
import type { Outputs } from './outputs.ts';

export const MAX_JOG_SECONDS = 600;

type LampJog = (typeof ROLES.indicator.jogs)[number];

const LAMP_SIGNALS: Record<LampJog, IndicatorSignal> = {
  red: 'poor',
  amber: 'stuffy',
  green: 'fresh',
};

export interface JogRequest {
  output: JogOutput;
  /** This says which window, in a room with several. */
  window?: string | undefined;
  seconds: number;
}

export interface JogResult {
  ranSeconds: number;
  /** Why it was cut short or may not have worked, if so. */
  trouble: string | null;
}

interface Run {
  output: { readonly fault: string | undefined };
  delayMs: number;
  stop(): void;
}

/** Why no output may be run by hand, if none may. */
export function jogRefusal({ hazards, isLocked, isStopping }: Conditions): string | undefined {
  if (hazards.fire) return 'the fire input is on';
  if (isStopping) return 'Casement is stopping';
  return isLocked ? undefined : 'the room is not locked for service. Use "casement lock" first';
}

/** One output, run at a person's word for a set time. */
export class Jog {
  readonly result: Promise<JogResult>;
  end: (trouble?: string) => void = () => {};

  constructor(outputs: Outputs, request: JogRequest, clock: Clock) {
    if (outputs.jogged) throw new InputError('Another output of this room is being jogged.');
    const { output, delayMs, stop } = start(outputs, request, (trouble) => this.end(trouble));
    const startMs = clock.monotonicMs() + delayMs;
    outputs.jogged = output;
    this.result = new Promise((resolve) => {
      const timer = clock.after(delayMs + request.seconds * SECOND_MS, () => this.end());
      this.end = (trouble) => {
        this.end = () => {};
        timer.cancel();
        outputs.jogged = undefined;
        const ranSeconds = Math.max(0, clock.monotonicMs() - startMs) / SECOND_MS;
        resolve({ ranSeconds, trouble: trouble ?? output.fault ?? null });
        stop();
      };
    });
    if (output.fault !== undefined) this.end();
  }
}

function start(outputs: Outputs, { output, window }: JogRequest, end: (trouble: string) => void): Run {
  if (isAirUnitJog(output))
    return forced((outputs.plant.airUnit ?? missing('air unit')).lend(AIR_UNIT_JOGS[output], end));
  const role = roleWith('jogs', output);
  const { form, jogs } = ROLES[role];
  if (form === 'motors') {
    const { drive } =
      role === 'shade' ? (outputs.shades.panes[0] ?? missing(role)) : findPane(outputs, window);
    return {
      output: drive,
      delayMs: drive.jog(output === jogs[0] ? 'open' : 'close'),
      stop: () => drive.release(),
    };
  }
  if (form === 'lamps') {
    const indicator = outputs.indicator ?? missing(role);
    indicator.show(LAMP_SIGNALS[output as LampJog]);
    return { output: indicator, delayMs: 0, stop: () => indicator.show('dark') };
  }
  const load = (form === 'heater' ? outputs.heater : outputs.loads[role as LoadRole]) ?? missing(role);
  if (form === 'heater' && outputs.plant.heatBudget?.claimSpare() === false)
    throw new InputError('Nothing was switched: the heat budget has no power to spare.');
  return forced(load);
}

function isAirUnitJog(output: JogOutput): output is keyof typeof AIR_UNIT_JOGS {
  return output in AIR_UNIT_JOGS;
}

function missing(output: string): never {
  throw new InputError(`The room has no ${output}.`);
}

function forced(load: Pick<Load, 'fault' | 'force' | 'stop'>): Run {
  load.force();
  return { output: load, delayMs: 0, stop: () => load.stop() };
}

function findPane({ windows: { panes } }: Outputs, name: string | undefined): Pane {
  const pane =
    name === undefined && panes.length === 1 ? panes[0] : panes.find(({ options }) => options.name === name);
  if (pane) return pane;
  if (panes.length === 0) throw new InputError('The room has no window with a motor.');
  const names = panes.map(({ options }) => options.name);
  throw new InputError(`Name one of the room's windows with --window. ${suggest(name ?? '', names)}`);
}
