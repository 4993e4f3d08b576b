export { default } from "../approximation/Precision.js";
