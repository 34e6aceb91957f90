/** Site files use this name for the serial port on a Pi's pins 14 and 15, whatever the model. */
export const HEADER_PORT = '/dev/serial0';
/** A Pi 5 has those pins here, and may give the usual name to its debug connector. */
export const PI_5_HEADER_PORT = '/dev/ttyAMA0';
const PI_5_DEBUG_PORT = '/dev/ttyAMA10';

/** Gives the file to open for a serial port that a site file names. */
export function serialDevice(path: string, realPath: (path: string) => string | undefined): string {
  return path === HEADER_PORT && realPath(path) === PI_5_DEBUG_PORT ? PI_5_HEADER_PORT : path;
}
