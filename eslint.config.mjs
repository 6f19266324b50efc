import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

export default defineConfig([
  globalIgnores(["**/vendor/", "**/bundles/", "**/dist/", ".venv/", "build/", "storage/"]),
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    // Functions of tasks: the crawler calls them, and legacy ones are ES5.
    files: ["examples/*.js"],
    ignores: ["examples/search_index.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-var": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
  {
    files: ["**/*.mjs", "tests/js/**/*.js"],
    languageOptions: { globals: globals.node },
  },
]);
