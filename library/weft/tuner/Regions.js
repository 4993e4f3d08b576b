// The memory that `.check` compares: "total", "*sum", "out[w * h]", "rows[h][w]" or a whole container.
import { operand } from "./Code.js";
import { parse } from "./Expression.js";
import { numbersAt, typesAt } from "./Inputs.js";
import { primitives } from "./Primitives.js";

/** @typedef {import("./Mistakes.js").Written} Written */

/** @param {Written} region */
export function shapeOf(region) {
  let base = parse(region);
  const counts = [];
  for (; base.operator === "["; base = base.operands[0]) counts.unshift(base.operands[1].text);
  return { ...region, base: base.operator === "opaque" ? base.text : operand(base.text), counts };
}

/**
 * Statements that name the regions to the runtime.
 * @param {import("./Primitives.js").SiteFacts} facts
 * @param {Written[]} regions
 * @param {string} call The weft_call.
 * @param {import("./ErrorBound.js").default} [bound] Says how each is compared, if not bit for bit.
 */
export function checkStatements({ site, kind, carried }, regions, call, bound) {
  const shapes = regions.map(shapeOf);
  const role = "checked region";
  const zeros = (/** @type {number} */ count) => "[0]".repeat(count);
  // What was written, what holds its last dimension, and one element.
  const types = typesAt(
    site,
    shapes.flatMap(({ text, at, base, counts }) =>
      [text, base + zeros(Math.max(counts.length - 1, 0)), base + zeros(counts.length)].map((one) => ({
        text: one,
        at,
        role,
      })),
    ),
  );
  numbersAt(
    site,
    shapes.flatMap(({ counts, at }) => counts.map((text) => ({ text, at, role: "length" }))),
  );

  const statements = shapes.map(({ text, at, base, counts }, index) => {
    const [, holder, element] = types.slice(3 * index);
    const isWhole = counts.length === 0 && element.kind === "sequence";
    const fail = (/** @type {string} */ reason, help = "") =>
      new StrategyError(`can't check '${text}': ${reason}`, { location: at, help });
    if (counts.length === 0 && element.kind === "pointer")
      throw fail(
        "it is a pointer, whose length is unknown",
        `give the length, as in '${base}[n]', or write '*${base}'`,
      );
    if (element.isConst) throw fail("it is const, so the site doesn't write it");
    if (!element.isObject) throw fail("it names no object");
    if (!element.isTrivial) throw fail(`a '${element.spelling}' can't be compared and restored as bytes`);
    if (kind === "function" && !isWhole && counts.length === 0 && element.isCopy)
      throw fail("it is the function's own copy of an argument");
    if (counts.length === 0 && element.kind === "dependent") return `weft_check_object(${call}, ${base}, 0);`;
    if (counts.length === 0 && !isWhole) return `weft_check(${call}, &${base}, sizeof ${base});`;

    const indices = counts.slice(0, -1).map(() => primitives.freshName("row"));
    const row = base + indices.map((name) => `[${name}]`).join("");
    const start = holder.kind === "sequence" ? `${row}.data()` : row;
    const statement = `WEFT_CHECK_ARRAY(${call}, ${start}, ${isWhole ? `${row}.size()` : counts.at(-1)});`;
    return indices.reduceRight(
      (inner, name, level) =>
        `{ weft_integer ${name}; for (${name} = 0; ${name} < WEFT_COUNT(${counts[level]}); ++${name}) ${inner} }`,
      statement,
    );
  });
  const unnamed = carried.filter((name) => !regions.some(({ text }) => text === name));
  statements.push(...unnamed.map((name) => `weft_check(${call}, &${name}, sizeof ${name});`));
  if (!bound) return statements;
  const locals = unnamed.map((text) => ({ text, at: bound.constraint.at, role }));
  const manners = [
    ...shapes.map((shape, index) => bound.comparing(call, shape, types[3 * index + 2], shape.base + zeros(shape.counts.length))),
    ...typesAt(site, locals).map((type, index) => bound.comparing(call, locals[index], type, locals[index].text)),
  ];
  const rest = bound.results ? [] : [`weft_compare_as(${call}, WEFT_BYTES);`];
  return [...statements.flatMap((statement, index) => [manners[index], statement]), ...rest];
}
