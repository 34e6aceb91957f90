import { gpioRelay } from '../actuators/gpio.ts';
import { type Relay, virtualRelay } from '../actuators/relay.ts';
import type { Site } from '../config/site.ts';
import { hardwarePorts } from '../drivers/hardware-ports.ts';
import { SensorBank } from '../drivers/sensor-bank.ts';
import { outputFor, slowRelayOutput } from '../gateway/pin-map.ts';
import type { Broker } from '../mqtt/broker.ts';
import type { Devices } from '../room/devices.ts';
import type { Clock } from '../time/clock.ts';

/** The devices that a site file names. Any mix of real and simulated ones will do. */
export async function siteDevices(site: Site, broker: Broker, clock: Clock): Promise<Devices> {
  const building = usesSimulation(site) ? await simulatedBuilding(site, clock) : undefined;
  const simulated = (): Devices => {
    if (!building) throw new Error('The site has no simulated device');
    return building;
  };
  const bank = new SensorBank({ clock, ports: hardwarePorts(clock), broker, gpioChip: site.gpioChip });
  return {
    sensor(room, options, onFault) {
      if (options.driver === 'simulated') return simulated().sensor(room, options, onFault);
      return bank.open(options, onFault);
    },
    relay(room, role) {
      const output = outputFor(site, room, role);
      if (!output) return simulated().relay(room, role);
      return building ? mirrored(gpioRelay(output), building.relay(room, role)) : gpioRelay(output);
    },
    boilerRelay() {
      const output = slowRelayOutput(site, site.boiler);
      return output ? gpioRelay(output) : virtualRelay();
    },
  };
}

function usesSimulation(site: Site): boolean {
  const devices = [
    ...Object.values(site.outdoor?.sensors ?? {}),
    ...Object.values(site.rooms).flatMap((room) => [
      ...Object.values(room.sensors),
      room.window,
      room.heating,
      room.fan,
    ]),
  ];
  return devices.some((device) => device?.driver === 'simulated');
}

async function simulatedBuilding(site: Site, clock: Clock): Promise<Devices> {
  const { Building } = await import('../simulation/building.ts');
  const { generateWeather } = await import('../simulation/weather.ts');
  return new Building(site, generateWeather(), clock);
}

/** Lets simulated air answer to a real relay. */
function mirrored(real: Relay, simulated: Relay): Relay {
  return {
    set(on) {
      real.set(on);
      simulated.set(on);
    },
    isOn: () => real.isOn(),
  };
}
