import { Socket } from 'node:net';
import pg from 'pg';
import { codeOf, messageOf } from '../../common/errors.ts';
import { SECOND_MS } from '../../time/clock.ts';
import type { Address } from './address.ts';
import { CHANNEL, type SqlQuery } from './query.ts';
import { migrate, type SchemaPart } from './schema.ts';

export const CLOSED = 'The store is closed.';
const CONNECT_WAIT_MS = 10 * SECOND_MS;
const ANSWER_WAIT_MS = 20 * SECOND_MS;
/** A connection idles for longer than the default cycle, so that a gateway does not log in afresh for each record. */
const IDLE_MS = 90 * SECOND_MS;

/** The server ends a transaction whose program has frozen, so that its locks go. A commit must be a real one. */
const BEGIN = `
  BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL idle_in_transaction_session_timeout = '10s';
  SET LOCAL statement_timeout = '15s';
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`;

/** The database could not be reached, or refused. A call that ends so during its commit may have taken effect. */
export class DatabaseError extends Error {}

function ignore(): void {}

/** Connections to one database. It connects at the first use, and again after any failure. */
export class PostgresDatabase {
  readonly label: string;
  private readonly config: pg.ClientConfig;
  private readonly pool: pg.Pool;
  private readonly sockets = new Set<Socket>();
  private readonly waiting = new Set<(error: Error) => void>();
  private migration: Promise<void> | undefined;
  private isClosed = false;

  constructor(
    { label, password, secureContext, ...address }: Address,
    private readonly parts: readonly SchemaPart[],
    maxConnections: number,
  ) {
    this.label = label;
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    this.config = {
      ...address,
      types,
      // As a function it stays out of any dump of this object, and pg looks nowhere else for one.
      password: () =>
        password ?? Promise.reject(new Error('the server asks for a password, and none is set')),
      ssl: secureContext ? { secureContext, rejectUnauthorized: true } : false,
      application_name: 'casement',
      connectionTimeoutMillis: CONNECT_WAIT_MS,
      query_timeout: ANSWER_WAIT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: IDLE_MS,
      stream: () => this.newSocket(),
    };
    this.pool = new pg.Pool({ ...this.config, max: maxConnections, idleTimeoutMillis: IDLE_MS });
    // A connection that breaks fails its query, or else is replaced at the next.
    this.pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  }

  /** Runs a statement outside any transaction. */
  readonly query: SqlQuery = async (sql, values) => {
    await this.prepare();
    return (await this.reported(this.pool.query(sql, values))).rows;
  };

  /** Commits if `work` resolves, and changes nothing if it throws. */
  async transaction<Result>(work: (query: SqlQuery) => Promise<Result>): Promise<Result> {
    await this.prepare();
    return this.transact(work);
  }

  /** Makes the tables if they are missing. */
  async prepare(): Promise<void> {
    if (this.isClosed) throw new DatabaseError(CLOSED);
    this.migration ??= this.reported(this.transact((query) => migrate(query, this.parts)));
    await this.migration;
  }

  /** Hears announcements on a connection of its own, until `onEnd`. */
  async listen(onTopic: (topic: string) => void, onEnd: () => void): Promise<void> {
    const client = new pg.Client(this.config).on('error', ignore);
    client.on('notification', ({ payload = '' }) => onTopic(payload));
    try {
      await this.reported(client.connect().then(() => client.query(`LISTEN ${CHANNEL}`)));
    } catch (error) {
      client.connection.stream.destroy();
      throw error;
    }
    client.once('end', onEnd);
  }

  /** Never waits for the server. Whatever is under way fails, and is rolled back. */
  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    void this.pool.end();
    for (const socket of this.sockets) socket.destroy();
    // The pool would leave those that queue for a connection to time out.
    for (const abandon of this.waiting) abandon(new DatabaseError(CLOSED));
  }

  private async transact<Result>(work: (query: SqlQuery) => Promise<Result>): Promise<Result> {
    const client = await this.reported(this.pool.connect());
    const query: SqlQuery = async (sql, values) => (await this.reported(client.query(sql, values))).rows;
    let isSound = true;
    try {
      await query(BEGIN);
      const result = await work(query);
      await query('COMMIT');
      return result;
    } catch (error) {
      // Dropping a suspect connection rolls back too, and waits for nothing.
      isSound = !(error instanceof DatabaseError) && (await query('ROLLBACK').then(Boolean, () => false));
      throw error;
    } finally {
      client.release(!isSound);
    }
  }

  private async reported<Result>(work: Promise<Result>): Promise<Result> {
    try {
      return await new Promise((resolve, reject) => {
        this.waiting.add(reject);
        void work.then(resolve, reject).then(() => this.waiting.delete(reject));
      });
    } catch (error) {
      // The database that comes back may be a new one.
      this.migration = undefined;
      if (error instanceof DatabaseError) throw error;
      // A host whose every address refuses gives an error with a code alone.
      throw new DatabaseError(`Cannot use ${this.label}: ${messageOf(error) || codeOf(error)}.`);
    }
  }

  private newSocket(): Socket {
    const socket = new Socket();
    this.sockets.add(socket);
    return socket.once('close', () => this.sockets.delete(socket));
  }
}
