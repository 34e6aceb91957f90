/** The rival's settings, with the range in which each is searched. */
export const RIVAL_RANGES = {
  /** Summer is when the outdoor mean of about two days is over this. */
  summerFromC: [6, 20],
  /** Windows open in steps over a band of CO2, which starts this far from the limit. */
  startPpm: [-500, 100],
  bandPpm: [50, 900],
  steps: [1, 10],
  hysteresisPpm: [0, 500],
  dwellMinutes: [0, 40],
  /** Above 1, the first steps are the smaller ones. */
  curve: [0.5, 2.5],
  /** An office fills more slowly than a classroom, so its windows start later by this. */
  officeLaterPpm: [-100, 300],
  /** In the unit's rooms, windows start later by this. */
  unitAheadPpm: [0, 500],
  summerUnitAheadPpm: [-200, 400],
  /** The opening shrinks for each kelvin under `coldFromC` outdoors, and for each m/s of wind. */
  coldFromC: [5, 22],
  coldScalePerK: [0, 0.08],
  windwardScale: [0, 0.3],
  leewardScale: [0, 0.15],
  /** Outside summer, the opening is scaled in an office, and in the unit's rooms. */
  officeScale: [0.2, 1.4],
  unitRoomScale: [0.2, 1.4],
  /** Cooling starts this far from the upper limit, if the outdoors is cooler by the margin. */
  coolFromK: [-5, 1],
  summerCoolFromK: [-8, 0],
  coolBandK: [0.3, 5],
  coolHysteresisK: [0.2, 3],
  coolMarginK: [-2, 3],
  /** The widest openings in rain. */
  rainTopHung: [0, 1],
  rainBottomHung: [0, 1],
  rainOther: [0, 1],
  rainSheltered: [0, 1],
  rainHoldMinutes: [0, 60],
  /** A wall is sheltered while the mean wind towards it is under this. */
  shelteredMetresPerSecond: [-2, 4],
  /** Once CO2 is this far over the limit, the opening in rain widens until the rain ends. */
  rainReliefPpm: [-150, 600],
  rainRelief: [0, 1],
  /** Night cooling runs in summer, from this far above `heatToC`, and no earlier than this before use. */
  nightStopK: [-4, 5],
  nightHysteresisK: [0.3, 7],
  nightMarginK: [0, 6],
  nightLeadMinutes: [120, 3900],
  nightSummerFromC: [8, 22],
  nightSpeed: [0, 1],
  /** Blinds come down with this sun on the wall, in a room that is this far from its upper limit. */
  shadeWattsPerM2: [10, 500],
  shadeFromK: [-5, 1],
  summerShadeFromK: [-7, 1],
  emptyShadeWattsPerM2: [10, 500],
  emptyShadeFromK: [-9, 1],
  /** They rise once the sun has been under this share, or the room cool, for the delay. */
  shadeReleaseShare: [0.2, 1],
  shadeHysteresisK: [0, 3],
  shadeDelayMinutes: [0, 90],
  /** The unit's speed follows the worst room's CO2, and the warmest room. */
  unitStartPpm: [-600, 0],
  unitBandPpm: [50, 800],
  unitMinSpeed: [0, 0.6],
  unitMaxSpeed: [0.4, 1],
  summerUnitMaxSpeed: [0.2, 1],
  unitCoolFromK: [-5, 2],
  unitCoolSpeed: [0, 1],
  unitCoolMarginK: [0, 6],
  /** The bypass opens when the coolest of its rooms is this far above `heatToC`. */
  bypassFromK: [0, 6],
  summerBypassFromK: [-3, 5],
  /** Preheating lasts a fixed time, and longer for each kelvin that the room is short. */
  preheatMinutes: [0, 400],
  preheatMinutesPerK: [0, 150],
  summerPreheatShare: [0, 1],
  earlyStopMinutes: [0, 120],
  setPointOffsetK: [-0.5, 2],
  gainPerK: [0.1, 4],
  resetMinutes: [10, 480],
} as const;

export type RivalTuning = Record<keyof typeof RIVAL_RANGES, number>;
