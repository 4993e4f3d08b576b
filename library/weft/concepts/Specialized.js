/** The functions that code is generated from at run time. @type {FunctionJp[]} */
export const specialized = [];

/** Those and all that they call, by `astId`: a mark there would keep the generator from optimizing. */
export function generatedCode() {
  const functions = new Map(specialized.map(($function) => [$function.astId, $function]));
  for (const $function of functions.values())
    for (const { definition } of $function.descendants("call")) if (definition) functions.set(definition.astId, definition);
  return new Set(functions.keys());
}
