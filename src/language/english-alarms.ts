/** What holds the window back, for air and for cooling alike. */
const HELD_BACK = {
  fire: 'The fire input holds the window still: leave the room',
  lock: 'The service lock holds the window still: open the door, and unlock the room when the work is done',
  stop: 'Casement is stopping: open the door',
  wind: 'Wind holds the window shut: open the door',
  ice: 'Ice holds the window shut: open the door',
  security: 'The intruder alarm holds the window shut: unset it, or open the door',
  rain: 'Rain holds the window shut, or nearly: open the door',
  frost: 'Frost allows only short airings: open the door, or use another room',
  'unknown-weather':
    'The weather sensor is silent, which limits the window: open the door, and check the sensor',
  occupant: 'Someone has set the window by hand: open it further, or return it to automatic',
  bms: 'The building management system holds the window: open the door',
  'window-fault': 'The window cannot be driven: open the door, and have the window checked',
};

const STALE = {
  ...HELD_BACK,
  'fan-fault': 'The fan cannot be driven: open the door, and have the fan checked',
  'air-unit-fault': 'The air unit cannot be driven: open the door, and have the unit checked',
  'air-unit-stopped': 'The air unit is stopped for the sake of another room: open the door',
  'no-outputs': 'Nothing here can air it: open a window or the door',
  unused: 'The room is not aired outside its timetable: open the window, or add these hours',
  manual: 'The window should be open: open it, and the door',
  ineffective: 'The window has no effect: open the door, and check that the window moves',
  chilled: 'The room is too cold to air more: open the door, and check the heating',
  capacity: 'The room gets all the air that it can: open the door, or move some people',
};

const COLD = {
  fire: 'The fire input holds the heating off: reset the fire panel when it is safe',
  'window-open': 'A window is open: shut it',
  occupant: 'Someone has opened the window by hand: return it to automatic',
  bms: 'A command of the building management system is in force: have it checked',
  'no-heating': 'Casement drives no heating here: check the heating',
  'heating-fault': 'The heating cannot be driven: have it checked, and use another room',
  ineffective: 'The heating has no effect: check the boiler and the valve, and look for an open window',
  budget: 'The heating cannot keep up within the heat budget: raise the budget, and look for an open window',
  capacity:
    'The heating cannot keep up: check the boiler and the valve, look for an open window, and air through the door',
};

const HOT = {
  'heating-fault': () => 'The heating cannot be switched off: shut its valve by hand',
  'hot-outdoors': (advice: string) => `It is no cooler outdoors: ${advice}, or use a cooler room`,
  'no-window': (advice: string) => `No window here can cool it: ${advice}`,
  empty: (advice: string) => `Nobody seems to be here, so the window is not opened wide: ${advice}`,
  capacity: (advice: string) => `The window cannot cool it enough: open the door, ${advice}`,
};

export type HeldBackCause = keyof typeof HELD_BACK;
export type StaleCause = keyof typeof STALE;
export type ColdCause = keyof typeof COLD;
export type HotCause = keyof typeof HOT | HeldBackCause;

function tooHot(cause: HotCause, hasHeating: boolean): string {
  const advice = `lower the blinds${hasHeating ? ', and check that the radiator is cold' : ''}`;
  return `The room is too hot. ${isHeldBack(cause) ? `${HELD_BACK[cause]}; also ${advice}` : HOT[cause](advice)}.`;
}

function isHeldBack(cause: string): cause is HeldBackCause {
  return cause in HELD_BACK;
}

const SILENT = {
  power: () => 'gives no usable reading: check its power and its connection',
  battery: () => 'gives no usable reading: check its battery',
  fault: (fault: string) => `gives no usable reading: ${fault}`,
  partial: (fault: string) => `lacks a reading: ${fault}`,
};

const FROZEN = {
  temperature:
    'gives a temperature that heating and airing do not move, so it is not used. Restart or replace it',
  co2: 'has read the same CO2 for hours, so it is not used. Restart or replace it; if the room is closed, enter a holiday',
  deaf: 'gives CO2 that no longer follows the air, so it is not used. Breathe on it; if the reading does not rise, replace it',
  nobody:
    'has shown nobody through a week of timetabled hours. If the room is closed, enter a holiday; if not, open a window and replace the sensor',
  idle: 'has read the same CO2 for a day. Unless the room is empty, open a window and restart or replace it',
};

const IMPLAUSIBLE = {
  hot: 'gives a temperature that no room has, so it is not used. If it sends °F, set its "temperatureUnit" to "F"',
  cold: 'gives a temperature that no room has, so it is not used. Check its probe and wiring',
  co2: 'gives CO2 that hours of airing do not lower, so it is not used. Check that the window opens, then calibrate or replace the sensor',
};

