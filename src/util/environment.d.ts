// The variables that the product reads, besides those that stand for a flag or a key of the config file.

/** These are credentials. The config file has no place for an API key. */
interface KeyVariables {
  /** The API key of an embeddings endpoint. */
  STILLTRUE_EMBEDDER_KEY?: string;
  /** The API key of the language model's endpoint. */
  STILLTRUE_LLM_KEY?: string;
  /** The password of a PostgreSQL store, if its URL has none. */
  PGPASSWORD?: string;
}

/** These decide where the embedding model is kept, where it is downloaded from, and how it runs. */
interface ModelVariables {
  /** A folder to use in place of Hugging Face's cache. Each model is kept there as plain files, under its name. */
  STILLTRUE_MODEL_CACHE?: string;
  /** With `wasm`, the embedding model and the judge run in WebAssembly even if `onnxruntime-node` is installed. */
  STILLTRUE_RUNTIME?: string;
  /** The folder with Hugging Face's cache (`hub`) and its `token` file. By default it is `huggingface` in `XDG_CACHE_HOME` or `~/.cache`. */
  HF_HOME?: string;
  /** Moves only the cache. */
  HF_HUB_CACHE?: string;
  /** An older name for `HF_HUB_CACHE`. */
  HUGGINGFACE_HUB_CACHE?: string;
  /** The URL of a mirror to download from. */
  HF_ENDPOINT?: string;
  /** With `1`, nothing is downloaded. */
  HF_HUB_OFFLINE?: string;
  /** An older name for `HF_HUB_OFFLINE`. */
  TRANSFORMERS_OFFLINE?: string;
  /** A token for the hub or the mirror. It is never sent to another host or port after a redirect. */
  HF_TOKEN?: string;
  /** An older name for `HF_TOKEN`. */
  HUGGING_FACE_HUB_TOKEN?: string;
  /** The file that is read for a token when `HF_TOKEN` is not set. */
  HF_TOKEN_PATH?: string;
  /** With `1`, no token is sent. */
  HF_HUB_DISABLE_IMPLICIT_TOKEN?: string;
}

/** The embedding model is downloaded through these. Their lower-case names are read first. SOCKS is not supported. */
interface ProxyVariables {
  /** The proxy for `https` addresses. */
  HTTPS_PROXY?: string;
  /** The proxy for `http` addresses. */
  HTTP_PROXY?: string;
  /** The proxy to use when the more specific variable is not set. */
  ALL_PROXY?: string;
  /** Hosts to reach directly, each with its subdomains, or `*` for all. Address ranges are not read. */
  NO_PROXY?: string;
}

/** These decide where files are kept and looked for. */
interface FolderVariables {
  /** On Linux, the default store is in `stilltrue` under this folder. By default it is `~/.local/share`. */
  XDG_DATA_HOME?: string;
  /** On Linux, the config file is in `stilltrue` under this folder. By default it is `~/.config`. */
  XDG_CONFIG_HOME?: string;
  /** Downloads and compiled code are cached under this folder. By default it is `~/.cache`. */
  XDG_CACHE_HOME?: string;
  /** Where git and other programs are looked for. Relative folders and `node_modules/.bin` are ignored. */
  PATH?: string;
}

/** These belong to coding agents. `setup` and `import` follow them to find each agent's files. */
interface AgentVariables {
  /** Claude Code's folder, in place of `~/.claude`. */
  CLAUDE_CONFIG_DIR?: string;
  /** Codex's folder, in place of `~/.codex`. */
  CODEX_HOME?: string;
  /** The folder that contains Gemini CLI's `.gemini`, in place of the home folder. */
  GEMINI_CLI_HOME?: string;
  /** Copilot CLI's folder, in place of `~/.copilot`. */
  COPILOT_HOME?: string;
  /** Cline's folder, in place of `~/.cline/data`. */
  CLINE_DATA_DIR?: string;
  /** The data folder of a portable VS Code. */
  VSCODE_PORTABLE?: string;
}

declare namespace NodeJS {
  interface ProcessEnv
    extends KeyVariables,
      ModelVariables,
      ProxyVariables,
      FolderVariables,
      AgentVariables {}
}
