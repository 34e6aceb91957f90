import { describe, expect, test } from 'vitest';
import { lines, read, refusal } from './support.ts';

const TIMES = [0, 1, 2, 3].map((minute) => `2026-03-16T08:0${minute}:00Z`);
const VALUES = { Art: { co2: 1900, temperature: 23 }, Library: { co2: 500, temperature: 19 } };
const READINGS = Object.entries(VALUES).flatMap(([room, values]) =>
  Object.entries({ humidity: 40, ...values }).flatMap(([quantity, value]) =>
    TIMES.map((time) => ({ room, quantity, value, time })),
  ),
);
const CO2 = READINGS.filter(({ quantity }) => quantity === 'co2');
const UNITS = { co2: 'ppm', temperature: '°C', humidity: '%' };
const byTime = (readings) => readings.toSorted((a, b) => a.time.localeCompare(b.time));

/** Each room's distinct values. */
async function roomsIn(file: string, options = {}) {
  const distinct = (values) => [...new Set(values.filter(Number.isFinite))];
  const { series } = await read(file, options);
  return Object.fromEntries(series.map((one) => [one.name, distinct([...one.co2Ppm, ...one.temperatureC])]));
}

describe.each([
  ['one series after another', READINGS],
  ['in order of time', byTime(READINGS)],
])('a long table, %s', (_, readings) => {
  test.each([
    [
      'Grafana',
      'sep=;\nSeries;Time;Value',
      (r) => `"${r.quantity}.mean {room: ${r.room}}";${r.time};${r.value}`,
    ],
    ['Grafana with aliases', 'Series;Time;Value', (r) => `${r.room} ${r.quantity};${r.time};${r.value}`],
    [
      'InfluxDB 2',
      '#group,false,false,true,true,false,false,true,true,true\n#datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,dateTime:RFC3339,double,string,string,string\n#default,mean,,,,,,,,\n,result,table,_start,_stop,_time,_value,_field,_measurement,klas',
      (r) => `,,0,${TIMES[0]},${TIMES[3]},${r.time},${r.value},${r.quantity},co2_monitor,${r.room}`,
    ],
    [
      'InfluxDB 1',
      'name,tags,time,mean',
      (r) => `${r.quantity},"floor=1,room=${r.room}",${Date.parse(r.time)}000000,${r.value}`,
    ],
    [
      'Prometheus',
      'metric,timestamp,value',
      (r) => `"air_${r.quantity}{job=""co2mon"",room=""${r.room}""}",${Date.parse(r.time) / 1000},${r.value}`,
    ],
    [
      'labels in columns',
      '__name__,job,location,timestamp,value',
      (r) => `${r.quantity},air,${r.room},${r.time},${r.value}`,
    ],
    [
      'units alone',
      'Zeit;Raum;Messwert;Einheit',
      (r) => `${r.time};${r.room};${r.value};${UNITS[r.quantity]}`,
    ],
    ['unknown names', 'time,wo,was,zahl', (r) => `${r.time},${r.room},${r.quantity},${r.value}`],
  ])('from %s gives each room its own CO2 and temperature', async (_, header, rowOf) => {
    expect(await roomsIn(lines(header, ...readings.map(rowOf)))).toEqual({
      Art: [1900, 23],
      Library: [500, 19],
    });
  });

  test('stays apart when --co2-column names its values', async () => {
    const file = lines(
      'Series;Time;Value',
      ...readings.map((r) => `${r.room} ${r.quantity};${r.time};${r.value}`),
    );
    expect(await roomsIn(file, { co2Column: 'Value' })).toEqual({ Art: [1900, 23], Library: [500, 19] });
  });
});

test('series that name no quantity are CO2 only if they look it, or the user says so', async () => {
  const fileOf = (valueFor) =>
    lines('Series;Time;Value', ...CO2.map((r) => `${r.room};${r.time};${valueFor(r)}`));
  expect(await roomsIn(fileOf((r) => r.value))).toEqual({ Art: [1900], Library: [500] });
  for (const value of [1013, 21]) expect(await refusal(read(fileOf(() => value)))).toContain('name "Value"');
  expect(
    await roomsIn(
      fileOf(() => 1013),
      { co2Column: 'Value' },
    ),
  ).toEqual({ Art: [1013], Library: [1013] });
});