const LOW_BATTERY = {
  valve: () => 'The radiator valve has a low battery. Replace it this week.',
  window: () => 'A window motor has a low battery. Charge or replace it this week.',
  shade: () => 'The shade has a low battery. Charge or replace it this week.',
  sensor: (sensor: string) => `Sensor ${sensor} has a low battery. Replace it this week.`,
};

const NO_OFF_TIMER = {
  heating:
    'The heating would stay on if the gateway died, as Casement can set no off timer on its relay. Set one on the device, or fit a thermostat. Then give the relay "offTimer": false in the site file.',
  boiler:
    'The boiler would stay on if the gateway died, as Casement can set no off timer on its relay. Set one on the device, or fit a thermostat. Then give the relay "offTimer": false in the site file.',
};

const GRANT = 'The unit must allow it: run "sudo casement install", and restart the service.';
const OWN = "Make it a folder that belongs to the service's user.";

const HISTORY_RISKS = {
  'disk-filling': () =>
    'The disk is filling. Free some room or lower history.keepDays, or the oldest hours will have to go.',
  'disk-full': () => 'The disk is full, so new history takes the place of the oldest. Free some room.',
  'backup-no-room': () =>
    'There is no room for the scheduled backup. Free some room, or name an archive folder on another disk.',
  'backup-failed': () =>
    'The scheduled backup failed, and is tried again each hour. The log gives the cause.',
  'archive-failed': (failure: string) => failure,
  'archive-hidden': (failure: string, hiddenFolder: string) =>
    `${failure} The unit hides ${hiddenFolder}: choose another place.`,
  'archive-read-only': (failure: string) => `${failure} ${GRANT}`,
  'archive-denied': (failure: string) => `${failure} ${OWN}`,
  'archive-missing': (failure: string) => `${failure} ${OWN} ${GRANT}`,
};

export const FORECAST_TROUBLES = {
  unreachable: "The provider cannot be reached: check the gateway's link to the internet.",
  refused: 'The provider refuses: check "forecast" in the site file, and its key or contact.',
  unusable: "What comes makes no sense: check its source, and the gateway's date.",
  silent: "None has come: check its source, and the gateway's date.",
  doubted: 'It is far from the outdoor thermometer: check "location", and that the thermometer is in shade.',
};

export type ForecastTrouble = keyof typeof FORECAST_TROUBLES;

export const CALENDAR_ADVICE = {
  unreachable: "Its server cannot be reached: check the gateway's link to the internet.",
  refused: 'Its server refuses: publish the calendar again, and enter its new address.',
  unreadable: 'Its file cannot be opened: put it back, or upload it again.',
  unusable: 'What comes is not a usable calendar: "casement doctor" says why.',
  partial: 'Correct the event where the calendar is made: "casement doctor" names it.',
};

export type CalendarTrouble = keyof typeof CALENDAR_ADVICE;

function calendarStale(name: string, trouble: CalendarTrouble, hasCopy: boolean): string {
  const advice = CALENDAR_ADVICE[trouble];
  if (trouble === 'partial') return `Calendar ${name} has an event that cannot be read. ${advice}`;
  return hasCopy
    ? `Calendar ${name} is out of date, and its last good copy is in use. ${advice}`
    : `Calendar ${name} cannot be read, so its events are not followed. ${advice}`;
}

/** Each has its cause, and what to do. */
export const ALERT_TROUBLES = {
  unreachable: ['Its server is down or out of reach', "Check its address, and the gateway's network."],
  refused: ['Its server refuses', 'Check its address and its login, and then send a test.'],
  untrusted: ['No secure link can be made', `Check its port, its "caFile" and the gateway's date.`],
  recipient: ['Its server refuses a recipient', 'Correct "to", and then send a test.'],
} as const;

export type AlertTrouble = keyof typeof ALERT_TROUBLES;

/**
 * Each alarm's message. A `fault` is a device's own text. The codes and their values are stored in history, so add
 * to them and change none.
 */
