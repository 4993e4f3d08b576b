import host from "weft:host";

/** Makes code that is in no file yet, and types. docs/join-points.md lists the functions. */
export default new Proxy(host.model, {
  get(functions, name) {
    if (typeof name === "symbol" || name in functions || name === "then") return Reflect.get(functions, name);
    throw new StrategyError(`ClavaJoinPoints has no function '${name}'`, {
      help: host.didYouMean(name, Object.keys(functions)) || "stmtLiteral, exprLiteral and typeLiteral make any code from text",
    });
  },
});
