import host from "weft:host";

import { flagWords } from "../flags/Words.js";

/**
 * `$program.addFlags(...)`: each goes to the compiler, the linker or both, as on a command line that does both.
 * @param {Program} $program
 * @param {...(string | string[])} flags
 */
export default function addFlags($program, ...flags) {
  for (const flag of flagWords(flags)) {
    if (!/^-(l|L|Wl,|static|fuse-ld)/.test(flag)) host.model.requireCompileFlag(flag);
    if (/^-(l|L|Wl,|static|f|m(?!llvm)|O|pthread)/.test(flag)) $program.addExtraLib(flag);
  }
}
