import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const MAX_BOOT_MS = 180_000;

const KERNEL_ARGUMENTS = [
  'console=ttyAMA0 quiet panic=-1 mitigations=off cryptomgr.notests systemd.wants=shell.service',
  // Writeback by control group would save small unsynced files at once, and so soften a power cut.
  'cgroup_disable=memory',
  ...['ldconfig', 'systemd-journal-catalog-update', 'getty-static', 'serial-getty@ttyAMA0'].map(
    (name) => `systemd.mask=${name}.service`,
  ),
].join(' ');

const MACHINE = `-M virt -cpu cortex-a72 -smp 1 -m 1024 -nic none -display none -monitor none -no-reboot
  -kernel kernel -initrd initrd -serial file:console.log
  -drive file=root.img,format=raw,if=virtio -drive file=product.img,format=raw,if=virtio,readonly=on
  -device virtio-serial -chardev stdio,id=shell,signal=off -device virtserialport,chardev=shell
  -chardev socket,id=sensor,path=sensor.sock -device pci-serial,chardev=sensor
  -trace pl061_set_output -D pins.log`;

/** A QEMU machine with no network, booted from the disks in a folder. */
export class Guest {
  private readonly qemu: ChildProcess;
  private readonly lines: AsyncIterator<string>;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly folder: string) {
    const command = ['qemu-system-aarch64', ...MACHINE.split(/\s+/), '-append', KERNEL_ARGUMENTS];
    this.qemu = spawn('nice', command, { cwd: folder, stdio: ['pipe', 'pipe', 'inherit'] });
    this.lines = createInterface(this.qemu.stdout)[Symbol.asyncIterator]();
    const bootLimit = setTimeout(() => this.qemu.kill('SIGKILL'), MAX_BOOT_MS);
    this.turn = this.answer().finally(() => clearTimeout(bootLimit));
  }

  /** Runs bash as root once the guest has booted, and returns both outputs. Throws at the first failure. */
  run(script: string): Promise<string> {
    const result = this.turn.then(() => {
      this.qemu.stdin.write(`${script.replaceAll('\\', '\\\\').replaceAll('\n', '\\n')}\n`);
      return this.answer(script);
    });
    this.turn = result.catch(() => {});
    return result;
  }

  write(path: string, text: string): Promise<string> {
    return this.run(`mkdir -p "$(dirname ${path})"; cat >${path} <<'END'\n${text}\nEND`);
  }

  /** Each change on the pins of the machine's GPIO controller, as QEMU sees it from outside. */
  pinChanges(): { pin: number; level: number }[] {
    const trace = readFileSync(join(this.folder, 'pins.log'), 'utf8');
    return [...trace.matchAll(/setting output (\d) to (\d)/g)].map(([, pin, level]) => {
      return { pin: Number(pin), level: Number(level) };
    });
  }

  /** Whatever the guest has not written to its disk is lost. */
  async cutPower(): Promise<void> {
    if (this.qemu.kill('SIGKILL')) await once(this.qemu, 'exit');
  }

  private async answer(script = 'The boot'): Promise<string> {
    let output = '';
    for (let line = await this.lines.next(); !line.done; line = await this.lines.next()) {
      const [text, status] = line.value.split('\x1e');
      output += `${text}\n`;
      if (status === '0') return output.trim();
      if (status) throw new Error(`${script}\nended with ${status}:\n${output}`);
    }
    throw new Error(
      `The guest ended:\n${readFileSync(join(this.folder, 'console.log'), 'utf8').slice(-3000)}`,
    );
  }
}
