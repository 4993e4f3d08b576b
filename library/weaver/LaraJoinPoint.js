import { classes } from "../core/JoinPoints.js";

/** Clava's name for the class of all join points. */
export const LaraJoinPoint = classes.Joinpoint;
