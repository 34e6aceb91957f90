// A file is copied to two disks, and each copy is uploaded. Run: node examples/lifecycle/backup.js
import { Registry } from 'casement/lifecycle';

const registry = new Registry()
  .define({
    name: 'File',
    places: ['copied', 'handed'],
    transitions: {
      replicate: { from: 'Created', to: { copied: 2 } },
      upload: { from: 'copied', to: 'handed', starts: 'Upload' },
      remove: { from: { handed: 2 }, to: 'Terminated' },
    },
  })
  .define({ name: 'Upload', places: [], transitions: { finish: { from: 'Created', to: 'Terminated' } } });

registry.trace(console.log);
registry.subscribe({ system: 'Upload', guard: ({ inputs }) => inputs[0].tags.megabytes > 100 }, ({ item }) =>
  console.log(`  The large upload ${item} is done.`),
);

const file = { system: 'File', item: 'march.csv' };
registry.publish({ ...file, transition: 'replicate', tags: { megabytes: 250 } });
registry.publish({ ...file, transition: 'upload', replica: 2, newItem: 'to-paris' });
registry.publish({ ...file, transition: 'upload', newItem: 'to-lyon' });
for (const upload of registry.derivedFrom(file)) registry.publish({ ...upload, transition: 'finish' });
registry.publish({ ...file, transition: 'remove' });
console.log(`Files left: ${registry.items('File').length}`);