export const ALARMS = {
  fire: () => 'The fire input is on.',
  frost: (celsius: number) => `The room fell below ${celsius} °C. Check its heating.`,
  'air-stale': (cause: StaleCause) => `The air is stale. ${STALE[cause]}.`,
  'too-cold': (cause: ColdCause) => `The room is too cold. ${COLD[cause]}.`,
  'too-hot': tooHot,
  'co2-missing': () => 'No sensor gives usable CO2, so the room is aired by the clock.',
  'temperature-missing': () => 'No sensor gives a usable temperature, so heat is limited.',
  'weather-unknown': () => 'Wind or rain is no longer reported, so the opening is limited.',
  'window-open': () => 'A window should be shut, but its contact says that it is open.',
  'window-fault': (fault: string) => `The window cannot be driven: ${fault}`,
  'heating-fault': (fault: string) => `The heating cannot be driven: ${fault}`,
  'fan-fault': (fault: string) => `The fan cannot be driven: ${fault}`,
  'shade-fault': (fault: string) => `The shade cannot be driven, and may be down in wind: ${fault}`,
  'air-unit-fault': (unit: string, fault: string) => `Air unit ${unit} cannot be driven: ${fault}`,
  'air-unit-stopped': (unit: string, room: string) =>
    `Air unit ${unit} is stopped, as room ${room} is under a service lock or the fire input.`,
  'indicator-fault': (fault: string) => `The indicator cannot be driven: ${fault}`,
  'boiler-fault': (fault: string) => `The boiler cannot be driven: ${fault}`,
  'no-off-timer': (output: keyof typeof NO_OFF_TIMER) => NO_OFF_TIMER[output],
  'storage-fault': (fault: string) => `History cannot be saved: ${fault}`,
  'battery-low': (device: keyof typeof LOW_BATTERY, name = '') => LOW_BATTERY[device](name),
  'heat-budget': () => 'No coordinator grants heat, so this gateway keeps to its own share of the budget.',
  'history-at-risk': (risk: keyof typeof HISTORY_RISKS, folder = '', hiddenFolder = '') =>
    HISTORY_RISKS[risk](`History cannot be written to the archive folder ${folder}.`, hiddenFolder),
  'duplicate-gateway': (name: string) =>
    `Another gateway on the broker is also named ${name}, so the two throw each other off, and readings and commands are lost. Give each its own "gateway" in its site file, and restart it.`,
  'forecast-unavailable': (trouble: ForecastTrouble) =>
    `There has been no good forecast for hours. Control goes on. ${FORECAST_TROUBLES[trouble]}`,
  'calendar-stale': calendarStale,
  'alerts-failing': (channel: string, trouble: AlertTrouble) =>
    `Alert channel ${channel} does not work. ${ALERT_TROUBLES[trouble].join('. ')}`,
  'site-file-broken': (fault: string, remedy: 'reload' | 'restart') =>
    `The site file cannot be used, so its last good copy is in force. Mend it, and run "sudo systemctl ${remedy} casement". ${fault}`,
  'bms-overruled': () =>
    'A command of the building management system kept the room from being fresh and comfortable, so Casement no longer follows it. Have that command changed or released.',
  'window-ineffective': () =>
    'The window is told to open, but CO2 stays far too high. Check that it moves; if it does, the room is too full.',
  'heating-ineffective': () =>
    'The heating has been on for hours and the room is no warmer. Check the boiler, the valve, and for an open window.',
  'heat-escaping': () =>
    'The empty room takes far more heat than usual. Look for a window that is stuck or left open, and check the boiler.',
  'airflow-short': (limitPpm: number, lackingM3PerHour: number) =>
    `The room cannot keep under ${limitPpm} ppm: it lacks about ${lackingM3PerHour} m³/h. It needs a wider opening, a fan or fewer people.`,
  'outdoor-air-bad': () => 'The air is poor both indoors and out. Use a filter, or move people elsewhere.',
  'sensor-silent': (sensor: string, kind: keyof typeof SILENT, fault = '') =>
    `Sensor ${sensor} ${SILENT[kind](fault)}.`,
  'sensor-frozen': (sensor: string, kind: keyof typeof FROZEN) => `Sensor ${sensor} ${FROZEN[kind]}.`,
  'sensor-implausible': (sensor: string, kind: keyof typeof IMPLAUSIBLE) =>
    `Sensor ${sensor} ${IMPLAUSIBLE[kind]}.`,
  'sensor-drifting': (sensor: string, ppm: number) =>
    `Sensor ${sensor} read ${ppm} ppm at its lowest last week, and outdoor air is 420. Calibrate it.`,
  'sensors-disagree': (sensor: string, kind: 'outlier' | 'co2' | 'temperature', lowerSensor = '') =>
    kind === 'outlier'
      ? `Sensor ${sensor} gives a temperature far from the room's other readings, so it is not used. Check or replace it.`
      : `Sensor ${sensor} keeps reading a much higher ${kind === 'co2' ? 'CO2' : 'temperature'} than ${lowerSensor}. Check where they hang, then calibrate.`,
};
