/**
 * The control law's fitted values. They trade air, comfort, heat and moves against each other in simulated
 * rooms, and none is a law of physics or a safety limit: those stand beside their use.
 *
 * A name ends in its unit, unless the value is a pure number. `npm run bench:fit` searches each `@range` and
 * rewrites the numbers, so a value must stay a plain literal. The values for single rooms come from a search of
 * that kind, and those for rain, draught, fans and shades from a few trials each on the same seeds.
 */

// What the airing plan pays. Every price is in kWh of heat.

/** The price of CO2 over the limit. @range 0.01 0.2 */
export const STALE_KWH_PER_PPM_HOUR = 0.074;
/** The price of a room under its comfort band. @range 2 40 */
export const COLD_KWH_PER_K_HOUR = 10;
/** The price of a room over its comfort band. @range 2 40 */
export const HOT_KWH_PER_K_HOUR = 10;
/** The price of a window move. @range 0.05 1.5 */
export const MOVE_KWH = 0.41;
/** What people add to that price. A full room has more at stake, and would fidget. @range 0 8 */
export const MOVE_KWH_PER_CO2_M3_PER_HOUR = 2.4;
/** The extra price of moving now, since waiting may show that no move is needed. @range 0 0.3 */
export const FIRST_MOVE_SURCHARGE_SHARE = 0.061;
/** The extra price of turning back straight after a move, in warm weather. @range 0 6 */
export const REVERSAL_SURCHARGE_SHARE = 2.5;
/** That fades over this time. @range 10 60 */
export const REVERSAL_MINUTES = 30;
/** The price of noise, which also shuts a window that is not needed. @range 0.01 0.3 */
export const NOISE_KWH_PER_HOUR = 0.059;
/** The price of rain that comes in. @range 2 60 */
export const WATER_KWH_PER_LITRE = 13;
/** People feel a draught when the window takes more heat than this from each m² of floor. @range 25 100 */
export const DRAUGHT_WATTS_PER_M2 = 55;
/** The uncertainty of that. @range 5 40 */
export const DRAUGHT_UNCERTAINTY_WATTS_PER_M2 = 15;
/** The price of the heat that a draught takes beyond that. @range 0 20 */
export const DRAUGHT_KWH_PER_KWH = 0.1;
/** After people have shut the window on a draught, the room keeps to this share of it. @range 0.5 1 */
export const REFUSED_DRAUGHT_SHARE = 0.9;
/** The uncertainty of that, as a share of the draught. @range 0.02 0.4 */
export const REFUSED_UNCERTAINTY_SHARE = 0.12;
/** The price of the heat that a draught takes beyond that. @range 5 300 */
export const REFUSED_DRAUGHT_KWH_PER_KWH = 32;
/** The worth of fresh air in hand to such a room. @range 0 0.03 */
export const BANKED_KWH_PER_PPM = 0.012;
/** The airing plan counts this share of the burden that heat will be later. @range 0 1.5 */
export const FORESEEN_BURDEN_SHARE = 0.7;
/** A cost this far ahead counts half. @range 60 720 */
export const HALF_WEIGHT_MINUTES = 340;
/** Heat starts to lose its value when the walls are this far up the comfort band. @range 0 0.6 */
export const WARM_WALLS_SHARE = 0.12;
/** Heat loses this multiple of its value over one whole comfort band. @range 0.5 6 */
export const HEAT_VALUE_SLOPE = 2.6;
/** In hot walls, shedding heat earns up to this share of its price. @range 0 2 */
export const MAX_HEAT_BURDEN_SHARE = 0.55;

// How far the airing plan trusts its predictions. An uncertainty is the half-width of a uniform error.

/** The plan aims this far under the CO2 limit. @range 0 80 */
export const CO2_MARGIN_PPM = 12;
/** The uncertainty of CO2 that comes from the sensor. @range 5 100 */
export const CO2_UNCERTAINTY_PPM = 31;
/** The share of excess CO2 that becomes uncertain while the window is left alone. @range 0 0.4 */
export const CO2_UNCERTAINTY_SHARE = 0.14;
/** Half of that uncertainty has built up this long after a move. @range 5 120 */
export const HALF_UNCERTAINTY_MINUTES = 32;
/** The uncertainty of the temperature at the bottom of the comfort band. @range 0.05 1 */
export const COLD_UNCERTAINTY_K = 0.29;
/** The uncertainty of the temperature at the top of the comfort band. @range 0.05 2 */
export const HOT_UNCERTAINTY_K = 0.88;
/** A move has this long to show in the readings before the next is judged. @range 3 15 */
export const DWELL_MINUTES = 5.7;

// The heating plan.

/** At first the plan aims this far over `heatToC`. @range 0 0.5 */
export const HEAT_MARGIN_K = 0.089;
/** Each hour that people spend under `heatToC` adds this to their room's margin. @range 0 1 */
export const MARGIN_K_PER_COLD_HOUR = 0.3;
/** The margin settles where they are under it for this share of the time. @range 0.01 0.2 */
export const COLD_TIME_SHARE = 0.06;
/** The margin grows at this rate with the time ahead, as the prediction's error does. @range 0 0.6 */
export const HEAT_MARGIN_K_PER_HOUR = 0.21;
/** The margin stops growing this far ahead. @range 0.5 5 */
export const HEAT_MARGIN_HOURS = 2.2;
/** The window is expected to open this far under the CO2 limit. @range 0 150 */
export const OPENS_UNDER_LIMIT_PPM = 80;
/** The window is expected to give this share of the air that would hold CO2 there. @range 0.5 1.5 */
export const EXPECTED_AIRING_SHARE = 0.93;
/** Heat spent early must spare at least this much cold. @range 0 0.2 */
export const MIN_SPARED_K_HOURS_PER_KWH = 0.03;
/** Switching off binds this long past the next plan, for the relay's minimum off time. @range 0 10 */
export const OFF_BINDS_MINUTES = 3.8;
/** Staying off binds this long past the next plan. @range 0 5 */
export const STAYING_OFF_BINDS_MINUTES = 0.69;
/** This share of the expected sun is counted on. @range 0 1 */
export const COUNTED_SUN_SHARE = 0.6;

