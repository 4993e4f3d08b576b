export { default } from "../approximation/Perforation.js";
