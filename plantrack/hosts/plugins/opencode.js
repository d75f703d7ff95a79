/** What 1.x and 2.x have in common. `host` has `folder`, `parentOf(id)` and `tell(id, text)`. */
function sessionsOf(host) {
  const parents = new Map();
  const blocks = new Map();
  const open = new Map(); // the main sessions, and whether each is at work

  /** A subagent is a session of its own here, and part of its parent's for PlanTrack. */
  async function mainOf(id) {
    if (!parents.has(id)) parents.set(id, await host.parentOf(id).catch(() => undefined));
    return parents.get(id) ? mainOf(parents.get(id)) : id;
  }

  async function ask(hook, id, fields) {
    const main = await mainOf(id);
    const who = { session_id: main, agent_id: main === id ? "" : id };
    const answer = await relay(hook, { cwd: host.folder, ...who, ...fields });
    if (answer.notice) await host.tell(main, answer.notice).catch(() => {});
    return answer;
  }

  async function isMain(id) {
    return id === (await mainOf(id));
  }

  async function end(id) {
    open.delete(id);
    await ask("hook-end", id);
  }

  return {
    ask,
    mainOf,
    async onPrompt(id, prompt) {
      if (!(await isMain(id))) return {};
      // OpenCode never says that a session was left. One that goes on opens again.
      for (const [other, isBusy] of open) if (other !== id && !isBusy) await end(other);
      const answer = await ask("hook-prompt", id, { prompt });
      open.set(id, open.get(id) || !answer.refusal);
      return answer;
    },
    /** It stays the same from request to request, which keeps the model's cache. */
    async block(id) {
      const hook = (await isMain(id)) ? "hook-context" : "hook-subagent";
      if (!blocks.has(id)) blocks.set(id, ask(hook, id, { source: "startup" }));
      return (await blocks.get(id)).context;
    },
    async onCompaction(id) {
      if (!(await isMain(id))) return;
      await ask("hook-precompact", id);
      blocks.set(id, ask("hook-context", id, { source: "compact" }));
    },
    async beforeTool(id, call) {
      const { refusal } = isWatched(call.tool_name) ? await ask("hook-guard", id, call) : {};
      if (refusal) throw new Error(refusal);
    },
    async afterTool(id, call, result) {
      if (!isWatched(call.tool_name)) return;
      return (await ask("hook-filelog", id, { ...call, tool_response: result })).context;
    },
    /** What the agent must hear before it may stop. */
    async onStop(id) {
      return (await isMain(id)) ? (await ask("hook-stop", id)).refusal : undefined;
    },
    onIdle(id) {
      if (open.has(id)) open.set(id, false);
    },
    async endAll() {
      await Promise.all([...open.keys()].map(end));
    },
  };
}

/** OpenCode 1.x. */
async function server({ client, directory }) {
  const isHeadless = process.argv.includes("run");
  async function tell(_, message) {
    if (isHeadless) console.error(message);
    else await client.tui.showToast({ body: { message, variant: "info", duration: 15000 } });
  }
  const sessions = sessionsOf({
    folder: directory,
    parentOf: async (id) => (await client.session.get({ path: { id } })).data.parentID,
    tell,
  });
  const callOf = (input, args) => ({
    tool_name: input.tool,
    tool_input: args,
    tool_use_id: input.callID,
  });
  const addedTo = ({ id, sessionID }, text) => ({
    id: `prt_plantrack${id}`,
    messageID: id,
    sessionID,
    type: "text",
    text,
    synthetic: true,
  });
  const turns = new Map(); // by session, the message that began a turn which may still end well
  let stopping = Promise.resolve();

  async function onIdle(id) {
    const turn = turns.get(id);
    turns.delete(id);
    sessions.onIdle(id);
    const text = turn && (await sessions.onStop(id));
    if (!text) return;
    const parts = [{ type: "text", text, synthetic: true }];
    const body = { agent: turn.agent, model: turn.model, variant: turn.model?.variant, parts };
    await client.session.prompt({ path: { id }, body });
  }

  return {
    async config(config) {
      const pt = { description: SETUP.description, template: "/pt $ARGUMENTS" };
      config.command = { pt, ...config.command };
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = textOf(parts.filter((part) => part.type === "text" && !part.synthetic));
      const { context, refusal } = typed ? await sessions.onPrompt(sessionID, typed) : {};
      if (refusal) {
        // Only an error keeps a prompt from the model. Our toast replaces the one that it causes.
        setTimeout(() => tell(sessionID, refusal).catch(() => {}), isHeadless ? 0 : 300);
        throw new Error(refusal);
      }
      if (context) parts.push(addedTo(message, context));
      turns.set(sessionID, message);
    },
    async "experimental.chat.messages.transform"(_, { messages: [first] }) {
      const block = first && (await sessions.block(first.info.sessionID));
      if (block) first.parts.unshift(addedTo(first.info, block));
    },
    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.OPENCODE_SESSION_ID = await sessions.mainOf(sessionID);
    },
    async "tool.execute.before"(input, { args }) {
      await sessions.beforeTool(input.sessionID, callOf(input, args));
    },
    async "tool.execute.after"(input, output) {
      const result = { output: output?.output, exit: output?.metadata?.exit };
      const context = await sessions.afterTool(input.sessionID, callOf(input, input.args), result);
      if (context) output.output += `\n\n${context}`;
    },
    async "experimental.session.compacting"({ sessionID }) {
      await sessions.onCompaction(sessionID);
    },
    async event({ event: { type, properties } }) {
      if (type === "session.error") turns.delete(properties.sessionID);
      if (type !== "session.idle") return;
      stopping = Promise.allSettled([stopping, onIdle(properties.sessionID)]);
    },
    async dispose() {
      await stopping;
      await sessions.endAll();
    },
  };
}

