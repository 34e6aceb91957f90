/** Says how a room has adapted. The page uses it too, so it stands apart from the larger tables. */
export function preferencesText({
  heatOffsetK,
  draughtFactor,
}: {
  heatOffsetK: number;
  draughtFactor: number;
}): string {
  const degrees = Math.abs(heatOffsetK);
  return [
    heatOffsetK > 0 && `The room keeps ${degrees} °C warmer, as people kept asking for that.`,
    heatOffsetK < 0 && `The room keeps ${degrees} °C cooler, as people kept asking for that.`,
    draughtFactor > 1 && 'The room airs more freely in the cold, as people kept asking for that.',
    draughtFactor < 1 && 'The room takes more care over cold draughts, as people kept asking for that.',
  ]
    .filter(Boolean)
    .join(' ');
}
