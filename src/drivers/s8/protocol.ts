export const INPUT = { status: 0, co2: 3, firmware: 0x1c };
export const HOLDING = { acknowledgement: 0, command: 1, selfCalibrationHours: 0x1f };

/** Takes the present air for 400 ppm. The next command up takes it for 0 ppm, and must never be sent. */
export const CALIBRATE_COMMAND = 0x7c06;
export const CALIBRATED_BIT = 1 << 5;
export const CALIBRATION_PPM = 400;
export const DEFAULT_SELF_CALIBRATION_HOURS = 180;
export const MEASUREMENT_MS = 4000;

export const OUT_OF_RANGE_BIT = 1 << 5;
/** The names are in bit order. All but "out of range" stay set until the sensor is restarted. */
export const STATUS_NAMES = [
  'fatal error',
  'offset regulation error',
  'algorithm error',
  'output error',
  'self-diagnosis error',
  'out of range',
  'memory error',
];
