import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["target", "dist", ".tools", "test-results", "playwright-report"] },
  js.configs.recommended,
  typescript.configs.recommended,
  // tsc knows the globals of each scope.
  { rules: { "no-undef": "off" } },
  {
    files: ["playwright-tests/**/*.ts", "benchmarks/**/*.ts"],
    languageOptions: { parserOptions: { projectService: true } },
    // An expectation that is not awaited cannot fail.
    rules: { "@typescript-eslint/no-floating-promises": "error" },
  },
);