/** What we tell the person is a message with no text, which some models' APIs would refuse. */
function dropEmpty(messages) {
  const isEmpty = ({ role, content }) =>
    role === "user" && Array.isArray(content) && content.every((part) => part.text === "");
  messages?.splice(0, Infinity, ...messages.filter((message) => !isEmpty(message)));
}

/** OpenCode 2.x. */
async function setup(ctx) {
  if (!ctx.session) return; // 1.x calls this too.
  const add = (sessionID, fields) => ctx.session.synthetic({ sessionID, ...fields });
  const held = new Map(); // by session at work, what the person is told when it has finished

  /** A message with no text is for the person alone, but it would make a busy agent go on. */
  async function tell(id, description) {
    if (held.has(id)) held.get(id).push(description);
    else await add(id, { text: "", description, resume: false });
  }
  const sessions = sessionsOf({
    folder: ctx.location.directory,
    parentOf: async (sessionID) => (await ctx.session.get({ sessionID })).parentID,
    tell,
  });
  const callOf = (event) => ({
    tool_name: event.tool,
    tool_input: event.input,
    tool_use_id: event.id,
  });
  const inBackground = new Map(); // by its shell's id, the call that started a command
  const exits = new Map(); // by shell, the status of the latest commands

  /** Report the background commands that have ended. Returns what the agent is to be told. */
  async function reportExits(id) {
    const said = [];
    for (const [shell, event] of inBackground) {
      if (event.sessionID !== id || !exits.has(shell)) continue;
      inBackground.delete(shell);
      said.push(await sessions.afterTool(id, callOf(event), { exit: exits.get(shell) }));
    }
    return said.filter(Boolean);
  }

  async function onEvent({ type, data }) {
    if (type === "shell.exited") {
      exits.set(data.id, data.exit);
      if (exits.size > 1000) exits.delete(exits.keys().next().value);
    } else if (type === "session.execution.started") {
      if (!held.has(data.sessionID)) held.set(data.sessionID, []);
    } else if (type.startsWith("session.execution.")) {
      const texts = held.get(data.sessionID) ?? [];
      held.delete(data.sessionID);
      sessions.onIdle(data.sessionID);
      for (const text of texts) await tell(data.sessionID, text);
    }
  }
  (async () => {
    for await (const event of ctx.event.subscribe()) await onEvent(event).catch(() => {});
  })().catch(() => {});

  await ctx.command.transform((commands) =>
    commands.add({
      name: "pt",
      description: SETUP.description,
      async execute({ sessionID, prompt }) {
        const { refusal } = await sessions.onPrompt(sessionID, `/pt ${prompt.text}`);
        await tell(sessionID, refusal || `${SETUP.unsaved} ${prompt.text}`);
      },
    }),
  );
  await ctx.session.hook("prompt", async ({ sessionID, prompt }) => {
    const { context, refusal } = await sessions.onPrompt(sessionID, prompt.text);
    if (refusal) {
      await tell(sessionID, refusal);
      throw new Error(refusal); // Only an error keeps a prompt from the model.
    }
    if (context) await add(sessionID, { text: context, resume: false });
  });
  await ctx.session.hook("context", async ({ sessionID, system, messages }) => {
    dropEmpty(messages);
    const texts = [await sessions.block(sessionID), ...(await reportExits(sessionID))];
    for (const text of texts.filter(Boolean)) system.push({ type: "text", text });
  });
  await ctx.session.hook("compaction", ({ sessionID, messages }) => {
    dropEmpty(messages);
    return sessions.onCompaction(sessionID);
  });
  await ctx.session.hook("experimental.idle", async ({ sessionID }) => {
    const text = await sessions.onStop(sessionID);
    if (text) await add(sessionID, { text });
  });
  await ctx.tool.hook("execute.before", (event) =>
    sessions.beforeTool(event.sessionID, callOf(event)),
  );
  await ctx.tool.hook("execute.after", async (event) => {
    const { content, metadata } = event.result ?? {};
    const shell = metadata?.status === "running" ? metadata.shellID : undefined;
    if (shell) inBackground.set(shell, event);
    const result = { output: textOf(content), exit: metadata?.exit, error: event.error?.message };
    const text = await sessions.afterTool(event.sessionID, callOf(event), { ...result, shell });
    if (text && Array.isArray(content)) {
      event.result = { ...event.result, content: [...content, { type: "text", text }] };
    } else if (text) {
      await add(event.sessionID, { text, resume: false });
    }
  });
  return sessions.endAll;
}

export default { id: "plantrack", server, setup };
