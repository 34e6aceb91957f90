// Readings are watched and archived, and then a master shares some sums among workers.
import { openStore } from 'casement/store';

const store = await openStore({ mode: 'volatile' });

const readings = store.container('readings');
readings.notify({ kinds: ['write'], where: 'co2 > ?', parameters: [1000] }, ({ value }) => {
  console.log(`Stuffy: ${value.room} at ${value.co2} ppm`);
});
readings.write({ room: 'b12', co2: 640 });
readings.write({ room: 'b13', co2: 1450 });
await store.commit();

// `new FileSink({ folder, name })` and `mqttSink(client, topic)` are sinks too.
const archived = await new Promise((resolve) =>
  readings.archive({}, { write: async (batch) => resolve(batch) }),
);
console.log(`Archived: ${archived.map(({ value }) => value.room).join(', ')}`);

const farm = store.masterWorker('means');
farm.work(async (day) => day.reduce((sum, co2) => sum + co2) / day.length, { workers: 2 });
const means = await farm.run('this week', [[500, 700], [900, 1500], [450]]);
console.log(`Means: ${means.join(', ')}`);

await store.close();
