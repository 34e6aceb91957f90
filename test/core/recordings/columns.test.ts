import { describe, expect, test } from 'vitest';
import { lines, read, refusal } from './support.ts';

const NONE = Number.NaN;

/** A file with a time column before these, and a row a minute. */
function fileOf(header: string, ...rows: string[]): string {
  return lines(`time;${header}`, ...rows.map((row, at) => `2024-01-15 08:0${at};${row}`));
}

describe('loggers', () => {
  test.each([
    [
      'Aranet',
      'Time(DD/MM/YYYY h:mm:ss A),Carbon dioxide(ppm),Temperature(°F)',
      '01/02/2024 8:00:00 AM,"812","68.0"',
    ],
    ['Airthings', 'recorded;RADON_SHORT_TERM_AVG Bq/m3;TEMP °C;CO2 ppm', '2024-02-01T08:00:00;;20.00;812.00'],
    ['Awair', 'timestamp(UTC+1),score,temp,humid,co2,voc', '2024-02-01 09:00:00,88,20,40,812,120'],
    [
      'Netatmo',
      'Name;Long;Lat;ModuleName\nHome;2.3;48.8;Indoor\nTimestamp;"Timezone : Europe/Paris";Temperature;CO2',
      '1706774400;"2024/02/01 09:00:00";20;812',
    ],
    [
      'HOBO',
      '"Plot Title: Lab"\n"#","Date Time, GMT-12:00","Temp, °F (LGR S/N: 1)","DewPt, °F","CO2, ppm (LGR S/N: 1)"',
      '1,01/31/24 08:00:00 PM,68.000,41.2,812',
    ],
  ])('%s', async (_, header, row) => {
    expect(await read(lines(header, row))).toMatchObject({
      times: ['2024-02-01T08:00'],
      co2Ppm: [812],
      temperatureC: [20],
    });
  });
});

describe('the CO2 column', () => {
  test.each([
    'CO₂ (ppm);Température (°C)',
    'Dioxyde de carbone;Temp.',
    'KOHLENDIOXID [ppm];Raumtemperatur',
    'co2Ppm;tempC',
    'ppm;T (°C)',
  ])('is found in %s', async (header) => {
    expect(await read(fileOf(header, '812;20'))).toMatchObject({ co2Ppm: [812], temperatureC: [20] });
  });

  test.each([
    'eCO2',
    'CO2 (estimated)',
    'co2_slope',
    'Outdoor CO2',
    'CO2 max',
    'CO2 (%)',
    'CO2 sensor battery',
  ])('is not %s', async (lookalike) => {
    const { co2Ppm, notes } = await read(fileOf(`${lookalike};CO2`, '3;812'));
    expect(co2Ppm).toEqual([812]);
    expect(notes).toContain(`not "${lookalike}"`);
    expect(await refusal(read(fileOf(lookalike, '3')))).toContain('--co2-column');
  });

  test('must be chosen from two, by name or number', async () => {
    const file = fileOf('CO2 door;CO2 desk', '700;900');
    expect(await refusal(read(file))).toMatch(/Line 1: .*"CO2 door", "CO2 desk".*--co2-column/);
    expect((await read(file, { co2Column: 'co2 desk' })).co2Ppm).toEqual([900]);
    expect((await read(file, { co2Column: '2' })).co2Ppm).toEqual([700]);
    expect(await refusal(read(file, { co2Column: 'wall' }))).toContain('"wall" names no single column');
  });

  test.each([
    'CO2;CO2',
    'CO2 (ppm);CO2 raw (ppm)',
    'co2_1;co2_2',
    'CO2 Sensor A;CO2 Sensor B',
    'CO2;Hall CO2',
    'scd30_co2;mhz19_co2',
  ])('is in doubt between %s', async (names) =>
    expect(await refusal(read(fileOf(names, '700;900')))).toContain('more than one column'),
  );

  test.each([
    ['Room A CO2 (ppm);Room B CO2 (ppm);Room B Temp (°F);Room A Temp (°C)', 'Room A', 'Room B'],
    ['co2_101;co2_102;temp_102;temp_101', '101', '102'],
    [
      'CO₂ (Bibliothèque);CO₂ (Salle 2);Température (Salle 2);Température (Bibliothèque)',
      'Bibliothèque',
      'Salle 2',
    ],
  ])('is one for each room in %s', async (names, first, second) => {
    expect((await read(fileOf(names, '700;900;68;21'))).series).toMatchObject([
      { name: first, co2Ppm: [700], temperatureC: [21] },
      { name: second, co2Ppm: [900], temperatureC: [20] },
    ]);
  });

  test('may be several, listed by name or number', async () => {
    const { series } = await read(fileOf('B12;Hall;B13', '700;800;900'), { co2Column: 'b12, 4' });
    expect(series).toMatchObject([
      { name: 'B12', co2Ppm: [700] },
      { name: 'B13', co2Ppm: [900] },
    ]);
  });

  test('may have any name once chosen', async () => {
    expect(await refusal(read(fileOf('value', '812')))).toContain('holds no CO2 column');
    expect((await read(fileOf('value', '812'), { co2Column: 'value' })).co2Ppm).toEqual([812]);
  });
});

