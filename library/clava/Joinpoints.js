export * from "weft:classes";
