import type { Observable, Subscription } from 'rxjs';
import type { DriverContext, Ports } from '../../../src/drivers/ports.ts';
import type { Sample } from '../../../src/drivers/sample.ts';
import type { Clock } from '../../../src/time/clock.ts';

export interface Watched {
  samples: Sample[];
  sampleTimesMs: number[];
  faults: string[];
  subscription: Subscription;
}

/** Starts a driver and keeps all that it says. */
export function watch(
  clock: Clock,
  ports: Ports,
  driver: (context: DriverContext) => Observable<Sample>,
): Watched {
  const samples: Sample[] = [];
  const sampleTimesMs: number[] = [];
  const faults: string[] = [];
  const subscription = driver({ clock, ports, onFault: (fault) => faults.push(fault) }).subscribe(
    (sample) => {
      samples.push(sample);
      sampleTimesMs.push(clock.monotonicMs());
    },
  );
  return { samples, sampleTimesMs, faults, subscription };
}

export function bytesOf(hex: string): Uint8Array {
  return Uint8Array.from(Buffer.from(hex.replaceAll(' ', ''), 'hex'));
}

export function hexOf(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).toUpperCase().padStart(2, '0')).join(' ');
}
