/**
 * Reads a build log or a LUCI recipe expectation, compressed or not.
 * It rejects with a message that names the cause if the input cannot be read.
 * @param name What the report calls the input; by default a `File`'s own name.
 */
export function parse(input: string | Uint8Array | ArrayBuffer | Blob, name?: string): Promise<Report>;

export type Status = "success" | "failure" | "infra_failure" | "canceled" | "unknown";

/** Later releases may add keys. Lines count from 1. */
export interface Report {
  schema: 1;
  source: { name: string; bytes: number; lines: number; blake3: string | null };
  formats: string[];
  status: Status;
  /** The producer printed no verdict, so the status follows from its steps. */
  inferred: boolean;
  /** The input is one part of a job. */
  partial: boolean;
  /** The input is a recipe's test case: the status is what it expects. */
  expected: boolean;
  word: string | null;
  reason: string | null;
  duration_ms: number | null;
  job: Record<"name" | "number" | "url" | "started_by" | "machine", string | null>;
  commit: { repository: string | null; sha: string | null; branch: string | null; pull_request: number | null } | null;
  tests: Tests | null;
  news: string | null;
  /** The long gaps between stamped rows. */
  silences: { line: number; duration_ms: number; step: number | null }[];
  /** Best first; empty for a build that passed. */
  findings: Finding[];
  notices: { kind: string; text: string }[];
  steps: Step[];
  annotations: Annotation[];
  fields: Record<string, unknown>;
  features: { crate: string; language: { name: string; stable_since: string | null }[]; library: string[] }[];
}

export interface Finding {
  kind: string;
  title: string;
  summary: string;
  blame: "code" | "infra" | "unknown";
  rule: string;
  /** The anchor's text and place. */
  text: string;
  line: number;
  column: number;
  first_line: number;
  last_line: number;
  excerpt: { line: number; column: number; text: string }[];
  count: number;
  /** An index into the report's steps. */
  step: number | null;
  reasons: string[];
  advice: string | null;
  /** The page of a known issue. */
  link: string | null;
  /** It is the same for the same cause in another build. */
  fingerprint: string | null;
  file: string | null;
  file_line: number | null;
  source_url: string | null;
  /** An index into the report's findings. */
  consequence_of: number | null;
  tentative: boolean;
  novelty: Novelty | null;
}

/** What a baseline says of a failure. Only the command and the page take a baseline. */
export type Novelty = "new" | "broken" | "flaky" | "unknown";

export interface Tests {
  passed: number | null;
  /** The tests that finally failed, errors included. It is the runner's own total, where it gives one. */
  failed: number;
  skipped: number | null;
  flaky: number;
  /** The names of those that failed, and then passed a retry. */
  flaky_tests: string[];
  /** A shell line that runs just the failed tests. */
  rerun: string | null;
  /** The largest comes first. */
  groups: {
    summary: string;
    place: string | null;
    finding: number | null;
    count: number;
    tests: string[];
    fingerprint: string;
    novelty: Novelty | null;
  }[];
}

export interface Step {
  name: string;
  title: string;
  parent: number | null;
  depth: number;
  kind: string;
  status: Status | "warning" | "skipped" | "running";
  tolerated: boolean;
  contains_failure: boolean;
  note: string | null;
  first_line: number;
  last_line: number;
  start_ms: number | null;
  duration_ms: number | null;
  logs: { name: string; url: string | null }[];
  links: { name: string; url: string }[];
  details?: Details;
}

export interface Details {
  command: string[];
  directory: string | null;
  environment: Record<string, string | null>;
  timeout_ms: number | null;
  stdin: string | null;
  infra: boolean;
  summary: string | null;
  text: string | null;
  properties: Record<string, unknown>;
  output: string[];
  other: Record<string, unknown>;
}

export interface Annotation {
  severity: "error" | "warning" | "notice";
  file: string | null;
  file_line: number | null;
  file_column: number | null;
  message: string;
  line: number;
  count: number;
}
