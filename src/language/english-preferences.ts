export const PREFERENCES = {
  warmer: (degrees: number) => `The room keeps ${degrees} °C warmer, as people kept asking for that.`,
  cooler: (degrees: number) => `The room keeps ${degrees} °C cooler, as people kept asking for that.`,
  airier: () => 'The room airs more freely in the cold, as people kept asking for that.',
  gentler: () => 'The room takes more care over cold draughts, as people kept asking for that.',
};
