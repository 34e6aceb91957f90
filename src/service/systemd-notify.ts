import { messageOf } from '../common/errors.ts';
import { libc } from '../common/libc.ts';
import { writeLogLine } from './systemd-journal.ts';

const AF_UNIX = 1;
const SOCK_DGRAM = 2;
const SOCK_NONBLOCK = 0x800;
const SOCK_CLOEXEC = 0x80000;
const MAX_STATUS_LENGTH = 500;

const socketPath = process.env.NOTIFY_SOCKET;
// Programs that the service starts do not speak for it.
delete process.env.NOTIFY_SOCKET;

let descriptor: number | undefined;
let isStopping = false;
let isFailing = false;

/** It also ends a reload, whether or not the new site file was taken. */
export function ready(): void {
  if (!isStopping) notify('READY=1');
}

export function reloading(): void {
  if (!isStopping) notify(`RELOADING=1\nMONOTONIC_USEC=${process.hrtime.bigint() / 1000n}`);
}

export function stopping(): void {
  isStopping = true;
  notify('STOPPING=1');
}

/** The line that `systemctl status` shows. */
export function status(text: string): void {
  notify(`STATUS=${text.slice(0, MAX_STATUS_LENGTH).replace(/\p{Cc}+/gu, ' ')}`);
}

/** Does nothing during a stop: it would start the watchdog again, which a slow window could outlast. */
export function feedWatchdog(): void {
  if (!isStopping) notify('WATCHDOG=1');
}

/** Gives the start or stop under way this long from now, if the unit would allow it less. */
export function extendTimeout(durationMs: number): void {
  notify(`EXTEND_TIMEOUT_USEC=${Math.ceil(durationMs) * 1000}`);
}

/** Sends one datagram, which is dropped rather than waited for. libsystemd's call would wait. */
function notify(message: string): void {
  if (!socketPath) return;
  try {
    descriptor ??= libc().socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    const bytes = Buffer.from(message);
    const address = socketAddress(socketPath);
    libc().sendto(descriptor, bytes, bytes.length, 0, address, address.length);
    isFailing = false;
  } catch (error) {
    if (!isFailing) writeLogLine('warn', `Cannot report to systemd: ${messageOf(error)}`);
    isFailing = true;
  }
}

/** A `struct sockaddr_un`. A leading @ stands for the zero byte of an abstract name. */
function socketAddress(path: string): Buffer {
  return Buffer.concat([
    new Uint8Array(Uint16Array.of(AF_UNIX).buffer),
    Buffer.from(path.replace(/^@/, '\0')),
  ]);
}
