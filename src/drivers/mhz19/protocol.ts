// Frames are those of Winsen's MH-Z19B manual, version 1.5: a start byte, seven bytes, and their checksum.
export const BAUD_RATE = 9600;
export const FRAME_BYTES = 9;
export const SENSOR_NUMBER = 0x01;
export const READ_CO2 = 0x86;
export const CALIBRATE_TO_400_PPM = 0x87;
/** This command is undocumented, and not every model answers it. */
export const GET_SELF_CALIBRATION = 0x7d;
export const SET_SELF_CALIBRATION = 0x79;
export const SELF_CALIBRATION_ON = 0xa0;

const START_BYTE = 0xff;
/** The original MH-Z19 sends this, undocumented, in bytes 6 and 7 while it boots. Later models do not. */
const BOOT_MARKER = 15_000;

/** Pads `body` with zeros to a whole frame. */
export function encodeFrame(...body: number[]): Uint8Array {
  const frame = new Uint8Array(FRAME_BYTES);
  frame.set([START_BYTE, ...body]);
  frame[FRAME_BYTES - 1] = checksumOf(frame);
  return frame;
}

export function encodeRequest(command: number, argument = 0): Uint8Array {
  return encodeFrame(SENSOR_NUMBER, command, argument);
}

export function isIntact(frame: Uint8Array): boolean {
  return frame[0] === START_BYTE && frame[FRAME_BYTES - 1] === checksumOf(frame);
}

/**
 * Returns every stretch of `input` that starts like a reply to `command`, intact or not. Stray bytes may lie
 * anywhere.
 */
export function replyFrames(input: Uint8Array, command: number): Uint8Array[] {
  const frames: Uint8Array[] = [];
  for (let at = input.indexOf(START_BYTE); at >= 0; at = input.indexOf(START_BYTE, at + 1)) {
    if (input[at + 1] === command) frames.push(input.subarray(at, at + FRAME_BYTES));
  }
  return frames;
}

export function decodePpm(reading: Uint8Array): number {
  return wordAt(reading, 2);
}

export function isBooting(reading: Uint8Array): boolean {
  return wordAt(reading, 6) === BOOT_MARKER;
}

export function decodeSelfCalibration(frame: Uint8Array): boolean {
  return frame[7] !== 0;
}

function wordAt(frame: Uint8Array, at: number): number {
  return ((frame[at] ?? 0) << 8) | (frame[at + 1] ?? 0);
}

function checksumOf(frame: Uint8Array): number {
  let sum = 0;
  for (let at = 1; at < FRAME_BYTES - 1; at += 1) sum += frame[at] ?? 0;
  return -sum & 0xff;
}