// Fans, shades and cooling ahead.

/** A fan holds CO2 this far under the limit. @range 20 200 */
export const FAN_MARGIN_PPM = 70;
/** A fan lets CO2 rise to that level with this time constant, since running early costs less than running fast. @range 0.15 1.5 */
export const FAN_APPROACH_HOURS = 0.5;
/** The price of overheating, as it is foreseen hours ahead. @range 2 40 */
export const HOT_DAY_KWH_PER_K_HOUR = 12;
/** The uncertainty of the temperature that far ahead. @range 0.5 4 */
export const HOT_DAY_UNCERTAINTY_K = 3;
/** While a room is in use, tomorrow counts for this share. @range 0 1 */
export const TOMORROW_SHARE = 0.5;
/** Heat is a burden in walls that are this far up the comfort band. @range 0 0.8 */
export const STORED_HEAT_FROM_SHARE = 0.3;
/** That burden grows by this multiple of heat's price over one whole comfort band. @range 0 5 */
export const STORED_HEAT_SLOPE = 1.5;
/** A fan's cooling must earn this multiple of its electricity, as the fan of a shared unit serves rooms that gain less. @range 1 15 */
export const FAN_COOLING_FACTOR = 6;
/** Night air must earn the price of this many moves. @range 0.5 6 */
export const NIGHT_MOVE_FACTOR = 2;
/** The price of a shade that is down on people. @range 0.2 6 */
export const SHADE_KWH_PER_HOUR = 2.2;
/** That price grows by this share for each kelvin by which a room is further than 2 K from too hot. @range 0 2 */
export const COOL_SHADE_SHARE_PER_K = 0.5;
/** The price of a shade's move. @range 0.1 4 */
export const SHADE_MOVE_KWH = 1.4;

// The forecast.

/** This far ahead, who is in the room now counts for as much as who usually is. @range 10 180 */
export const PERSISTENCE_MINUTES = 53;
/** This much of a habitual change, such as a break, is expected today. @range 0 1.2 */
export const HABIT_SHARE = 0.86;
/** The estimated source trails the room, so habits credit it to this much earlier. @range 0 15 */
export const HABIT_LAG_MINUTES = 6.8;
/** The true air is this far ahead of the sensor. @range 0 0.1 */
export const AIR_LEAD_HOURS = 0.039;
/** The time constant of the airflow drive, so that no plan goes by a gust. @range 0.05 1 */
export const DRIVE_SMOOTHING_HOURS = 0.23;

// The Kalman filter of the CO2 source. A share is of the room's typical source, unless it says otherwise.

/** The process noise of the source over an hour, with nobody coming or going. @range 0.02 0.5 */
export const SOURCE_DRIFT_SHARE = 0.12;
/** People come or go this often. @range 0.1 3 */
export const SOURCE_JUMPS_PER_HOUR = 0.77;
/** The standard deviation of such a jump. @range 0.1 1.5 */
export const SOURCE_JUMP_SHARE = 0.52;
/** A jump has been at work for this long by the time that it shows. @range 0.02 0.1 */
export const JUMP_DELAY_HOURS = 0.081;
/** The process noise of the airflow over an hour, as a share of that airflow. @range 0 0.1 */
export const AIRFLOW_NOISE_SHARE = 0.021;
/** The standard deviation of a move's effect, as a share of that effect. @range 0 0.8 */
export const MOVE_STD_DEV_SHARE = 0.2;
/** The measurement noise, as a multiple of the mean innovation in a quiet room. @range 0.5 3 */
export const NOISE_PER_INNOVATION = 1.3;

// Learning the window's airflow.

/** The time constant with which a CO2 sensor feels a change of airflow. @range 0.01 0.12 */
export const CO2_SENSOR_LAG_HOURS = 0.04;
/** The time constant of the smoothed CO2 balance. @range 0.01 0.2 */
export const BALANCE_SMOOTHING_HOURS = 0.054;
/** The balances that an update compares are this far apart. @range 3 20 */
export const AIRFLOW_UPDATE_MINUTES = 7.4;
/** A change of under this share of the typical source is put down to noise. @range 0.02 0.4 */
export const STEADY_SOURCE_SHARE = 0.1;
/** This much more is put down to noise in any room. @range 5 150 */
export const STEADY_SOURCE_PPM_PER_HOUR = 35;

// The thermal model and its Kalman filter. Rooms must relearn a little when a time constant changes.

/** The shorter of the two time constants that a radiator is a blend of. @range 0.03 0.2 */
export const QUICK_HEAT_HOURS = 0.091;
/** The longer of those time constants. @range 0.25 1 */
export const SLOW_HEAT_HOURS = 0.44;
/** The time constant with which a disturbance, such as sun, fades. @range 0.6 4 */
export const DISTURBANCE_HOURS = 1.6;
/** The standard deviation of a temperature reading. @range 0.02 0.3 */
export const THERMOMETER_NOISE_K = 0.078;
/** The process noise of the air's temperature over an hour. @range 0.03 0.6 */
export const AIR_PROCESS_NOISE_K = 0.15;
