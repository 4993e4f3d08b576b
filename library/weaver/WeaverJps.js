// The older name of Query.
export { default } from "./Query.js";
