import { closeSync, fstatSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, PROJECT_FOLDER, Program, temporaryFolder } from '../support/processes.ts';

const IMPORTS = `import * as systemd from './src/service/systemd-notify.ts';
  import { writeLogLine } from './src/service/systemd-journal.ts';`;

async function run(code: string, env: NodeJS.ProcessEnv, wrapper: string[] = []): Promise<Program> {
  const node = [process.execPath, '--import', 'tsx', '--input-type=module', '--eval', IMPORTS + code];
  const program = new Program([...wrapper, ...node], { cwd: PROJECT_FOLDER, env });
  expect(await program.exited).toBe(0);
  return program;
}

/** Prints each datagram as a line of JSON, or else reads none. */
async function listen(path: string, isDeaf = false): Promise<Program> {
  const script = `import json, socket, sys, time
s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
s.bind(sys.argv[1].replace('@', '\\0'))
print('bound', file=sys.stderr)
while True: ${isDeaf ? 'time.sleep(60)' : 'print(json.dumps(s.recv(4096).decode()))'}`;
  const listener = new Program(['python3', '-uc', script, path]);
  await listener.logged(/bound/);
  return listener;
}

test.each(['', '@'])('each state is one datagram to %s/path, and a stop is final', async (prefix) => {
  const NOTIFY_SOCKET = prefix + join(temporaryFolder(), 'notify');
  const listener = await listen(NOTIFY_SOCKET);
  const calls = `systemd.ready(); systemd.feedWatchdog(); systemd.status('2 rooms\\nREADY=1'); systemd.reloading();
    systemd.stopping(); systemd.feedWatchdog(); systemd.ready(); systemd.extendTimeout(1500);`;
  await run(calls, { NOTIFY_SOCKET });
  await eventually(() =>
    expect(
      listener.stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual([
      'READY=1',
      'WATCHDOG=1',
      'STATUS=2 rooms READY=1',
      expect.stringMatching(/^RELOADING=1\nMONOTONIC_USEC=\d+$/),
      'STOPPING=1',
      'EXTEND_TIMEOUT_USEC=1500000',
    ]),
  );
});

test('a listener that has stopped reading holds nothing up, and is logged once', async () => {
  const NOTIFY_SOCKET = join(temporaryFolder(), 'notify');
  await listen(NOTIFY_SOCKET, true);
  const { stderr } = await run('for (let i = 0; i < 2000; i++) systemd.feedWatchdog();', { NOTIFY_SOCKET });
  expect(stderr).toBe('Warning: Cannot report to systemd: EAGAIN from sendto\n');
});

test('outside systemd, nothing is loaded or said', async () => {
  const code = `systemd.ready(); console.log(process.report.getReport().sharedObjects.join());`;
  const { stdout, stderr } = await run(code, { NOTIFY_SOCKET: undefined });
  expect(stdout).toContain('libc.so');
  expect(stdout).not.toContain('koffi');
  expect(stderr).toBe('');
});

test('each line has its priority, but only on the stream that the journal named', async () => {
  const file = join(temporaryFolder(), 'journal');
  const descriptor = openSync(file, 'w');
  const { dev, ino } = fstatSync(descriptor, { bigint: true });
  closeSync(descriptor);
  const env = { JOURNAL_STREAM: `${dev}:${ino}` };
  const code = `writeLogLine('warn', 'one\\n<0>two'); writeLogLine('info', 'three');`;
  await run(code, env, ['sh', '-c', 'exec "$@" 2>"$0"', file]);
  expect(readFileSync(file, 'utf8')).toBe('<4>one\n<4><0>two\n<6>three\n');
  expect((await run(code, env)).stderr).toBe('Warning: one\n<0>two\nthree\n');
});
