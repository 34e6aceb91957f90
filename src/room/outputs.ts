import { isDeepStrictEqual } from 'node:util';
import { Indicator, type Lamp } from '../actuators/indicator.ts';
import type { ManualChange } from '../actuators/level-output.ts';
import { LevelLoad, type Load } from '../actuators/load.ts';
import { can, type OptionsFor } from '../actuators/options.ts';
import { LOAD_ROLES, type LoadRole, ROLES, type Role } from '../actuators/roles.ts';
import { type LastSwitch, SlowRelay } from '../actuators/slow-relay.ts';
import { Stagger } from '../actuators/stagger.ts';
import { radiatorsOf } from '../config/room-options.ts';
import { motorsOf, outputsIn, type RoomOptions, shadesOf, windowsOf } from '../config/site.ts';
import type { RoomContext } from './context.ts';
import { HeatSupply } from './heat-supply.ts';
import { Heater } from './heater.ts';
import { Motors, type Pane } from './motors.ts';
import type { PlantLink } from './plant-link.ts';
import { Windows } from './windows.ts';

/** What a person has set on one of a room's devices. */
export type RoomManualChange = ManualChange | { shade: number };

/** What a room can drive. A manual window is not among them. */
export class Outputs {
  readonly windows: Windows;
  readonly shades: Motors;
  /** All of a room's motors may share one supply. */
  readonly stagger: Stagger;
  readonly heatSupply: HeatSupply;
  heater: Heater | undefined;
  readonly loads: Partial<Record<LoadRole, Load>> = {};
  indicator: Indicator | undefined;
  /** The one that a person is running by hand, which decisions leave alone. */
  jogged: object | undefined;
  private options: RoomOptions | undefined;

  constructor(
    private readonly room: string,
    private readonly context: RoomContext,
    readonly plant: PlantLink,
    private readonly onManualChange: (change: RoomManualChange) => void,
  ) {
    this.stagger = new Stagger(context.clock);
    const parts = { room, context, stagger: this.stagger };
    this.windows = new Windows({
      ...parts,
      role: 'window',
      onManualMove: (opening) => onManualChange({ opening }),
    });
    this.shades = new Motors({ ...parts, role: 'shade', onManualMove: (shade) => onManualChange({ shade }) });
    this.heatSupply = new HeatSupply(plant);
  }

  get fan(): Load | undefined {
    return this.loads.fan;
  }

  /** Its windows and its shade. */
  get panes(): Pane[] {
    return [...this.windows.panes, ...this.shades.panes];
  }

  /** Builds those that it does not have yet, which switches their relays off. */
  build(options: RoomOptions): void {
    this.options = options;
    this.stagger.gapSeconds = options.staggerSeconds;
    this.windows.build(windowsOf(options));
    this.shades.build(shadesOf(options));
    const { room, context, plant, heatSupply: supply, onManualChange } = this;
    const radiators = radiatorsOf(options);
    if (radiators.length > 0)
      this.heater ??= new Heater({ room, radiators, context, plant, supply, onManualChange });
    this.heater?.report();
    for (const role of LOAD_ROLES) this.loads[role] ??= options[role] && this.buildLoad(role, options[role]);
    this.indicator ??= options.indicator && this.buildIndicator(options.indicator);
  }

  /** The windows and the shade that `next` does not keep as they are. */
  panesDroppedBy(next: RoomOptions | undefined): Pane[] {
    const kept = next ? motorsOf(next) : [];
    return this.panes.filter((pane) => !kept.some((motor) => isDeepStrictEqual(motor, pane.options)));
  }

  /** Switches off and drops all that `next` does not keep as they are. Only remote devices need the wait. */
  close(next?: RoomOptions): Promise<unknown> {
    const { windows, shades, options } = this;
    const dropped = this.panesDroppedBy(next);
    for (const motors of [windows, shades])
      motors.panes = motors.panes.filter((pane) => !dropped.includes(pane));
    const closings = dropped.map(({ drive }) => drive.close());
    const ifKept = <Output extends Pick<Load, 'close'>>(
      role: Role,
      output: Output | undefined,
    ): Output | undefined => {
      if (options && next && isDeepStrictEqual(outputsIn(options, role), outputsIn(next, role)))
        return output;
      closings.push(output?.close());
      return undefined;
    };
    this.heater = ifKept('heating', this.heater);
    for (const role of LOAD_ROLES) this.loads[role] = ifKept(role, this.loads[role]);
    this.indicator = ifKept('indicator', this.indicator);
    return Promise.allSettled(closings);
  }

  private buildLoad(role: LoadRole, options: OptionsFor<LoadRole>): Load {
    const { devices, clock, store } = this.context;
    if (can(options, 'level')) return new LevelLoad(devices.level(this.room, role, options));
    const [name] = ROLES[role].relays;
    const { minOnSeconds, minOffSeconds } = options;
    const saved = store.cell<LastSwitch>(`${name}/${this.room}`);
    return new SlowRelay({
      relay: devices.relay(this.room, name, options),
      minOnSeconds,
      minOffSeconds,
      clock,
      saved,
    });
  }

  private buildIndicator(options: OptionsFor<'indicator'>): Indicator {
    const lamps: Lamp[] = ['red', 'green', options.blue === undefined ? 'amber' : 'blue'];
    const { devices } = this.context;
    return new Indicator(new Map(lamps.map((lamp) => [lamp, devices.relay(this.room, lamp, options)])));
  }
}
