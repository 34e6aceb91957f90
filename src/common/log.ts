export type LogLevel = 'info' | 'warn';

export interface Log {
  info(message: string): void;
  warn(message: string): void;
  /** A log that limits its lines takes here those that no limit may drop. Reach it through `safetyLog`. */
  safety?: Log;
  /** A log that limits its lines gives commands a limit of their own here. Reach it through `commandLog`. */
  commands?: Log;
}

export const silentLog: Log = { info() {}, warn() {} };

/** Returns the log for alarms, service locks and outputs that could not be made safe. It drops no line. */
export function safetyLog(log: Log): Log {
  return log.safety ?? log;
}

/** Returns the log for commands, where a flood of them crowds out no other line, nor other lines them. */
export function commandLog(log: Log): Log {
  return log.commands ?? log;
}
