import { MINUTE_MS, type Timer } from '../../time/clock.ts';
import type { OutputContext } from '../actuator-kind.ts';
import type { LevelOutput } from '../level-output.ts';
import { openLevelOutput } from '../open.ts';
import { can, type NamedOutput, type OutputOptions, outputClaims } from '../options.ts';
import { LOAD_ROLES, ROLES, type SiteRole } from '../roles.ts';
import type { ResendingOutput } from './resending-output.ts';

/** An output that has left the site file is tried for this long. A later move would surprise whoever is at it. */
const LINGER_MS = 10 * MINUTE_MS;

/** Where a motor may have been left. Any other output may have been left on. */
const UNSAFE_ENDS: Partial<Record<SiteRole, string>> = { window: 'open', shade: 'down' };

interface Entry extends NamedOutput {
  output: ResendingOutput;
  lingering?: Timer;
}

/** An output that may not be as it was told, with a sentence that says so. */
export interface UnsafeOutput {
  device: string;
  message: string;
}

export function deviceOf(options: OutputOptions): string {
  return outputClaims(options)[0]?.resource ?? '';
}

export function describeUnsafe(named: NamedOutput, state: string, cause: string): UnsafeOutput {
  const { room, role, options } = named;
  const label = room === undefined ? `The ${role}` : `${room}/${options.name ?? role}`;
  return {
    device: deviceOf(options),
    message: `${label} may still be ${state}: ${cause.replace(/\.$/, '')}.`,
  };
}

/** Every remote output in use. It sees their last commands through, and says which did not arrive. */
export class RemoteOutputs {
  private readonly byDevice = new Map<string, Entry>();
  private readonly retired = new Set<Entry>();
  private closings: Promise<UnsafeOutput[]>[] = [];

  constructor(private readonly context: OutputContext) {}

  /** Whether an output that has been closed is still being tried, or has not been confirmed. */
  get isClosing(): boolean {
    return this.retired.size > 0 || this.closings.length > 0;
  }

  open(named: NamedOutput): LevelOutput {
    const device = deviceOf(named.options);
    // A reload has changed or moved it, and its old last command must not follow its new first one.
    this.drop(this.byDevice.get(device));
    const output = openLevelOutput(named.options, this.context);
    const entry = { ...named, output };
    this.byDevice.set(device, entry);
    return {
      get fault(): string | undefined {
        return output.fault;
      },
      feedback: output.feedback,
      set: (level) => output.set(level),
      release: () => output.release(),
      hold: () => output.hold(),
      close: async () => {
        const closing = this.close(entry);
        this.closings.push(closing);
        await closing;
      },
    };
  }

  /** Waits for the stops that a lock has sent to a room's covers, fan and air unit, and returns those that failed. */
  async confirmStill(room: string, airUnit?: string): Promise<UnsafeOutput[]> {
    const motors = [...this.byDevice.values()].filter((entry) =>
      entry.role === 'airUnit' || entry.role === 'boost'
        ? entry.room === airUnit
        : entry.room === room && isStoppedByLock(entry),
    );
    return (await Promise.all(motors.map((entry) => flush(entry, 'moving')))).flat();
  }

  /** Waits for the outputs closed since the last call, and returns those that were not left safe. */
  async confirmClosed(): Promise<UnsafeOutput[]> {
    const { closings } = this;
    this.closings = [];
    return (await Promise.all(closings)).flat();
  }

  /** Ends the tries to shut windows and raise shades that have left the site file, when nothing may move any more. */
  abandonWindows(): void {
    for (const entry of this.retired) if (entry.lingering && entry.role in UNSAFE_ENDS) this.drop(entry);
  }

  private async close(entry: Entry): Promise<UnsafeOutput[]> {
    this.retired.add(entry);
    entry.output.retire();
    const unsafe = await flush(entry, UNSAFE_ENDS[entry.role] ?? 'on');
    if (unsafe.length === 0) this.drop(entry);
    else entry.lingering = this.context.clock.after(LINGER_MS, () => this.drop(entry));
    return unsafe;
  }

  private drop(entry: Entry | undefined): void {
    if (!entry) return;
    const device = deviceOf(entry.options);
    this.retired.delete(entry);
    entry.lingering?.cancel();
    entry.output.dispose();
    if (this.byDevice.get(device) === entry) this.byDevice.delete(device);
  }
}

/** A lock stops a cover and a load with a motor. A window on one relay would shut, so it is left as it is. */
function isStoppedByLock({ role, options }: NamedOutput): boolean {
  return can(options, 'position') || LOAD_ROLES.some((load) => load === role && ROLES[load].hasMotor);
}

async function flush(entry: Entry, state: string): Promise<UnsafeOutput[]> {
  const cause = await entry.output.flush();
  return cause === undefined ? [] : [describeUnsafe(entry, state, cause)];
}
