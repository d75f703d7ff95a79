export default function (pi) {
  function tell(ctx, text) {
    if (ctx.hasUI) ctx.ui.notify(text, "info");
    else console.error(text);
  }

  async function ask(hook, ctx, fields) {
    const answer = await relay(hook, {
      cwd: ctx.cwd,
      session_id: ctx.sessionManager.getSessionId(),
      transcript_path: ctx.sessionManager.getSessionFile(),
      ...fields,
    });
    if (answer.notice) tell(ctx, answer.notice);
    return answer;
  }

  const message = (content) => ({ customType: "plantrack", content, display: false });
  const callOf = (event) => ({
    tool_name: event.toolName,
    tool_input: event.input,
    tool_use_id: event.toolCallId,
  });

  /** Whether the text was a command of PlanTrack's. */
  async function onPrompt(prompt, ctx) {
    const { context, refusal } = await ask("hook-prompt", ctx, { prompt });
    if (refusal) tell(ctx, refusal);
    if (context) pi.sendMessage(message(context), { triggerTurn: false });
    return Boolean(refusal);
  }

  async function giveBlock(ctx, source) {
    const { context } = await ask("hook-context", ctx, { source });
    if (context) pi.sendMessage(message(context), { triggerTurn: false });
  }

  // The block waits for the first request, so that a session with none leaves no transcript.
  let isBriefed = false;
  pi.on("session_start", () => {
    isBriefed = false;
  });
  pi.on("before_agent_start", async (_, ctx) => {
    if (isBriefed) return;
    isBriefed = true;
    const { context } = await ask("hook-context", ctx, { source: "startup" });
    if (context) return { message: message(context) };
  });
  pi.on("session_compact", async (_, ctx) => {
    await ask("hook-precompact", ctx);
    await giveBlock(ctx, "compact");
  });
  pi.on("session_shutdown", async (_, ctx) => {
    await ask("hook-end", ctx);
  });

  pi.registerCommand("pt", {
    description: SETUP.description,
    async handler(words, ctx) {
      if (!(await onPrompt(`/pt ${words}`, ctx))) tell(ctx, `${SETUP.unsaved} ${words}`);
    },
  });
  pi.on("input", async (event, ctx) => {
    if (event.source === "extension") return; // Another extension may not speak for the person.
    if (await onPrompt(event.text, ctx)) return { action: "handled" };
  });

  pi.on("tool_call", async (event, ctx) => {
    if (!isWatched(event.toolName)) return;
    const { refusal } = await ask("hook-guard", ctx, callOf(event));
    if (refusal) return { block: true, reason: refusal };
  });
  pi.on("tool_result", async (event, ctx) => {
    if (!isWatched(event.toolName)) return;
    const output = textOf(event.content);
    const result = event.isError ? { error: output || "failed" } : { output, exit: 0 };
    const { context } = await ask("hook-filelog", ctx, { ...callOf(event), tool_response: result });
    if (!context) return;
    const content = [...event.content, { type: "text", text: context }];
    return { content, structuredContent: event.structuredContent };
  });

  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.outcome !== "completed") return;
    const { refusal } = await ask("hook-stop", ctx);
    if (!refusal) return;
    const entry = { type: "custom_message", ...message(refusal) };
    return { entries: [...event.entries, entry], continue: true };
  });
}
