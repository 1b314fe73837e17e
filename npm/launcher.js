#!/usr/bin/env node
// The `hookwright` command of the npm package. It starts the binary in this platform's own package, which npm chose
// among the optional dependencies. Hooks do not pay for Node's start: `hookwright install` registers the binary.

import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const platform = `${process.platform}-${process.arch}`;
const platformPackage = `@hookwright/${platform}`;

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`hookwright: ${message}`);
  // A client would take a hook's failure for a verdict.
  process.exit(process.argv[2] === "hook" ? 0 : 1);
}

/** @returns {string} */
function findBinary() {
  try {
    return require.resolve(`${platformPackage}/hookwright`);
  } catch {
    /** @type {{ optionalDependencies: Record<string, string> }} */
    const { optionalDependencies } = require("./package.json");
    return platformPackage in optionalDependencies
      ? fail(`${platformPackage} is not installed. Install hookwright again, with its optional dependencies.`)
      : fail(`there is no build for ${platform}. It runs on Linux and macOS, on x64 and arm64, and in WSL.`);
  }
}

const binary = findBinary();
const { error, signal, status } = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
if (error) fail(`cannot start ${binary}: ${error.message}`);
if (signal) process.kill(process.pid, signal);
process.exit(status ?? 1);
