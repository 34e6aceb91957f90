import { execFileSync } from 'node:child_process';

/** Tests run the built command and the built storage thread, so both must be fresh. */
export default function build() {
  execFileSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' });
}
