/** Says how a room has adapted. The page uses it too, so it stands apart from the larger tables. */
export function preferencesText({
  heatOffsetK,
  draughtFactor,
}: {
  heatOffsetK: number;
  draughtFactor: number;
}): string {
  const heat = `keeps ${Math.abs(heatOffsetK)} °C ${heatOffsetK > 0 ? 'warmer' : 'cooler'}`;
  const draught = draughtFactor > 1 ? 'airs more freely in the cold' : 'takes more care over cold draughts';
  const changes = [...(heatOffsetK === 0 ? [] : [heat]), ...(draughtFactor === 1 ? [] : [draught])];
  return `The room ${changes.join(' and ')}, as people kept asking for that.`;
}
