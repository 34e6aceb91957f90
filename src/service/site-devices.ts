import type { Observable } from 'rxjs';
import { gpioRelay } from '../actuators/gpio.ts';
import type { LevelOutput } from '../actuators/level-output.ts';
import type { BoilerOptions } from '../actuators/options.ts';
import { inverted, type Relay, relayOver, virtualRelay } from '../actuators/relay.ts';
import { openLevelOutput } from '../actuators/remote/open.ts';
import { RemoteOutputs } from '../actuators/remote/remote-outputs.ts';
import { pinsOf } from '../actuators/wiring.ts';
import { type Site, sensorsOf } from '../config/site.ts';
import type { SensorOptions } from '../drivers/options.ts';
import type { OnFault, Sample } from '../drivers/sample.ts';
import { type BankSite, SensorBank } from '../drivers/sensor-bank.ts';
import type { Devices, LevelOptions, RelayOptions, RelayRole } from '../room/devices.ts';
import type { LockFileAccess } from '../room/service-locks.ts';
import { gpioOutput } from '../safe-state/site-pins.ts';
import type { Building } from '../simulation/building.ts';

type Context = Pick<BankSite, 'clock' | 'ports' | 'broker' | 'siteFolder'>;

/** The devices that a site file names. Any mix of real and simulated ones will do. */
export class SiteDevices implements Devices {
  readonly bank: SensorBank;
  readonly remote: RemoteOutputs;
  private building: Building | undefined;

  constructor(
    private readonly site: Site,
    readonly context: Context,
    readonly lockNotes?: LockFileAccess,
  ) {
    const { gpioChip, gpioBackend, altitudeM } = site;
    this.bank = new SensorBank({ ...context, gpioChip, gpioBackend, altitudeM });
    this.remote = new RemoteOutputs(context);
  }

  /** Before the devices of a site file, or of its next version, are asked for. */
  async prepare(site: Site): Promise<void> {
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

  relay(room: string, role: RelayRole, options: RelayOptions): Relay {
    const real = this.realRelay(room, role, options);
    return {
      set: settingBoth(real, () => this.building?.relay(room, role, options)),
      isOn: () => real.isOn(),
      get fault(): string | undefined {
        return real.fault;
      },
      feedback: real.feedback,
      close: () => real.close?.(),
    };
  }

  level(room: string, options: LevelOptions): LevelOutput {
    const real =
      options.driver === 'gp8403'
        ? openLevelOutput(options, this.context)
        : this.remote.open({ room, name: options.name, options });
    return {
      set: settingBoth(real, () => this.building?.level(room, options)),
      release: () => real.release(),
      get fault(): string | undefined {
        return real.fault;
      },
      feedback: real.feedback,
      close: () => real.close(),
    };
  }

  boilerRelay(options: BoilerOptions): Relay {
    return this.realRelay(undefined, 'heat', options);
  }

  private realRelay(room: string | undefined, role: RelayRole, options: RelayOptions | BoilerOptions): Relay {
    if (options.driver === 'simulated') return virtualRelay();
    const pins = pinsOf(options);
    const relay =
      'activeLow' in options
        ? gpioRelay(gpioOutput(this.site, (pins.get(role) ?? pins.get('pin')) as number, options.activeLow))
        : relayOver(this.remote.open({ room, name: nameOf(room, role, options), options }));
    return 'normallyOpen' in options && options.normallyOpen ? inverted(relay) : relay;
  }
}

function nameOf(room: string | undefined, role: RelayRole, options: RelayOptions | BoilerOptions): string {
  if ('name' in options) return options.name;
  if (room === undefined) return 'boiler';
  return role === 'heat' ? 'heating' : role;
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
