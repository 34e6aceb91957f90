import { commandLog, type Log } from '../common/log.ts';

const MAX_QUOTED_LENGTH = 200;
const MAX_LINE_LENGTH = 700;

/** A command as the log has it. */
export interface CommandEntry {
  /** A room's name, or whatever else the command is for. */
  target: string;
  /** The command is as it was sent, and need not be valid. It is absent if it could not be read. */
  command?: unknown;
  /** The source is in words that can follow "from". */
  source?: string | undefined;
}

/** Logs a command that was accepted, with a sentence on what became of it if that needs saying. */
export function logCommand(log: Log, entry: CommandEntry, remark = ''): void {
  commandLog(log).info(oneLine(`Command ${describe(entry)}. ${remark}`));
}

export function logRefusal(log: Log, entry: CommandEntry, reason: string): void {
  commandLog(log).warn(oneLine(`Refused a command ${describe(entry)}. ${reason}`));
}

function describe({ target, command, source }: CommandEntry): string {
  const from = source === undefined ? '' : ` from ${source}`;
  const content = command === undefined ? '' : `: ${quote(command)}`;
  return `for ${target.slice(0, MAX_QUOTED_LENGTH)}${from}${content}`;
}

function quote(command: unknown): string {
  try {
    return JSON.stringify(command).slice(0, MAX_QUOTED_LENGTH);
  } catch {
    // JSON can be parsed to a greater depth than it can be written.
    return '…';
  }
}

/** A sender's text must not pass for a line of the log's own, such as an alarm. */
function oneLine(text: string): string {
  return text
    .slice(0, MAX_LINE_LENGTH)
    .replace(/[\p{Cc}\u2028\u2029]/gu, ' ')
    .trimEnd();
}
