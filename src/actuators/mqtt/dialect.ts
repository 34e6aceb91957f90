import type { AvailabilityTopic } from '../../mqtt/availability.ts';
import type { Getter } from '../../mqtt/json-path.ts';
import type { MqttOutputOptions } from './options.ts';

/** `{value}` and `{offSeconds}` in a payload are filled in as it is sent. */
export type MqttCommand = [topic: string, payload: string];

/** Where a device says something: a topic, and the path to it or a function that finds it. */
export type MqttReport = [topic: string, path: string | Getter];

export type Motion = 'opening' | 'closing' | 'open' | 'closed' | 'ended';

/** How one make of device is spoken to. */
export interface Dialect {
  /** For a relay, this is the command for on. */
  set: MqttCommand;
  off?: MqttCommand;
  stop?: MqttCommand;
  /** These commands go by position. A cover that takes no positions, or has lost its own, still obeys them. */
  toEnd?: Record<number, MqttCommand> | undefined;
  /** Sent before a relay is switched on. */
  armOffTimer?: MqttCommand | undefined;
  /** Sent after each command, to a device that would not otherwise answer one that changes nothing. */
  askState?: MqttCommand | undefined;
  /** A cover that does not know its position reports `null` or a negative number. */
  states: MqttReport[];
  /** A cover's words for what its motor does, which are all that is known of one with no position. */
  motions?: { reports: MqttReport[]; words: Record<string, Motion> };
  /** `never` is for a cover that is known to take none, and `if-reported` for one that sends it before each word. */
  position?: 'never' | 'if-reported';
  /** It finds the text of an error, or `null` for a command that was accepted. */
  refusals?: MqttReport;
  /** Why no command can work, by what the device is known to be. */
  mismatch?: string | undefined;
  /** It is for a device that counts in a range or in steps of its own. */
  scale?: { toDevice(value: number): number; fromDevice(report: number): number } | undefined;
  answersEveryCommand?: boolean;
  availability: AvailabilityTopic[];
}

export type PresetDialect = Omit<Dialect, 'availability'>;

/** Two resends in a row may be lost before the device switches itself off. */
export function offSecondsOf({ resendSeconds }: MqttOutputOptions): number {
  return 3 * resendSeconds;
}

export function hasOffTimer({ set, armOffTimer }: Dialect): boolean {
  return armOffTimer !== undefined || set[1].includes('{offSeconds}');
}
