import { setFlagsFromString } from 'node:v8';
import { workerData } from 'node:worker_threads';
import { serve } from '../../store/sqlite/serve.ts';
import { summariseRooms } from './roll-up.ts';

// The optimising WebAssembly compiler would hold about 60 MB for good, and gains nothing here. The flags are
// the whole process's, so the library leaves them alone, and they must be set before SQLite loads.
setFlagsFromString('--liftoff-only --no-wasm-tier-up --no-wasm-dynamic-tiering');
const { DatabaseFile } = await import('../../store/sqlite/database-file.ts');

// The service's storage thread: the store's own, which knows nothing of rooms, told how to sum them up.
serve(new DatabaseFile(workerData as string, summariseRooms));
