import type { Log } from '../common/log.ts';
import { gatewayName } from '../config/site.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Address } from '../store/postgres/address.ts';
import { PostgresDatabase } from '../store/postgres/database.ts';
import { PostgresSession } from '../store/postgres/session.ts';
import type { Clock } from '../time/clock.ts';
import { storeAlarms } from './alarms.ts';
import { FleetArchive } from './fleet-archive.ts';
import { FLEET_SCHEMA } from './schema.ts';

/** One connection, since a database may have thousands of gateways. */
export function openFleetSession(address: Address, clock: Clock, log: Log): PostgresSession {
  return new PostgresSession(new PostgresDatabase(address, FLEET_SCHEMA, 1), clock, log);
}

/** Sends a gateway's history and alarms to PostgreSQL. Returns what stops it, which never waits for the server. */
export function startPostgres(
  address: Address,
  { gateway, clock, log }: { gateway: Gateway; clock: Clock; log: Log },
): () => Promise<unknown> {
  const session = openFleetSession(address, clock, log);
  const { database } = session;
  const name = gatewayName(gateway.site);
  const roomCount = (): number => gateway.roomNames.length;
  const archive = new FleetArchive({
    gatewayName: name,
    roomCount,
    store: gateway.store,
    database,
    clock,
    log,
  });
  const stopAlarms = storeAlarms(gateway, name, session);
  return () => {
    const closings = [archive.close(), stopAlarms()];
    database.close();
    return Promise.all(closings);
  };
}
