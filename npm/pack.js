// Packs two npm packages into a folder: `hookwright`, which is the launcher, and this platform's, which is the binary.
// Neither has an install script. Usage: node npm/pack.js BINARY FOLDER

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"];

const checkout = fileURLToPath(new URL("..", import.meta.url));
const [binary, folder] = process.argv.slice(2).map((path) => resolve(path));
const platform = `${process.platform}-${process.arch}`;
if (!folder) throw new Error("usage: node npm/pack.js BINARY FOLDER");
if (!PLATFORMS.includes(platform)) throw new Error(`there is no npm package for ${platform}`);

const metadata = execFileSync("cargo", ["metadata", "--no-deps", "--format-version=1"], { cwd: checkout });
/** @type {{ version: string, description: string, license: string, keywords: string[] }} */
const { version, description, license, keywords } = JSON.parse(metadata.toString()).packages[0];

/**
 * @param {object} manifest
 * @param {Record<string, string>} files Each file's source in the checkout, by its name in the package.
 */
function pack(manifest, files) {
  const stage = mkdtempSync(join(tmpdir(), "hookwright-npm-"));
  try {
    const all = { ...files, "LICENSE-APACHE": "LICENSE-APACHE", "LICENSE-MIT": "LICENSE-MIT" };
    for (const [name, source] of Object.entries(all)) copyFileSync(resolve(checkout, source), join(stage, name));
    writeFileSync(join(stage, "package.json"), `${JSON.stringify({ ...manifest, version, license }, null, 2)}\n`);
    execFileSync("npm", ["pack", "--silent", "--pack-destination", folder], { cwd: stage, stdio: "inherit" });
  } finally {
    rmSync(stage, { recursive: true });
  }
}

pack(
  {
    name: "hookwright",
    description,
    keywords,
    type: "module",
    bin: { hookwright: "launcher.js" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(PLATFORMS.map((name) => [`@hookwright/${name}`, version])),
  },
  { "launcher.js": "npm/launcher.js", "README.md": "README.md" },
);

pack(
  {
    name: `@hookwright/${platform}`,
    description: `The binary of hookwright for ${platform}`,
    os: [process.platform],
    cpu: [process.arch],
    // Yarn would otherwise leave the binary in a zip file, where it cannot be started.
    preferUnplugged: true,
  },
  { hookwright: binary },
);
