import { CASEMENT } from './installation.ts';
import { eventually, Program } from './processes.ts';

/** Resolves to the page's address. The school has run since Monday 22 March 2027, and it is now 08:40 on Thursday. */
export async function startDemo(speed = 1): Promise<string> {
  const demo = new Program([...CASEMENT, 'demo', '--port', '0', '--speed', String(speed)]);
  return eventually(() => (/web page is at (\S+)\n/.exec(demo.stdout) as RegExpExecArray)[1] as string);
}
