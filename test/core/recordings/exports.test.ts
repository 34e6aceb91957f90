import { describe, expect, test } from 'vitest';
import { lines, read, refusal } from './support.ts';

const START_MS = Date.UTC(2026, 2, 16, 8);
const ROWS = 120;

/** Repeats rows for each minute from 08:00. A `@` stands for the time of day, and a `~` for the row's number. */
function fileOf(head: string, ...rows: string[]): string {
  const minutes = Array.from({ length: ROWS }, (_, at) => {
    const clock = new Date(START_MS + at * 60_000).toISOString().slice(11, 19);
    return rows.map((row) => row.replaceAll('@', clock).replace('~', String(at + 1)));
  });
  return lines(head, ...minutes.flat());
}

/** Gives each room's name, its one CO2 value and its one temperature, once all its readings are seen to be there. */
async function roomsIn(file: string | Buffer, options = {}): Promise<string[]> {
  const { series } = await read(file, options);
  return series.map(({ name, times, co2Ppm, temperatureC }) => {
    expect(times[0]).toBe('2026-03-16T08:00');
    expect(co2Ppm.filter(Number.isFinite)).toHaveLength(ROWS);
    const values = [co2Ppm, temperatureC].flatMap((column) => [...new Set(column.filter(Number.isFinite))]);
    return [name, ...values].join(' ');
  });
}

const THINGSPEAK = fileOf('created_at,entry_id,field1,field2', '2026-03-16 @ UTC,~,40,1900');

describe('the export of one logger', () => {
  test.each([
    [
      'Aranet in Dutch',
      'Tijd(DD/MM/YYYY H:mm:ss),Koolstofdioxide(ppm),Temperatuur(°C)',
      '16/03/2026 @,"1900","21,0"',
    ],
    ['AirGradient’s API', 'rco2,rco2_corrected,atmp,timestamp', '1940,1900,21,2026-03-16T@Z'],
    [
      'Testo, which names channels after the room',
      'Startzeit: 16.03.2026;;Minimum;Maximum\nKanäle: 3;CO2 [ppm];400;2000\n\nid;Datum/Uhrzeit;Art [°C];Art [ppm];Art [hPa]',
      '~;16.03.2026 @;21,0;1900;1001',
    ],
    [
      'Tinytag',
      ',Time,1,2\nS/N,,812345,812345\nDescription,,Art,Art\nProperty,,CO2 Concentration,Temperature',
      '~,16 Mar 2026 @,1900 ppm,21.0 °C',
    ],
    ['Rotronic', 'CL11\nDate\tTime\tTemperature\tCO2\n\t\t°C\tppm', '16.03.2026\t@\t21.0\t1900'],
    ['Qingping', 'Time,Temperature(℃),CO₂(ppm),eTVOC(VOC index)', '2026/03/16 @,21,1900,100'],
    [
      'a meter with a unit beside each value',
      'Place\tDate\tTime\tValue\tUnit\tValue\tUnit\tValue\tUnit',
      '~\t2026/03/16\t@\t40.1\t%RH\t21.0\tDEGREE C\t00001900\tppm',
    ],
    [
      'a meter with numbered channels',
      'Date\tTime\tCh1_Value\tCh1_Unit\tCh2_Value\tCh2_unit',
      '2026/03/16\t@\t21.0\tDEGREE C\t1900\tCO2 PPM',
    ],
    [
      'a logger of means and extremes',
      'Time,CO2 min,CO2 avg,CO2 max,Temp avg',
      '2026-03-16 @,500,1900,2500,21',
    ],
  ])('%s', async (_, head, row) => {
    expect(await roomsIn(fileOf(head, row))).toEqual(['room 1900 21']);
  });

  test('Lascar, whose serial number stands in the first row alone', async () => {
    const file = fileOf('Art,Time,CO2(ppm),Serial Number', '~,2026-03-16 @,1900').replace(
      '1900',
      '1900,0101',
    );
    expect(await roomsIn(file)).toEqual(['0101 1900']);
  });

  test('ThingSpeak, whose fields have no names, needs its column named', async () => {
    expect(await refusal(read(THINGSPEAK))).toMatch(/"field2".*--co2-column/);
    expect(await roomsIn(THINGSPEAK, { co2Column: 'field2' })).toEqual(['room 1900']);
  });

  test('Excel’s older CSV is refused where a number has lost its space', async () => {
    const file = fileOf('Heure;CO2', '16/03/2026 @;1\u00a0900');
    expect(await roomsIn(file)).toEqual(['room 1900']);
    expect(await refusal(read(Buffer.from(file, 'latin1')))).toMatch(/Line 2.*CSV \(UTF-8\)/);
  });
});

describe('the export of two rooms', () => {
  test.each([
    ['Grafana, with units', '"Time","Art","Hall"', ['2026-03-16 @,1900 ppm,500 ppm']],
    ['Grafana, with bare numbers', 'sep=,\n"Time","Art","Hall"', ['2026-03-16 @,1900,500']],
    [
      'Grafana, with tags and thousands',
      '"Time","co2.mean {room: Art}","co2.mean {room: Hall}"',
      ['2026-03-16 @,1.90 K,500'],
    ],
    [
      'Grafana over Prometheus',
      'Time,"{__name__=""co2_ppm"", job=""air"", room=""Art""}","{__name__=""co2_ppm"", job=""air"", room=""Hall""}"',
      ['2026-03-16 @,1900,500'],
    ],
    [
      'Tinytag',
      ',Time,1,2\nDescription,,Art,Hall\nProperty,,CO2 Concentration,CO2 Concentration',
      ['~,2026-03-16 @,1900 ppm,500 ppm'],
    ],
    [
      'AirGradient, of which one has no correction',
      'Location Name,UTC Date/Time,CO2 (ppm) raw,CO2 (ppm) corrected',
      ['Art,2026-03-16T@Z,1900,', 'Hall,2026-03-16T@Z,540,500'],
    ],
    ['Zabbix', 'host,item,clock,value', ['Art,CO2,2026-03-16 @,1900', 'Hall,CO2,2026-03-16 @,500']],
    [
      'Excel in German',
      'Zeitstempel;Raum;Messgröße;Wert;Einheit',
      ['16.03.2026 @;Art;CO2;1.900;ppm', '16.03.2026 @;Art;Feuchte;40,5;%', '16.03.2026 @;Hall;CO2;500;ppm'],
    ],
  ])('%s', async (_, head, rows) => {
    expect(await roomsIn(fileOf(head, ...rows))).toEqual(['Art 1900', 'Hall 500']);
  });

  test('a room that is named beside its first row alone keeps the rows under it', async () => {
    const file = lines(
      'room,time,co2',
      'Art,2026-03-16 08:00,1900',
      ',2026-03-16 08:05,1910',
      'Hall,2026-03-16 08:00,500',
      ',2026-03-16 08:05,510',
    );
    expect((await read(file)).series).toMatchObject([
      { name: 'Art', co2Ppm: [1900, 1910] },
      { name: 'Hall', co2Ppm: [500, 510] },
    ]);
  });

  test('a column of any name tells apart the rooms that one logger stayed in', async () => {
    const stay = (day, cells) => fileOf('', `2026-03-${day} @,${cells}`);
    const { series } = await read(`time,klas,co2${stay(16, 'Owls,1900')}${stay(17, 'Larks,500')}`);
    expect(series.map(({ name }) => name)).toEqual(['Owls', 'Larks']);
  });
});
