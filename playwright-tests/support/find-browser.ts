// For scripts/setup: succeeds if the tests will find a browser.
import { findBrowser } from "./browser";

process.exit(findBrowser() ? 0 : 1);
