import { type SchemaPart, STORE_PART } from '../store/postgres/schema.ts';

/** A cycle is kept whole, so a field that rooms gain needs no migration, and is compressed as one. */
const FLEET_PART: SchemaPart = {
  name: 'fleet',
  migrations: [
    `CREATE TABLE casement.cycles (
       time timestamptz,
       number bigint,
       sequence bigint NOT NULL,
       run text,
       gateway text NOT NULL,
       record jsonb NOT NULL,
       PRIMARY KEY (time, run, number)
     );
     ALTER TABLE casement.cycles ALTER record SET STORAGE MAIN;
     CREATE INDEX ON casement.cycles (gateway, time);
     CREATE TABLE casement.gateways (
       gateway text PRIMARY KEY,
       sequence bigint NOT NULL,
       heard_at timestamptz NOT NULL
     );

     CREATE VIEW casement.history AS
     SELECT time, gateway, room, run || '-' || number || '-' || room AS id, sequence,
            (state ->> 'co2')::float8 AS co2,
            (state ->> 'temperature')::float8 AS temperature,
            (state ->> 'humidity')::float8 AS humidity,
            (state ->> 'window')::float8 AS opening,
            (state ->> 'heating')::float8 AS heating,
            (state ->> 'fan')::float8 AS fan,
            state ->> 'mode' AS mode,
            state ->> 'reason' AS reason,
            state, path, changes
     FROM casement.cycles,
          jsonb_to_recordset(record -> 'rooms') AS entry (room text, state jsonb, path jsonb, changes jsonb);

     CREATE VIEW casement.alarms AS
     SELECT gateway || '/' || room || '/' || code AS id, gateway, room, code, message,
            to_timestamp("raisedMs" / 1000) AS raised_at,
            to_timestamp("clearedMs" / 1000) AS cleared_at,
            acknowledged ->> 'by' AS acknowledged_by,
            to_timestamp((acknowledged ->> 'wallMs')::float8 / 1000) AS acknowledged_at
     FROM (SELECT substr(address, length('site-alarms/') + 1) AS gateway, state FROM casement.objects
           WHERE starts_with(address, 'site-alarms/')) AS board,
          json_to_recordset(state) AS alarm
            (room text, code text, message text, "raisedMs" float8, "clearedMs" float8, acknowledged json)`,
  ],
};

export const FLEET_SCHEMA = [STORE_PART, FLEET_PART];

/** SQL cannot hold a NUL or half a character, and one from a device's error must not stop the archive for good. */
export function sqlText(text: string): string {
  return text.replace(/[\0\p{Cs}]/gu, '\uFFFD');
}
