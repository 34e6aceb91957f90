export function clamp(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value));
}

/** Rounds to the nearest `1 / parts`: 10 gives tenths. Dividing last keeps the result short when printed. */
export function roundTo(value: number, parts: number): number {
  return Math.round(value * parts) / parts;
}
