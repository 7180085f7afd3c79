// The probe reports the page's unfinished tasks and their effects. Python classifies them.
import { findAnimations, trackAnimations } from "./animations.js";
import { installClock } from "./clock.js";
import { trackEffects } from "./effects.js";
import { trackFrames } from "./frames.js";
import { trackInput } from "./input.js";
import { trackListeners } from "./listeners.js";
import { findLoads, trackLoads } from "./loads.js";
import { trackMessages } from "./messages.js";
import { trackPlatformCalls } from "./platform-calls.js";
import { findPendingLayout, trackRendering } from "./rendering.js";
import { trackRequests } from "./requests.js";
import { trackScheduler } from "./scheduler.js";
import { trackSockets } from "./sockets.js";
import { trackStorage } from "./storage.js";
import { trackStreams } from "./streams.js";
import { trackTimers } from "./timers.js";
import { trackUnknownKeys } from "./tool-facts.js";
import { trackWorkers } from "./workers.js";

export function installProbe() {
  installClock();
  trackListeners();
  trackTimers();
  trackScheduler();
  trackRendering();
  trackRequests();
  trackStreams();
  trackPlatformCalls();
  trackStorage();
  trackMessages();
  trackSockets();
  trackWorkers();
  trackAnimations();
  trackLoads();
  trackFrames();
  trackInput();
  trackEffects();
  trackUnknownKeys();
}

/** Starts tasks for the work that begins without a call that the probe could intercept. */
export function findImplicitTasks() {
  findAnimations();
  findLoads();
  findPendingLayout();
}
