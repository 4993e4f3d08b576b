import js from "@eslint/js";

export default [
  { ignores: ["build/", "**/Inputs/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  // tsc checks the library's names, against the declarations of what the host provides.
  { files: ["library/**"], rules: { "no-undef": "off" } },
];
