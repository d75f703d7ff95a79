import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Whether the hooks want to hear of this tool. */
function isWatched(tool) {
  return SETUP.tools.includes(tool);
}

/**
 * Pass an event to PlanTrack's engine, which decides everything. Its answer may hold `context` for
 * the model, a `notice` for the person, and a `refusal`. Whatever fails, the answer is empty.
 */
function relay(hook, payload) {
  return new Promise((resolve, reject) => {
    const child = spawn("git", [...SETUP.git, hook, SETUP.host], {
      cwd: ROOT,
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    const timer = setTimeout(() => {
      child.kill();
      child.stdout.destroy();
      reject();
    }, SETUP.seconds[hook] * 1000);
    const printed = [];
    child.on("error", reject);
    child.on("close", () => {
      clearTimeout(timer);
      resolve(Buffer.concat(printed).toString());
    });
    child.stdout.on("data", (data) => printed.push(data));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  })
    .then((text) => ({ ...JSON.parse(text) }))
    .catch(() => ({}));
}

function textOf(content) {
  return Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : content;
}