test.each([
  ['one after another', CO2],
  ['in turns', byTime(CO2)],
  ['newest first', CO2.toReversed()],
])('rooms in a column of any name are told apart, %s', async (_, readings) => {
  const rows = readings.map((r) => `${r.time},${r.room},${r.value},${r.time < TIMES[2] ? 'open' : 'shut'}`);
  expect(await roomsIn(lines('time,lokaal,co2,window', ...rows))).toEqual({ Art: [1900], Library: [500] });
});

test.each([
  ['"co2.mean {room: Art}","co2.mean {room: Library}"', '1900,500'],
  ['"co2{job=""a"",room=""Art""}","co2{job=""a"",room=""Library""}"', '1900,500'],
  ['Art,Library', '1900 ppm,500 ppm'],
])("a dashboard's columns %s are rooms", async (names, values) => {
  expect(await roomsIn(lines(`Time,${names}`, `${TIMES[0]},${values}`))).toEqual({
    Art: [1900],
    Library: [500],
  });
});

test.each([
  ['one after another', CO2],
  ['in turns', byTime(CO2)],
])('rooms with numbers for names are told apart, %s', async (_, readings) => {
  const rows = readings.map((r, at) => `${r.time},${r.room === 'Art' ? 101 : 102},${r.value},${at % 3}`);
  expect(await roomsIn(lines('time,lokaal,co2,people', ...rows))).toEqual({ 101: [1900], 102: [500] });
});

test.each([
  [
    ['A', 'C'],
    ['A', 'C'],
  ],
  [
    ['A CO2', 'B CO2'],
    ['A CO2', 'B CO2'],
  ],
  [
    ['co2.max {room: Ext block}', 'co2.max {room: Hall}', 'co2.max {room: Outdoors}'],
    ['Ext block', 'Hall'],
  ],
])('the series %j are the rooms %j', async (series, rooms) => {
  const file = lines('Series;Time;Value', ...series.map((name) => `${name};${TIMES[0]};1900`));
  expect(Object.keys(await roomsIn(file))).toEqual(rooms);
});

test("AirGradient's corrected columns are taken, unless they are empty", async () => {
  const header =
    'Location ID,Location Name,Location Type,Sensor ID,Local Date/Time,UTC Date/Time,CO2 (ppm) raw,CO2 (ppm) corrected,Temperature (°C) raw,Temperature (°C) corrected,Heat Index (°C)';
  const fileOf = (values) =>
    lines(header, `7,Library,Indoor,airgradient:1,2026-03-16 09:00:00,${TIMES[0]},${values},25`);
  expect(await roomsIn(fileOf('780,800,22,21'))).toEqual({ Library: [800, 21] });
  expect((await read(fileOf('780,800,22,21'))).notes).toContain(
    'from "CO2 (ppm) corrected", not "CO2 (ppm) raw"',
  );
  expect(await roomsIn(fileOf('780,,22,'))).toEqual({ Library: [780, 22] });
});

describe('a date with a short year', () => {
  const fileOf = (...dates) => lines('time,co2', ...dates.map((date) => `${date} 08:00,600`));

  test.each([
    [['26.03.16', '26.03.17'], '2026-03-16'],
    [['26.03.16', '27.03.16'], '2016-03-26'],
    [['26/03/20', '26/03/23'], '2026-03-20'],
    [['26-03-31', '26-04-01'], '2026-03-31'],
    [['03/16/26'], '2026-03-16'],
  ])('is settled by the next: %j', async (dates, first) => {
    expect((await read(fileOf(...dates))).times[0]).toBe(`${first}T08:00`);
  });

  test('is otherwise settled by the header or the flag', async () => {
    const file = fileOf('26.03.16');
    expect(await refusal(read(file))).toContain('--date-order dmy or --date-order ymd');
    expect((await read(file, { dateOrder: 'ymd' })).times).toEqual(['2026-03-16T08:00']);
    expect((await read(file.replace('time', 'time (yy.mm.dd)'))).times).toEqual(['2026-03-16T08:00']);
    expect((await read(file.replace('time', 'time (dd.mm.yy)'))).times).toEqual(['2016-03-26T08:00']);
  });
});
