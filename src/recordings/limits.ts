/** Each lies well above real use: a reading a minute makes half a million rows a year. */
export const LIMITS = {
  fileBytes: 1e9,
  lines: 5_000_000,
  rowBytes: 64_000,
  columns: 1000,
  series: 1000,
} as const;
