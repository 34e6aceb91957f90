import { codeOf, messageOf } from '../../common/errors.ts';
import { chardevChips } from './chardev.ts';
import {
  type Chip,
  type GpioBackend,
  type GpioLine,
  type InputSetup,
  type LineAddress,
  LineBusyError,
  type LineSetup,
  type PinLevel,
} from './line.ts';
import { canLoadOnoff, sysfsChips } from './sysfs.ts';

/** These label the chip behind the header on a Pi 5, a Pi 4, and the earlier ones. */
const HEADER_LABELS = ['pinctrl-rp1', 'pinctrl-bcm2711', 'pinctrl-bcm2835'];

export type Backends = Record<GpioBackend, () => Chip[]>;
type OutputLine = Omit<GpioLine, 'close'>;
type InputLine = Omit<GpioLine, 'write'>;

interface Held {
  key: string;
  backend: GpioBackend;
  line: GpioLine;
  /** An input has no off level. */
  offLevel: PinLevel | undefined;
}

/** Opens each line once and shares it, since the character device refuses a second request. */
export class Lines {
  private readonly held = new Map<string, Held>();

  constructor(
    private readonly backends: Backends,
    private readonly hasOnoff: () => boolean = () => true,
  ) {}

  /** Opens at first use, and again after a failure. A line that is open with this off level is not moved. */
  output(address: LineAddress, offLevel: PinLevel): OutputLine {
    let held: Held | undefined;
    const use = <Result>(work: (line: GpioLine) => Result): Result =>
      explained(address, () => {
        if (held?.offLevel !== offLevel || !this.isHeld(held)) {
          held = this.take(address, { direction: 'out', offLevel });
        }
        try {
          return work(held.line);
        } catch (error) {
          // A line that was unexported or made an input stays dead until it is opened afresh.
          this.release(held);
          throw error;
        }
      });
    return { read: () => use((line) => line.read()), write: (level) => use((line) => line.write(level)) };
  }

  /** Until it is closed, nothing else in this process may have the line. */
  input(address: LineAddress, setup: InputSetup): InputLine {
    const held = explained(address, () => this.take(address, setup));
    return { read: () => explained(address, () => held.line.read()), close: () => this.release(held) };
  }

  private take(address: LineAddress, setup: LineSetup): Held {
    const { backend, chip } = this.find(address, setup);
    const key = `${chip.label} ${address.pin}`;
    const offLevel = setup.direction === 'out' ? setup.offLevel : undefined;
    const earlier = this.held.get(key);
    if (earlier) {
      // Driving a line that is wired to a contact could short it.
      if (earlier.offLevel === undefined) throw new Error('it is in use as an input');
      const isKept = offLevel !== undefined && earlier.backend === backend;
      if (isKept && earlier.offLevel === offLevel) return earlier;
      this.switchOff(earlier, offLevel ?? earlier.offLevel);
      if (isKept) return earlier;
      this.release(earlier);
    }
    const held = { key, backend, line: chip.open(address.pin, setup), offLevel };
    this.held.set(key, held);
    return held;
  }

  private switchOff(held: Held, offLevel: PinLevel): void {
    try {
      held.line.write(offLevel);
      held.offLevel = offLevel;
    } catch (error) {
      this.release(held);
      throw error;
    }
  }

  /** sysfs comes first, as other processes can switch its lines off. It needs onoff, and cannot pull an input. */
  private find(address: LineAddress, setup: LineSetup): { backend: GpioBackend; chip: Chip } {
    const needsPull = setup.direction === 'in' && setup.pull !== 'none';
    const preferred: GpioBackend[] =
      needsPull || !this.hasOnoff() ? ['chardev', 'sysfs'] : ['sysfs', 'chardev'];
    const labels = address.chip === undefined ? HEADER_LABELS : [address.chip];
    for (const backend of address.backend ? [address.backend] : preferred) {
      const chips = this.backends[backend]();
      const chip = chips.find(({ label }) => labels.includes(label));
      if (chip) return { backend, chip };
      if (chips.length === 0) continue;
      const found = chips.map(({ label }) => label).join(', ');
      throw new Error(
        `no chip is labelled ${labels.join(' or ')}; set "gpioChip" to the right one of ${found}`,
      );
    }
    const advice = address.backend ? ` through ${address.backend}; leave out "gpioBackend"` : '';
    throw new Error(`this machine offers no GPIO chip${advice}`);
  }

  private isHeld(held: Held): boolean {
    return this.held.get(held.key) === held;
  }

  private release(held: Held): void {
    if (!this.isHeld(held)) return;
    this.held.delete(held.key);
    held.line.close();
  }
}

function explained<Result>({ pin }: LineAddress, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    if (codeOf(cause) === 'EBUSY') {
      throw new LineBusyError(
        `GPIO ${pin} is held by another program or a kernel driver, which "gpioinfo" names. If that is Casement, stop the service first`,
        { cause },
      );
    }
    const hint = codeOf(cause) === 'EACCES' ? '; add this user to the gpio group' : '';
    throw new Error(`GPIO ${pin}: ${messageOf(cause)}${hint}`, { cause });
  }
}

/** The kernel hands lines out by process, so each process has one set. */
export const machineLines = new Lines({ sysfs: sysfsChips, chardev: chardevChips }, canLoadOnoff);
