import { type Observable, Subject } from 'rxjs';
import type { Aggregate } from './aggregates.ts';
import type { QueueOptions } from './backlog.ts';
import { filter, map, merge, peek, sink } from './basic.ts';
import * as filters from './filters.ts';
import type { Graph, Port, Vertex } from './graph.ts';
import { type AsyncOptions, mapAsync } from './map-async.ts';
import type { Oplet } from './oplet.ts';
import { type ParallelOptions, parallelMap } from './parallel-map.ts';
import type { Period } from './period.ts';
import type { Permits } from './permits.ts';
import { barrier, gate, isolate, throttle, valve } from './plumbing.ts';
import { pressureReliever, type RelieverOptions } from './pressure-reliever.ts';
import { fanOut, flatMap, joinLatest, split, toObserver } from './routing.ts';
import { type SwingingDoorOptions, swingingDoor } from './swinging-door.ts';
import { batch, sliding, type Windowed, type WindowOptions } from './windows.ts';

type Flows<Tuples> = { [Index in keyof Tuples]: Flow<Tuples[Index]> };
type OrMissing<Tuples> = { [Index in keyof Tuples]: Tuples[Index] | undefined };

/** The tuples that leave one port. Each method adds its oplet, and a fan-out if the flow is already used. */
export class Flow<Tuple> {
  private fan: Vertex | undefined;

  constructor(
    private readonly graph: Graph,
    private readonly port: Port,
  ) {}

  /** Adds any oplet, fed by this flow and then by `others`, and gives a flow for each of its outputs. */
  through<Out>(name: string, oplet: Oplet<Tuple, Out>, others: readonly Flow<Tuple>[] = []): Flow<Out>[] {
    if (others.some(({ graph }) => graph !== this.graph)) throw new Error('Flows must be of one topology');
    const vertex = this.graph.add(name, oplet);
    for (const [index, flow] of [this, ...others].entries())
      this.graph.connect(flow.freePort(), { vertex, index });
    return Array.from({ length: oplet.outputs }, (_, index) => new Flow(this.graph, { vertex, index }));
  }

  pipe<Out>(name: string, oplet: Oplet<Tuple, Out>): Flow<Out> {
    return this.through(name, oplet)[0] as Flow<Out>;
  }

  filter<Kept extends Tuple>(keep: (tuple: Tuple) => tuple is Kept, name?: string): Flow<Kept>;
  filter(keep: (tuple: Tuple) => boolean, name?: string): Flow<Tuple>;
  filter(keep: (tuple: Tuple) => boolean, name = 'filter'): Flow<Tuple> {
    return this.pipe(name, filter(keep));
  }

  map<Out>(convert: (tuple: Tuple) => Out | undefined, name = 'map'): Flow<Out> {
    return this.pipe(name, map(convert));
  }

  flatMap<Out>(expand: (tuple: Tuple) => Iterable<Out> | undefined, name = 'flatMap'): Flow<Out> {
    return this.pipe(name, flatMap(expand));
  }

  mapAsync<Out>(convert: (tuple: Tuple) => Promise<Out | undefined>, options?: AsyncOptions): Flow<Out> {
    return this.pipe('mapAsync', mapAsync(convert, options));
  }

  parallelMap<Out>(module: URL | string, options?: ParallelOptions): Flow<Out> {
    return this.pipe('parallelMap', parallelMap<Tuple, Out>(module, options));
  }

  peek(look: (tuple: Tuple) => unknown, name = 'peek'): Flow<Tuple> {
    return this.pipe(name, peek(look));
  }

  sink(take: (tuple: Tuple) => unknown, name = 'sink'): void {
    this.through(name, sink(take));
  }

  /** Subscribe before the job runs, to see its first tuples. */
  toObservable(): Observable<Tuple> {
    const tuples = new Subject<Tuple>();
    this.through('toObservable', toObserver(tuples));
    return tuples.asObservable();
  }

  split(outputs: number, choose: (tuple: Tuple) => number): Flow<Tuple>[] {
    return this.through('split', split(outputs, choose));
  }

  union<Others extends unknown[]>(...others: Flows<Others>): Flow<Tuple | Others[number]> {
    const asItIs = (tuple: unknown): unknown => tuple;
    return this.gather('union', merge(1 + others.length, asItIs), others);
  }

  joinLatest<Others extends unknown[]>(
    others: [...Flows<Others>],
    { maxAgeMs }: { maxAgeMs: number },
  ): Flow<OrMissing<[Tuple, ...Others]>> {
    return this.gather('joinLatest', joinLatest(1 + others.length, maxAgeMs), others);
  }

  barrier<Others extends unknown[]>(
    others: [...Flows<Others>],
    options?: QueueOptions,
  ): Flow<[Tuple, ...Others]> {
    return this.gather('barrier', barrier(1 + others.length, options), others);
  }

  sliding<Result extends object, Key = undefined>(
    options: WindowOptions<Tuple, Key>,
    aggregate: Aggregate<Tuple, Result>,
  ): Flow<Windowed<Key, Result>> {
    return this.pipe('sliding', sliding(options, aggregate));
  }

  batch<Result extends object, Key = undefined>(
    options: WindowOptions<Tuple, Key>,
    aggregate: Aggregate<Tuple, Result>,
  ): Flow<Windowed<Key, Result>> {
    return this.pipe('batch', batch(options, aggregate));
  }

  range(options: filters.RangeOptions<Tuple>): Flow<Tuple> {
    return this.pipe('range', filters.range(options));
  }

  spike(options: filters.SpikeOptions<Tuple>): Flow<Tuple> {
    return this.pipe('spike', filters.spike(options));
  }

  deadband(options: filters.DeadbandOptions<Tuple>): Flow<Tuple> {
    return this.pipe('deadband', filters.deadband(options));
  }

  deadtime(period: number | Period): Flow<Tuple> {
    return this.pipe('deadtime', filters.deadtime(period));
  }

  swingingDoor(options: SwingingDoorOptions<Tuple>): Flow<Tuple> {
    return this.pipe('swingingDoor', swingingDoor(options));
  }

  valve(control: { readonly isOpen: boolean }): Flow<Tuple> {
    return this.pipe('valve', valve(control));
  }

  gate(permits: Permits, options?: QueueOptions): Flow<Tuple> {
    return this.pipe('gate', gate(permits, options));
  }

  throttle(period: number | Period, options?: QueueOptions): Flow<Tuple> {
    return this.pipe('throttle', throttle(period, options));
  }

  isolate(options?: QueueOptions): Flow<Tuple> {
    return this.pipe('isolate', isolate(options));
  }

  pressureReliever(options?: RelieverOptions<Tuple>): Flow<Tuple> {
    return this.pipe('pressureReliever', pressureReliever(options));
  }

  /** Joins flows of different types. The calling method's signature describes the result. */
  private gather<Out>(name: string, oplet: Oplet<unknown, unknown>, others: unknown[]): Flow<Out> {
    return this.through(name, oplet, others as Flow<Tuple>[])[0] as Flow<Out>;
  }

  private freePort(): Port {
    const { vertex, index } = this.port;
    if (!vertex.outEdges[index]) return this.port;
    this.fan ??= this.graph.insert(this.port, `fan-out of ${vertex.name}`, fanOut(1));
    const used = this.fan.oplet.outputs;
    this.fan.oplet = fanOut(used + 1);
    return { vertex: this.fan, index: used };
  }
}
