import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  // Test cases are inputs, and some are wrong on purpose.
  globalIgnores(["target/", "crates/*/tests/", "examples/**/coverage/"]),
  js.configs.recommended,
  typescript.configs.strict,
  { files: ["**/*.{js,cjs,mjs}"], languageOptions: { globals: globals.node } },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
);