describe('values', () => {
  test.each([
    ['0', 0],
    ['812,5', 812.5],
    ['812.125', 812.125],
    ['1,250', 1250],
    ['1.250', 1250],
    ['1\u00A0250,5', 1250.5],
    ["1'250", 1250],
    ['1.250,5', 1250.5],
    ['1,250.5', 1250.5],
    ['1.25E+03', 1250],
    ['812 ppm', 812],
    ['', NONE],
    ['>5000', 5001],
    ['5000+', 5001],
    ['1.25 K', 1250],
    ['n/a', NONE],
    ['0x10', NONE],
    ['Infinity', NONE],
  ])('CO2 of "%s" is %d', async (cell, ppm) => {
    expect((await read(fileOf('co2', cell, '600'))).co2Ppm).toEqual([ppm, 600]);
  });

  test('a point that the column uses for fractions does not group thousands', async () => {
    expect((await read(fileOf('co2', '612.345', '12.345'))).co2Ppm).toEqual([612.345, 12.345]);
  });

  test.each([
    ['temp', '68', 20],
    ['temp', '41 °F', 5],
    ['temp_degF', '41', 5],
    ['temp °C', '50', 50],
    ['temp', '20,125', 20.125],
    ['temp', '−2', -2],
    ['outdoor temp', '5', NONE],
  ])('%s of %s is %d °C', async (name, cell, celsius) => {
    expect((await read(fileOf(`co2;${name}`, `600;${cell}`))).temperatureC).toEqual([celsius]);
  });

  test('of two temperatures the first is taken and noted', async () => {
    const { temperatureC, notes } = await read(fileOf('co2;temp 1;temp 2', '600;20;22'));
    expect(temperatureC).toEqual([20]);
    expect(notes).toContain('from "temp 1", not "temp 2"');
  });
});

describe('rooms', () => {
  test('come most readings first, however they are typed, and without those that have no CO2', async () => {
    const { series, notes } = await read(
      fileOf('id;Salle;co2', '7;Hall;500', '7;Lab;900', '7;Porch;', '7;LAB.;950'),
    );
    expect(series).toMatchObject([
      { name: 'Lab', co2Ppm: [900, 950] },
      { name: 'Hall', co2Ppm: [500] },
    ]);
    expect(notes).toContain('Dropped 1 row from sources with no CO2: "Porch"');
  });

  test('are not told apart by a row number', async () => {
    const { series } = await read(fileOf('id;co2', '1;500', '2;510', '3;520'));
    expect(series).toMatchObject([{ name: 'room', co2Ppm: [500, 510, 520] }]);
  });
});

describe('Home Assistant', () => {
  const history = lines(
    'entity_id,state,last_changed',
    'sensor.co2_monitor_carbon_dioxide,800,2024-01-15T08:00:00.000Z',
    'sensor.co2_monitor_carbon_dioxide,unavailable,2024-01-15T08:02:00.000Z',
    'sensor.co2_monitor_carbon_dioxide,820,2024-01-15T08:03:00.000Z',
    'sensor.co2_monitor_temperature,68,2024-01-15T08:01:00.000Z',
    'sensor.co2_monitor_humidity,45,2024-01-15T08:01:00.000Z',
    'sensor.fridge_temperature,4,2024-01-15T08:01:00.000Z',
    'binary_sensor.den_co2,off,2024-01-15T08:01:00.000Z',
    'sensor.den_co2,500,2024-01-15T08:01:00.000Z',
    'sensor.attic_air,650,2024-01-15T08:01:00.000Z',
  );

  test("each CO2 entity is a series, with its own device's temperature", async () => {
    const { series, notes } = await read(history);
    expect(series).toMatchObject([
      {
        name: 'sensor.co2_monitor_carbon_dioxide',
        co2Ppm: [800, NONE, NONE, 820],
        temperatureC: [NONE, 20, NONE, NONE],
      },
      { name: 'sensor.den_co2', co2Ppm: [500], temperatureC: [NONE] },
    ]);
    expect(notes).toContain('Dropped 4 rows of other series');
  });

  test('the option names an entity', async () => {
    const { series } = await read(history, { co2Column: 'sensor.attic_air' });
    expect(series).toMatchObject([{ name: 'sensor.attic_air', co2Ppm: [650] }]);
    expect(await refusal(read(history, { co2Column: 'sensor.cellar' }))).toContain(
      'holds no "sensor.cellar"',
    );
  });
});

test('no two rooms share a name, and lost letters are noted', async () => {
  const joined = await read(
    lines('time;room;sensor;co2', '2024-01-15 08:00;a b;c;800', '2024-01-15 08:00;a;b c;900'),
  );
  expect(joined.series.map(({ name }) => name)).toEqual(['a b c', 'a b c (2)']);
  const { notes } = await read(Buffer.from(lines('time;room;co2', '2024-01-15 08:00;Küche;800'), 'latin1'));
  expect(notes).toContain('Save the file as CSV (UTF-8)');
});
