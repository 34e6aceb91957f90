import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

const GATEWAYS = 200;
export const ROOMS_EACH = 12;
const SURVIVING_PROCESSES = 3;

/** Every tenth gateway, from the tree's root on, is in a process of its own, which can be killed. */
export class SimulatedFleet {
  readonly names = Array.from({ length: GATEWAYS }, (_, index) => `g${String(index).padStart(3, '0')}`);
  readonly doomed = this.names.filter((_, index) => index % 10 === 0);
  readonly survivors = this.names.filter((name) => !this.doomed.includes(name));
  readonly processes: ChildProcess[];

  constructor(url: string) {
    const shares = Array.from({ length: SURVIVING_PROCESSES }, (_, share) =>
      this.survivors.filter((_, index) => index % SURVIVING_PROCESSES === share),
    );
    this.processes = [this.doomed, ...shares].map((names) =>
      fork(join(import.meta.dirname, 'gateways.ts'), [url, String(ROOMS_EACH), ...names]),
    );
  }

  /** Resolves when every gateway is online, and every room has a reading. */
  async ready(): Promise<void> {
    const signal = AbortSignal.timeout(180_000);
    await Promise.all(this.processes.map((child) => once(child, 'message', { signal })));
  }

  killDoomed(): void {
    this.processes[0]?.kill('SIGKILL');
  }

  close(): void {
    for (const child of this.processes) child.kill('SIGKILL');
  }
}
