/** Python wraps the bundle in a function that supplies this. */
declare const HARNESS_OPTIONS: {
  /** Distinguishes successive observers of one document. */
  observer: string;
  legacy: boolean;
  draft: boolean;
  /** The document was already running when the bundle was injected. */
  late: boolean;
};
