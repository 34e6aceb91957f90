import type { Observable } from 'rxjs';
import type { OutputContext } from '../actuators/actuator-kind.ts';
import { hasFeedback } from '../actuators/gpio/options.ts';
import { type LevelOutput, virtualLevel } from '../actuators/level-output.ts';
import { loadDrivers, openLevelOutput, openRelay } from '../actuators/open.ts';
import {
  type BoilerOptions,
  isRemote,
  isSimulated,
  type NamedOutput,
  type OutputOptions,
} from '../actuators/options.ts';
import { inverted, type Relay, relayOver, virtualRelay } from '../actuators/relay.ts';
import { RemoteOutputs } from '../actuators/remote/remote-outputs.ts';
import { type AirUnitRole, type RelayName, type Role, roleWith } from '../actuators/roles.ts';
import type { Window } from '../actuators/window.ts';
import type { WindowDrive } from '../actuators/window-drive.ts';
import { outputsOf, type Site, sensorsOf } from '../config/site.ts';
import { kindOf, type SensorOptions } from '../drivers/options.ts';
import type { OnFault, Sample } from '../drivers/sample.ts';
import { type BankSite, SensorBank } from '../drivers/sensor-bank.ts';
import type { Devices } from '../room/devices.ts';
import type { LockFileAccess } from '../room/service-locks.ts';
import type { Building } from '../simulation/building.ts';

type Context = Pick<BankSite, 'clock' | 'ports' | 'broker' | 'siteFolder'>;

/** The devices that a site file names. Any mix of real and simulated ones will do. */
export class SiteDevices implements Devices {
  readonly context: OutputContext;
  readonly bank: SensorBank;
  readonly remote: RemoteOutputs;
  private building: Building | undefined;
  private windowSensors: typeof import('../actuators/gpio/window-sensors.ts') | undefined;

  constructor(
    site: Site,
    context: Context,
    readonly lockNotes?: LockFileAccess,
  ) {
    const { gpioChip, gpioBackend, altitudeM } = site;
    this.context = { ...context, gpioChip, gpioBackend };
    this.bank = new SensorBank({ ...context, gpioChip, gpioBackend, altitudeM });
    this.remote = new RemoteOutputs(this.context);
  }

  /** Call it before the devices of a site file, or of its next version, are asked for. */
  async prepare(site: Site): Promise<void> {
    await loadDrivers(outputsOf(site));
    if (outputsOf(site).some(hasFeedback))
      this.windowSensors ??= await import('../actuators/gpio/window-sensors.ts');
    // A driver that loaded later could subscribe after the gateway says that it is online. The bank reports a failure.
    await Promise.allSettled([...new Set(sensorsOf(site).map(kindOf))].map((kind) => kind.load?.()));
    // Without a simulated sensor, nothing would ever ask the building for its air.
    if (!this.building && sensorsOf(site).some(({ driver }) => driver === 'simulated')) {
      const { Building } = await import('../simulation/building.ts');
      const { generateWeather } = await import('../simulation/weather.ts');
      this.building = new Building(site, generateWeather(), this.context.clock);
    }
    this.building?.extendTo(site);
  }

  sensor(room: string | undefined, options: SensorOptions, onFault: OnFault): Observable<Sample> {
    return options.driver === 'simulated' && this.building
      ? this.building.sensor(room, options, onFault)
      : this.bank.open(options, onFault);
  }

  relay(room: string, name: RelayName, options: OutputOptions): Relay {
    const real = this.realRelay({ room, role: roleWith('relays', name), options }, name);
    return mirroredRelay(real, () => this.building?.relay(room, name, options));
  }

  level(room: string, role: Role, options: OutputOptions): LevelOutput {
    return mirroredLevel(this.realLevel({ room, role, options }), () =>
      this.building?.level(room, role, options),
    );
  }

  withFeedback(window: Window, options: OutputOptions, onManualMove: (opening: number) => void): WindowDrive {
    if (!hasFeedback(options) || !this.windowSensors) return window;
    return this.windowSensors.withFeedback({ window, onManualMove }, options, this.context);
  }

  boilerRelay(options: BoilerOptions): Relay {
    return this.realRelay({ room: undefined, role: 'boiler', options }, 'heat');
  }

  airUnitRelay(unit: string, role: AirUnitRole, options: OutputOptions): Relay {
    const real = this.realRelay({ room: unit, role, options }, 'fan');
    return mirroredRelay(real, () => this.building?.airUnitRelay(unit, role));
  }

  airUnitLevel(unit: string, options: OutputOptions): LevelOutput {
    const real = this.realLevel({ room: unit, role: 'airUnit', options });
    return mirroredLevel(real, () => this.building?.airUnitLevel(unit));
  }

  private realRelay(output: NamedOutput, name: RelayName): Relay {
    const { options } = output;
    if (isSimulated(options)) return virtualRelay();
    const relay = openRelay(options, name, this.context) ?? relayOver(this.realLevel(output));
    return options.normallyOpen ? inverted(relay) : relay;
  }

  private realLevel(output: NamedOutput): LevelOutput {
    if (isSimulated(output.options)) return virtualLevel(() => {});
    return isRemote(output.options)
      ? this.remote.open(output)
      : openLevelOutput(output.options, this.context);
  }
}

function mirroredRelay(real: Relay, openSimulated: () => Relay | undefined): Relay {
  return {
    set: settingBoth(real, openSimulated),
    isOn: () => real.isOn(),
    get fault(): string | undefined {
      return real.fault;
    },
    feedback: real.feedback,
    hold: () => real.hold?.(),
    close: () => real.close?.(),
  };
}

function mirroredLevel(real: LevelOutput, openSimulated: () => LevelOutput | undefined): LevelOutput {
  return {
    set: settingBoth(real, openSimulated),
    release: () => real.release(),
    get fault(): string | undefined {
      return real.fault;
    },
    feedback: real.feedback,
    close: () => real.close(),
  };
}

/** Lets simulated air answer to a real output, also if a later reload brings the building. */
function settingBoth<Value>(
  real: { set(value: Value): void },
  openSimulated: () => typeof real | undefined,
): (value: Value) => void {
  let simulated = openSimulated();
  return (value) => {
    real.set(value);
    simulated ??= openSimulated();
    simulated?.set(value);
  };
}
