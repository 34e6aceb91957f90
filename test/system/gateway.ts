import { createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import type { Guest } from './guest.ts';

export const SITE_FILE = '/etc/casement/site.json';
export const PINS = { open: 0, close: 1, heat: 2 };
/** Longer than the watchdog and the stop's time limit, as the test sets them. */
export const TRAVEL_SECONDS = 30;
const TOPICS = 'casement/test/rooms/lab';
const MHZ19_544_PPM = Buffer.from('ff8602200000000058', 'hex');

/** A room on QEMU's own GPIO controller which, like a Pi's, keeps a level when its program dies. */
export function site(gpioBackend?: string, room: object = {}): object {
  const { open, close, heat } = PINS;
  const lab = {
    sensors: {
      desk: { driver: 'mqtt', topic: 'desk' },
      wall: { driver: 'mhz19', path: '/dev/ttyS0', warmUpSeconds: 0, medianOf: 1 },
    },
    window: { driver: 'gpio', open, close, travelSeconds: TRAVEL_SECONDS, activeLow: false },
    heating: { driver: 'gpio', pin: heat, activeLow: true, minOnSeconds: 0, minOffSeconds: 0 },
    ...room,
  };
  return { gateway: 'test', cycleSeconds: 1, gpioChip: '9030000.pl061', gpioBackend, rooms: { lab } };
}

/** The far end of the guest's serial port. */
export function serveMhz19(folder: string): Server {
  return createServer((port) => {
    port.on('error', () => {});
    port.on('data', (bytes) => {
      if (bytes.includes(0x79)) port.write(MHZ19_544_PPM);
    });
  }).listen(join(folder, 'sensor.sock'));
}

export function soon<Result>(check: () => Result): Promise<Awaited<Result>> {
  return vi.waitFor(check, { timeout: 90_000, interval: 500 });
}

/** What an installer would do at the guest's keyboard. */
export class Gateway {
  constructor(readonly guest: Guest) {}

  configure(json: object): Promise<string> {
    return this.guest.write(SITE_FILE, JSON.stringify(json));
  }

  /** The last good copy goes too, so that no service can start. */
  async breakSiteFile(): Promise<string> {
    await this.guest.run('rm -f /var/lib/casement/last-good-site.json');
    return this.guest.write(SITE_FILE, '{ "rooms": ');
  }

  /** Ends the service without the wait for its window. */
  halt(): Promise<string> {
    return this.guest.run('systemctl kill casement -s KILL || true; systemctl stop casement');
  }

  /** Also forgets its state. */
  async reset(): Promise<void> {
    await this.halt();
    await this.guest.run('rm -rf /var/lib/casement/casement.db*');
  }

  /** With the heating on, and the window making its first close. */
  async startCold(json: object): Promise<void> {
    await this.configure(json);
    await this.guest.run('systemctl restart casement');
    await soon(async () => {
      await this.guest.run(`mosquitto_pub -h 127.0.0.1 -t desk -m '{"temperature":12}'`);
      expect((await this.state()).temperature).toBe(12);
    });
  }

  property(name: string): Promise<string> {
    return this.guest.run(`systemctl show casement --value --property ${name}`);
  }

  /** The journal since the last call. */
  news(): Promise<string> {
    return this.guest.run('journalctl --sync; journalctl -u casement -o cat --cursor-file /run/cursor');
  }

  async state(): Promise<Record<string, unknown>> {
    return JSON.parse(await this.guest.run(`mosquitto_sub -h 127.0.0.1 -t ${TOPICS}/state -C 1 -W 20`));
  }

  async nextRecord(): Promise<Record<string, unknown>> {
    return JSON.parse(await this.guest.run(`mosquitto_sub -h 127.0.0.1 -t ${TOPICS}/history -C 1 -W 20`));
  }

  async command(json: object): Promise<unknown> {
    const options = `-V 311 -t ${TOPICS}/set -e ${TOPICS}/result -W 20`;
    return JSON.parse(
      await this.guest.run(`mosquitto_rr -h 127.0.0.1 ${options} -m '${JSON.stringify(json)}'`),
    );
  }

  relaysOn(): string[] {
    const changes = this.guest.pinChanges();
    const levelOf = (wanted: number): number => changes.findLast(({ pin }) => pin === wanted)?.level ?? 0;
    return Object.entries(PINS)
      .filter(([name, pin]) => levelOf(pin) === (name === 'heat' ? 0 : 1))
      .map(([name]) => name);
  }
}
