// Preloaded into a process whose /sys/class/gpio is plain files, does the kernel's part after each write:
// exports lines, applies directions, and appends every level driven to $GPIO_RIG_LOG.
const fs = require('node:fs');
const { basename, dirname, join } = require('node:path');

const GPIO_FOLDER = '/sys/class/gpio';
const { openSync, writeFileSync, writeSync } = fs;
const valueFiles = new Map();
let isKernel = false;

function asKernel(work) {
  if (isKernel) return;
  isKernel = true;
  try {
    work();
  } finally {
    isKernel = false;
  }
}

function drive(lineFolder, level) {
  writeFileSync(join(lineFolder, 'value'), level, { flag: 'r+' });
  fs.appendFileSync(process.env.GPIO_RIG_LOG, `${basename(lineFolder).replace('gpio', '')} ${level}\n`);
}

function exportLine(number) {
  const lineFolder = join(GPIO_FOLDER, `gpio${number}`);
  fs.mkdirSync(lineFolder);
  for (const [name, text] of Object.entries({ direction: 'in', edge: 'none', active_low: '0', value: '0' })) {
    writeFileSync(join(lineFolder, name), text);
  }
}

function afterWrite(path, text) {
  if (basename(path) === 'export') exportLine(text);
  if (basename(path) === 'active_low' && text !== '0') throw new Error('This rig does not invert levels');
  // As in the kernel, "out" means "low".
  if (basename(path) === 'direction' && text !== 'in') drive(dirname(path), text === 'high' ? '1' : '0');
}

fs.writeFileSync = (path, data, ...rest) => {
  writeFileSync(path, data, ...rest);
  if (String(path).startsWith(GPIO_FOLDER)) asKernel(() => afterWrite(path, String(data)));
};

fs.openSync = (path, ...rest) => {
  const descriptor = openSync(path, ...rest);
  if (/^\/sys\/class\/gpio\/.*\/value$/.test(path)) valueFiles.set(descriptor, path);
  else valueFiles.delete(descriptor);
  return descriptor;
};

fs.writeSync = (descriptor, data, ...rest) => {
  const path = valueFiles.get(descriptor);
  if (path === undefined || isKernel) return writeSync(descriptor, data, ...rest);
  if (fs.fstatSync(descriptor).nlink === 0) {
    throw Object.assign(new Error('ENODEV: no such device, write'), { code: 'ENODEV' });
  }
  asKernel(() => drive(dirname(path), String(data)));
  return 1;
};
