/** One result of `casement doctor`. */
export interface Finding {
  subject: string;
  /** A failure keeps something from working. A warning may, or could not be checked. */
  level: 'ok' | 'warning' | 'failure';
  message: string;
  fix: string | null;
}

export function ok(subject: string, message: string): Finding {
  return { subject, level: 'ok', message, fix: null };
}

export function warning(subject: string, message: string, fix: string): Finding {
  return { subject, level: 'warning', message, fix };
}

export function failure(subject: string, message: string, fix: string): Finding {
  return { subject, level: 'failure', message, fix };
}

export function asSentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}`.replace(/[.?]*$/, (end) => end[0] ?? '.');
}
