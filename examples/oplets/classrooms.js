// Ten minutes of CO2 from two rooms, cleaned and summarised in virtual time.
// Run it with: node examples/oplets/classrooms.js
import { collapse, max, mean, metered, slope, summary, Topology, VirtualClock } from 'casement/oplets';

const MINUTE_MS = 60_000;
const clock = new VirtualClock();
const topology = new Topology();
const value = ({ ppm }) => ppm;

function sensor(room, ppmPerMinute) {
  const read = () => {
    const minutes = clock.monotonicMs() / MINUTE_MS;
    const isGlitch = minutes === 2;
    return { room, ppm: isGlitch ? 5000 : 450 + ppmPerMinute * minutes };
  };
  return topology.periodic(5000, read, room).spike({ value, tolerance: 100 });
}

sensor('b12', 60)
  .union(sensor('library', 6))
  .batch({ durationMs: 5 * MINUTE_MS, key: ({ room }) => room }, summary(value, { mean, max, slope }))
  .sink(({ key, mean, max, slope }) => {
    console.log(`${key}: mean ${mean.toFixed(0)}, max ${max.toFixed(0)}, ${(slope * 60).toFixed(0)} ppm/min`);
  });

const metrics = metered();
const job = topology.run({ clock, rewrites: [metrics, collapse] });
await clock.advance(10 * MINUTE_MS);
job.stop();
for (const { from, to, tuples } of metrics.read()) console.log(`${from} -> ${to}: ${tuples} tuples`);
