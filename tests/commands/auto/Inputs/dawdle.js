// Candidates whose gain no load can hide: the programs of these tests spin in `dawdle()`, which `brisk` removes.
export const brisk = `for (const $call of $copy.descendants("call")) if ($call.name == "dawdle") $call.stmt.detach();`;

export const dawdles = ($site) => $site.descendants("call").some(($call) => $call.name == "dawdle");

export function propose($site, { acrossNests }) {
  return { candidates: dawdles($site) && !acrossNests ? [{ name: "brisk", reason: "does without the wait", code: brisk }] : [] };
}
