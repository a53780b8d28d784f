// What the scripts and the Rust module pass between them. script.rs and page.rs have the other side.

interface Exports {
  memory: WebAssembly.Memory;
  inbox(length: number): number;
  page_start(): void;
  page_call(): number;
  audio_message(): void;
  audio_block(): number;
  export_run(): void;
}

interface Summary {
  title: string;
  file: string;
  is_link: boolean;
  is_playing: boolean;
  is_recording: boolean;
  is_unsaved: boolean;
  is_at_risk: boolean;
  parts: [string, boolean][];
  message: string;
}

type StorageQuestion = { kind: "get" | "set" | "remove"; body: string } | { kind: "keys" };

type ModuleEvent =
  | StorageQuestion
  | { kind: "library"; body: [string[], string[]] }
  | { kind: "summary"; body: Summary }
  | { kind: "picture"; body: [number, number] }
  | { kind: "progress"; body: number }
  | { kind: "copy" | "download" | "link" | "exported" | "problem"; body: string }
  | { kind: "audio" | "paste" | "fullscreen" | "export" | "cancel_export" };

type Bytes = Uint8Array<ArrayBuffer>;

/** Gives a text to answer a question, or false if it failed. */
type Listener = (event: ModuleEvent, bytes: Bytes) => string | boolean;

type PageCall =
  | { key: [string, boolean] }
  | { press: [number, number, boolean] }
  | { drag: [number, number, boolean] }
  | "release"
  | { wheel: [number, number] }
  | { paste: string }
  | { line: string }
  | { files: [string, string][] }
  | "share"
  | { played: [number, boolean] }
  | { draw: { size: [number, number] | null; now: number; heard: number } }
  | { tend: number }
  | { export_progress: number | null }
  | { say: string }
  | { complain: string };

/** Gives whether a key was used. */
type Call = (call: PageCall) => boolean;

declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}

declare function registerProcessor(name: string, processor: new (options: AudioWorkletNodeOptions) => object): void;
