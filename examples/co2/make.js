// Makes the values, and tags the token with them for the next handler.
import { createInterface } from 'node:readline';

for await (const line of createInterface({ input: process.stdin })) {
  const values = Array.from({ length: 10 }, (_, index) => 2 * index);
  console.log(JSON.stringify({ id: JSON.parse(line).id, result: values, tags: { values } }));
}
