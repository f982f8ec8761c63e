import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  // Test cases are inputs, and some are wrong on purpose.
  globalIgnores(["target/", "crates/*/tests/", "examples/**/coverage/"]),
  // scripts/dashboard writes these.
  globalIgnores(["crates/knockon/dashboard/", "web/src/api/schema.ts"]),
  globalIgnores(["editor/dist/", "editor/dist-test/"]),
  js.configs.recommended,
  typescript.configs.strict,
  { files: ["**/*.{js,cjs,mjs}"], languageOptions: { globals: globals.node } },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
);
