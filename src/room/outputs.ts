import { isDeepStrictEqual } from 'node:util';
import { Indicator, type Lamp } from '../actuators/indicator.ts';
import type { ManualChange } from '../actuators/level-output.ts';
import {
  can,
  type HeatingOptions,
  type OptionsFor,
  type OutputOptions,
  valveOf,
} from '../actuators/options.ts';
import { type LastSwitch, type Load, SlowRelay, type SlowRelayParts } from '../actuators/slow-relay.ts';
import { VariableFan } from '../actuators/variable-fan.ts';
import { type RoomOptions, windowsOf } from '../config/site.ts';
import type { RoomContext } from './context.ts';
import { HeatSupply } from './heat-supply.ts';
import type { PlantLink } from './plant-link.ts';
import { type Pane, Windows } from './windows.ts';

/** What a room can drive. A manual window is not among them. */
export class Outputs {
  readonly windows: Windows;
  readonly heatSupply: HeatSupply;
  heater: SlowRelay | undefined;
  fan: Load | undefined;
  indicator: Indicator | undefined;
  /** The one that a person is running by hand, which decisions leave alone. */
  jogged: object | undefined;
  private options: RoomOptions | undefined;

  constructor(
    private readonly room: string,
    private readonly context: RoomContext,
    readonly plant: PlantLink,
    private readonly onManualChange: (change: ManualChange) => void,
  ) {
    this.windows = new Windows(room, context, (opening) => onManualChange({ opening }));
    this.heatSupply = new HeatSupply(plant, context.clock);
  }

  /** Builds those that it does not have yet, which switches their relays off. */
  build(options: RoomOptions): void {
    this.options = options;
    this.windows.build(windowsOf(options), options.staggerSeconds);
    this.heater ??= options.heating && this.buildHeater(options.heating);
    // A reload may have brought or removed the boiler.
    this.heatSupply.update();
    this.fan ??= options.fan && this.buildFan(options.fan);
    this.indicator ??= options.indicator && this.buildIndicator(options.indicator);
  }

  /** The windows that `next` does not keep as they are. */
  panesDroppedBy(next: RoomOptions | undefined): Pane[] {
    const nextWindows = next ? windowsOf(next) : [];
    return this.windows.panes.filter(
      (pane) => !nextWindows.some((window) => isDeepStrictEqual(window, pane.options)),
    );
  }

  /** Switches off and drops all that `next` does not keep as they are. Only remote devices need the wait. */
  close(next?: RoomOptions): Promise<unknown> {
    const { windows, options } = this;
    const dropped = this.panesDroppedBy(next);
    windows.panes = windows.panes.filter((pane) => !dropped.includes(pane));
    const closings = dropped.map(({ drive }) => drive.close());
    for (const [output, key] of [
      ['heater', 'heating'],
      ['fan', 'fan'],
      ['indicator', 'indicator'],
    ] as const) {
      if (isDeepStrictEqual(options?.[key], next?.[key])) continue;
      closings.push(this[output]?.close());
      this[output] = undefined;
    }
    // Even if it failed to go off, or the boiler would fire for it for good.
    if (!this.heater) this.heatSupply.noteSwitch(false);
    return Promise.allSettled(closings);
  }

  private buildHeater(options: HeatingOptions): SlowRelay {
    const { heatSupply, onManualChange } = this;
    const parts = this.slowRelayParts('heat', options);
    const { feedback } = parts.relay;
    heatSupply.fit(options, feedback);
    if (feedback) feedback.listener = { onChange: () => heatSupply.update(), onManualChange };
    return new SlowRelay({
      ...parts,
      isThermostat: valveOf(options) === 'thermostat',
      onSwitch: (on) => heatSupply.noteSwitch(on),
      deadMs: () => heatSupply.deadMs,
    });
  }

  private buildFan(options: OptionsFor<'fan'>): Load {
    if (!can(options, 'level')) return new SlowRelay(this.slowRelayParts('fan', options));
    return new VariableFan(this.context.devices.level(this.room, 'fan', options));
  }

  private buildIndicator(options: OptionsFor<'indicator'>): Indicator {
    const lamps: Lamp[] = ['red', 'green', options.blue === undefined ? 'amber' : 'blue'];
    const { devices } = this.context;
    return new Indicator(new Map(lamps.map((lamp) => [lamp, devices.relay(this.room, lamp, options)])));
  }

  private slowRelayParts(
    role: 'heat' | 'fan',
    options: OutputOptions & Pick<SlowRelayParts, 'minOnSeconds' | 'minOffSeconds'>,
  ): SlowRelayParts {
    const { devices, clock, store } = this.context;
    const relay = devices.relay(this.room, role, options);
    const { minOnSeconds, minOffSeconds } = options;
    const saved = store.cell<LastSwitch>(`${role}/${this.room}`);
    return { relay, minOnSeconds, minOffSeconds, clock, saved };
  }
}
