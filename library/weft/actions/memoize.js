export { default } from "../memo/Memoization.js";
